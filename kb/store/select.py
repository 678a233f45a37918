"""Helpers for reading rows."""

import sqlite3
from typing import Any

# Of `remark_rows r` and `messages m`, for a query that has no need of the other joins of `remarks`.
REMARK_TEXT = "iif(r.text_start, CAST(substr(CAST(m.text AS BLOB), r.text_start, r.text_bytes) AS TEXT), m.text)"


def dict_rows(db: sqlite3.Connection, sql: str, *parameters: object) -> list[dict[str, Any]]:
    """The rows of a query, each as a dict."""
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]

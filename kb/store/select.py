"""Reading rows by the names of their columns."""

import sqlite3
from typing import Any


def dict_rows(db: sqlite3.Connection, sql: str, *parameters: object) -> list[dict[str, Any]]:
    """The rows of a query, each as a dict."""
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]

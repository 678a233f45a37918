"""Helpers for reading rows."""

import json
import sqlite3
from typing import Any, TypeVar

T = TypeVar("T")

# Of `remark_rows r` and `messages m`, for a query that has no need of the other joins of `remarks`.
REMARK_TEXT = "iif(r.text_start, CAST(substr(CAST(m.text AS BLOB), r.text_start, r.text_bytes) AS TEXT), m.text)"


def dict_rows(db: sqlite3.Connection, sql: str, *parameters: object) -> list[dict[str, Any]]:
    """The rows of a query, each as a dict."""
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def reachable(db: sqlite3.Connection, step: str, start: T) -> list[T]:
    """`start` and all that it leads to, nearest first. `step` selects the neighbours of a JSON array's values.

    For a recursive query on an analysed file, SQLite first reads the whole table into a Bloom filter.
    """
    found, new = {start: None}, {start: None}
    while new:
        new = {each: None for (each,) in db.execute(step, [json.dumps(list(new))]) if each not in found}
        found |= new
    return list(found)

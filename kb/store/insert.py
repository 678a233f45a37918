"""Inserting rows by the names of their columns."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Literal

Row = Mapping[str, object]


def insert(
    db: sqlite3.Connection,
    table: str,
    rows: Sequence[Row],
    *,
    on_conflict: Literal["ABORT", "IGNORE", "REPLACE"] = "ABORT",
) -> None:
    """Insert rows that all have the columns of the first, in the same order."""
    if rows:
        columns, marks = ", ".join(rows[0]), ", ".join("?" * len(rows[0]))
        sql = f"INSERT OR {on_conflict} INTO {table} ({columns}) VALUES ({marks})"
        db.executemany(sql, [tuple(row.values()) for row in rows])

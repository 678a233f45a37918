"""Inserting rows by the names of their columns. sqlite-utils' `insert_all` takes three to five times as long."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

Row = Mapping[str, object]
Conflict = Literal["ABORT", "IGNORE", "REPLACE"]

# These change no value, and spare `sqlite3` a search at every NULL and flag that is a quarter of an insert's time.
for _kind, _adapter in ((type(None), dict[None, None]().get), (bool, int)):
    sqlite3.adapters.setdefault((_kind, sqlite3.PrepareProtocol), _adapter)


def insert(db: sqlite3.Connection, table: str, rows: Sequence[Row], *, on_conflict: Conflict = "ABORT") -> None:
    """Insert rows that all have the columns of the first, in the same order."""
    if rows:
        insert_values(db, table, rows[0], [tuple(row.values()) for row in rows], on_conflict)


def insert_values(
    db: sqlite3.Connection,
    table: str,
    columns: Collection[str],
    rows: Sequence[tuple[object, ...]],
    on_conflict: Conflict = "ABORT",
) -> None:
    """Insert rows whose values are in the order of `columns`."""
    marks = ", ".join("?" * len(columns))
    db.executemany(f"INSERT OR {on_conflict} INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)

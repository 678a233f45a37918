"""Single values that belong to the file as a whole."""

import sqlite3
from typing import Any


def get(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def put(db: sqlite3.Connection, name: str, value: str | int | float | bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)", [name, value])

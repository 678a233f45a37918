"""Single values that belong to the file as a whole."""

import sqlite3
from typing import Any

# Each is on from a change until `finalize` has done what that calls for, so that a run that is killed is finished.
UNFINALIZED = "unsettled"  # people, derived rows and the index are to be brought up to date
UNRESOLVED = "unresolved"  # who is who is to be worked out for everybody
UNPURGED = "unpurged"  # the index still has words of a deleted comment
UNSWEPT = "unswept"  # the file is to be rewritten after `forget`
# How many pages the file had when it was last compacted.
COMPACTED = "compacted"


def get(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def put(db: sqlite3.Connection, name: str, value: str | int | float | bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)", [name, value])

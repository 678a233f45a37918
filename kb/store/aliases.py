"""Former keys, refs and names, which go on working."""

import sqlite3
from typing import Literal

Kind = Literal["discussion", "message", "person"]


def redirect(db: sqlite3.Connection, kind: Kind, former: str, target: str) -> None:
    """Let `former`, and all that led to it, lead to `target`."""
    db.execute("UPDATE aliases SET target = ? WHERE target = ? AND kind = ?", [target, former, kind])
    db.execute("INSERT OR REPLACE INTO aliases (alias, target, kind) VALUES (?, ?, ?)", [former, target, kind])
    db.execute("DELETE FROM aliases WHERE alias = ? AND kind = ?", [target, kind])


def drop(db: sqlite3.Connection, kind: Kind, target: str) -> None:
    """Forget the ways to something that is gone."""
    db.execute("DELETE FROM aliases WHERE target = ? AND kind = ?", [target, kind])

"""Keeps the derived rows in step with the stored ones."""

import sqlite3
from collections.abc import Sequence

from kb.derive import history
from kb.progress import Reporter
from kb.store.connection import transaction


def refresh(db: sqlite3.Connection, reporter: Reporter) -> None:
    with transaction(db):
        for (key,) in db.execute("SELECT discussion FROM stale").fetchall():
            if found := history.load(db, key):
                rows = [(post.verdict.label, post.ref) for post in found.posts]
                db.executemany("UPDATE messages SET stance = ? WHERE ref = ?", rows)
        db.execute("DELETE FROM stale")


def clear(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    for table in ("reviews", "decisions", "discussion_topics"):
        db.executemany(f"DELETE FROM {table} WHERE discussion = ?", [(key,) for key in keys])

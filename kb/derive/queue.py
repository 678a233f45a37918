"""The work that is left, kept in the file so that an interrupted run can be finished."""

import sqlite3
from collections.abc import Iterable
from typing import Literal

# `links`, `publish` and `group` are done to a discussion, `name` to a slug, `tally` to a topic, `infer` to all.
Step = Literal["links", "commit", "match", "infer", "name", "publish", "group", "tally"]


def add(db: sqlite3.Connection, step: Step, subjects: Iterable[str]) -> None:
    """Note that a step is due for these subjects."""
    db.executemany(
        "INSERT OR IGNORE INTO pending (step, subject) VALUES (?, ?)", [(step, subject) for subject in subjects]
    )


def take(db: sqlite3.Connection, step: Step, most: int) -> list[str]:
    """Remove some of a step's subjects. Do their work in the same transaction."""
    rows = db.execute("SELECT subject FROM pending WHERE step = ? ORDER BY subject LIMIT ?", [step, most]).fetchall()
    if rows:
        db.execute("DELETE FROM pending WHERE step = ? AND subject <= ?", [step, rows[-1][0]])
    return [row[0] for row in rows]


def size(db: sqlite3.Connection, step: Step) -> int:
    """How many subjects wait for a step."""
    return int(db.execute("SELECT count(*) FROM pending WHERE step = ?", [step]).fetchone()[0])

"""The log of changes, by which a cache knows whether it is current and what it has missed."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

# A cache further behind than this is built afresh.
KEPT = 20_000


class LogEntry(NamedTuple):
    """One entry of the log: a state of one file's history."""

    id: int
    nonce: int


def record(db: sqlite3.Connection, discussions: Iterable[int | None]) -> None:
    """Note that these discussions changed. None stands for new vectors."""
    db.executemany("INSERT INTO search_changes (discussion) VALUES (?)", [(id,) for id in discussions])


def restart(db: sqlite3.Connection) -> None:
    """Make every cache of this file void."""
    db.execute("DELETE FROM search_changes")
    record(db, [None])


def trim(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM search_changes WHERE id <= ?", [latest(db).id - KEPT])


def latest(db: sqlite3.Connection) -> LogEntry:
    return LogEntry(*db.execute("SELECT id, nonce FROM search_changes ORDER BY id DESC LIMIT 1").fetchone())


def since(db: sqlite3.Connection, mark: LogEntry) -> list[int] | None:
    """The discussions changed after `mark`, or None if the log does not hold that entry."""
    if not db.execute("SELECT 1 FROM search_changes WHERE id = ? AND nonce = ?", mark).fetchone():
        return None
    sql = "SELECT DISTINCT discussion FROM search_changes WHERE id > ? AND discussion IS NOT NULL"
    return [id for (id,) in db.execute(sql, [mark.id])]

"""Derived rows on their way to the file."""

import sqlite3
from collections import defaultdict

from kb.derive import queue
from kb.store.insert import Row, insert


class Rows:
    """What judging some discussions gave. It holds no connection, so another process can fill it."""

    def __init__(self) -> None:
        self._inserts: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self._updates: dict[tuple[str, ...], list[tuple[object, ...]]] = defaultdict(list)
        self._due: dict[queue.Step, set[str]] = defaultdict(set)

    def insert(self, table: str, /, **columns: object) -> None:
        self._inserts[table, *columns].append(columns)

    def update(self, table: str, ref: str, /, **columns: object) -> None:
        """Set these columns of the message or thread `ref`."""
        self._updates[table, *columns].append((*columns.values(), ref))

    def enqueue(self, step: queue.Step, subject: str) -> None:
        self._due[step].add(subject)

    def write(self, db: sqlite3.Connection) -> None:
        for (table, *columns), values in self._updates.items():
            db.executemany(f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in columns)} WHERE ref = ?", values)
        for (table, *_), rows in self._inserts.items():
            insert(db, table, rows)
        for step, subjects in self._due.items():
            queue.add(db, step, subjects)

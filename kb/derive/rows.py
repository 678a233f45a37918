"""Derived rows on their way to the file."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from kb.derive import queue
from kb.store.insert import insert_values


class Rows:
    """What judging gave. It holds no connection, so another process can fill it."""

    def __init__(self) -> None:
        self._inserts: dict[tuple[str, ...], list[tuple[object, ...]]] = defaultdict(list)
        self._updates: dict[tuple[str, ...], list[tuple[object, ...]]] = defaultdict(list)
        self._due: dict[queue.Step, set[str]] = defaultdict(set)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """All the rows of these."""
        whole = cls()
        for part in parts:
            for own, added in ((whole._inserts, part._inserts), (whole._updates, part._updates)):
                for statement, values in added.items():
                    own[statement] += values
            for step, subjects in part._due.items():
                whole._due[step] |= subjects
        return whole

    def insert(self, table: str, /, **columns: object) -> None:
        self._inserts[table, *columns].append(tuple(columns.values()))

    def update(self, table: str, ref: str, /, **columns: object) -> None:
        """Set these columns of the message or thread `ref`."""
        self._updates[table, *columns].append((*columns.values(), ref))

    def enqueue(self, step: queue.Step, subject: str) -> None:
        self._due[step].add(subject)

    def write(self, db: sqlite3.Connection) -> None:
        for (table, *columns), values in self._updates.items():
            db.executemany(f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in columns)} WHERE ref = ?", values)
        for (table, *columns), values in self._inserts.items():
            insert_values(db, table, columns, values)
        for step, subjects in self._due.items():
            queue.add(db, step, subjects)

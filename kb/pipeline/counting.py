"""Counting the messages that a run adds, changes and removes, however often its batches rewrite a discussion."""

import sqlite3
from collections.abc import Iterable, Sequence

from kb.merge.model import Assembled


class MessageCounter:
    """Counts what a run writes against the file as it was before. It also hands out message ids."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # Ids only grow within a run, so they tell which rows are from before it.
        self._last_old = self._last = int(db.execute("SELECT coalesce(max(id), 0) FROM messages").fetchone()[0])
        self._growth = 0
        # The rewritten messages from before the run, by their present ref: a hash of what they were.
        self._originals: dict[str, int] = {}
        self._updated: set[str] = set()
        self._removed: set[str] = set()

    def ids(self, count: int) -> int:
        """The first of this many unused message ids."""
        self._last += count
        return self._last - count + 1

    def take_out(self, keys: Sequence[str]) -> dict[str, str]:
        """Note that these discussions' rows are about to be deleted. Returns each of their messages' discussion."""
        sql = """SELECT ref, m.id, text, action, d.title, d.state, position FROM messages m
                 JOIN discussions d ON d.key = discussion WHERE discussion = ? ORDER BY position"""
        homes = {}
        for key in keys:
            for ref, number, *content in self._db.execute(sql, [key]):
                homes[ref] = key
                if number <= self._last_old:
                    self._originals[ref] = _hashed(*content)
                if ref in self._originals:
                    self._removed.add(ref)
                    self._updated.discard(ref)
        self._growth -= len(homes)
        return homes

    def put_in(self, discussions: Iterable[Assembled]) -> None:
        """Note that these have been written."""
        for found in discussions:
            self._growth += len(found.entries)
            for position, entry in enumerate(found.entries if self._removed else ()):
                former = [ref for ref in (entry.ref, *entry.aliases) if ref in self._removed]
                if former:
                    # Where two stored copies turn out to be one message, the other stays counted as removed.
                    self._removed.remove(former[0])
                    original = self._originals.pop(former[0])
                    self._originals[entry.ref] = original if former[0] == entry.ref else 0
                    message, head = entry.message, found.head
                    now = _hashed(message.text, message.action, head.title, head.state, position)
                    if now != self._originals[entry.ref]:
                        self._updated.add(entry.ref)

    def totals(self) -> tuple[int, int, int]:
        """How many messages have been added, updated and removed."""
        return self._growth + len(self._removed), len(self._updated), len(self._removed)


def _hashed(text: str, action: str | None, title: str | None, state: str | None, position: int) -> int:
    # A new title or state counts as a change to the first message.
    return hash((text, action, (title, state) if position == 0 else None))

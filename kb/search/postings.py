"""Read from the full-text index which messages have a word or a phrase."""

import sqlite3
import threading

import numpy as np

from kb.search import words
from kb.search.arrays import Ints
from kb.search.identifiers import spelled

_WORTH_KEEPING = 2000
_MOST_KEPT = 25_000_000

_Key = tuple[str, tuple[str, ...]]


class Postings:
    """The posting lists of one state of one file. Those of common words are slow to read, so they are kept."""

    def __init__(self) -> None:
        self._kept: dict[_Key, Ints] = {}
        self._lock = threading.Lock()

    def having(self, db: sqlite3.Connection, table: str, phrase: str) -> Ints:
        """The ids, in order, of the messages that have these words in a row."""
        # "Tests" and "tested" have one list.
        key = table, words.stems(phrase)
        if (ids := self._kept.get(key)) is None:
            ids = _read(db, table, phrase)
        if len(ids) >= _WORTH_KEEPING:
            self._keep(key, ids)
        return ids

    def _keep(self, key: _Key, ids: Ints) -> None:
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = ids
            while sum(map(len, self._kept.values())) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]


def _read(db: sqlite3.Connection, table: str, phrase: str) -> Ints:
    """A phrase's posting list, read as one string, which is several times cheaper than a row for each id."""
    quoted = '"' + spelled(phrase).replace('"', " ") + '"'
    (joined,) = db.execute(f"SELECT group_concat(rowid) FROM {table}(?)", [quoted]).fetchone()
    return np.fromstring(joined or "", np.int32, sep=",")

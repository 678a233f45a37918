"""Which messages have a word or a phrase, by the full-text index and by a copy of its longest lists."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from kb.search import words
from kb.search.arrays import Ints, Mask
from kb.search.identifiers import expanded, spelled
from kb.search.index import HEADINGS, TEXT
from kb.text.terms import STOP_WORDS

# A word is common if this many of the sampled messages have it: one in 200 of all, and some 3,000 at least.
_SAMPLE, _LEAST_STEP, _COMMON = 2000, 300, 10
# A shorter list is read from the index in no time.
_SHORTEST = 2000
# A list is kept as the gaps between its ids, a byte each. This byte adds to the next gap, and stands for no id.
_CARRY = 255


@dataclass(frozen=True)
class Postings:
    """The posting lists of common words, which SQLite takes 20 times as long to give.

    They hold for the ids `below` this one. Messages written since have higher ids, and are read from the index.
    """

    below: int = 0
    # For each word, as `_key` gives it, where its list starts and ends in `gaps`.
    spans: dict[str, list[int]] = field(default_factory=dict)
    gaps: Ints = field(default_factory=lambda: np.zeros(0, np.uint8))

    def having(self, db: sqlite3.Connection, table: str, phrase: str, used: Mask) -> Ints:
        """The ids, in order, of the messages that have these words in a row. `used` marks the ids that remain."""
        if (span := self.spans.get(_key(table, phrase))) is None:
            return _read(db, table, phrase)
        ids = _unpack(self.gaps[slice(*span)])
        ids = ids[used.take(ids)]
        if self.below == len(used):
            return ids
        return np.concatenate([ids[ids < self.below], _read(db, table, phrase, self.below)])


def of_common_words(db: sqlite3.Connection, size: int) -> Postings:
    """The lists as they are now, in a file whose messages have ids below `size`."""
    spans, gaps = {}, bytearray()
    for word, table in product(_common_words(db, size), (TEXT, HEADINGS)):
        if len(ids := _read(db, table, word)) >= _SHORTEST:
            start = len(gaps)
            gaps += _pack(ids).tobytes()
            spans[_key(table, word)] = [start, len(gaps)]
    return Postings(size, spans, np.frombuffer(gaps, np.uint8))


def _common_words(db: sqlite3.Connection, size: int) -> list[str]:
    """A spelling of each common term that a query is likely to look for."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for id in range(1, size, max(size // _SAMPLE, _LEAST_STEP)):
        for (text,) in db.execute("SELECT text FROM messages WHERE id = ?", [id]):
            terms = {term: word for term, word in words.terms(expanded(text)).items() if word not in STOP_WORDS}
            counts.update(terms.keys())
            spellings |= terms
    return [spellings[term] for term, count in counts.items() if count >= _COMMON]


def _key(table: str, phrase: str) -> str:
    """The same for "tests" and "tested", which have one list."""
    return " ".join([table, *words.stems(phrase)])


def _read(db: sqlite3.Connection, table: str, phrase: str, first: int = 0) -> Ints:
    """A phrase's posting list, read as one string, which is several times cheaper than a row for each id."""
    quoted = '"' + spelled(phrase).replace('"', " ") + '"'
    (joined,) = db.execute(f"SELECT group_concat(rowid) FROM {table}(?) WHERE rowid >= ?", [quoted, first]).fetchone()
    return np.fromstring(joined or "", np.int32, sep=",")


def _pack(ids: Ints) -> Ints:
    carries, rests = np.divmod(np.diff(ids, prepend=0), _CARRY)
    gaps = np.full(len(ids) + carries.sum(), _CARRY, np.uint8)
    gaps[np.cumsum(carries + 1) - 1] = rests
    return gaps


def _unpack(gaps: Ints) -> Ints:
    ids: Ints = np.cumsum(gaps, dtype=np.int32)[gaps != _CARRY]
    return ids

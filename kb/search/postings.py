"""Read from the full-text index where a term or a phrase occurs."""

import sqlite3
from dataclasses import dataclass

import numpy as np

from kb.search.arrays import Floats, Ints, find, runs
from kb.search.identifiers import spaced

# An occurrence is one number: the message's id, then this many bits for the word's place in it.
PLACE_BITS = 12


@dataclass(frozen=True)
class Postings:
    """The occurrences of a term in one table, the messages that have it, and how often each has."""

    occurrences: Ints
    messages: Ints
    counts: Floats

    def counts_in(self, messages: Ints) -> Floats:
        places, found = find(self.messages, messages)
        counts = np.zeros(len(messages), np.float32)
        counts[found] = self.counts[places[found]]
        return counts


def read(db: sqlite3.Connection, table: str, term: str) -> Postings:
    # One string of numbers is several times cheaper than a Python row for each.
    sql = f"""
        SELECT group_concat(doc << {PLACE_BITS} | min(offset, {(1 << PLACE_BITS) - 1}))
        FROM {table}_words WHERE term = ?
    """
    occurrences = _numbers(db.execute(sql, [term]).fetchone()[0])
    owners = occurrences >> PLACE_BITS
    starts = runs(owners)
    return Postings(occurrences, owners[starts], np.diff(starts, append=len(owners)).astype(np.float32))


def with_phrase(db: sqlite3.Connection, table: str, phrase: str) -> Ints:
    """The messages that have these words in a row."""
    quoted = '"' + spaced(phrase).replace('"', " ") + '"'
    sql = f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?"
    return _numbers(db.execute(sql, [quoted]).fetchone()[0])


def _numbers(joined: str | None) -> Ints:
    return np.fromstring(joined or "", np.int64, sep=",")

"""The catalog's shape. It is never changed in place, so any number of threads may read one."""

import sqlite3
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb.search.arrays import Floats, Ints, Mask, distinct, find, gathered, totals
from kb.search.changes import LogEntry
from kb.search.postings import Postings

Table = dict[str, NDArray[Any]]

_LENGTH_EFFECT, _DISCUSSION_LENGTH_EFFECT = 0.95, 0.75


@dataclass(frozen=True)
class Catalog:
    """One state of a file's messages, as arrays.

    A column of text holds places in `names[column]`, where place 0 stands for NULL. `messages` and `discussions` are
    indexed by id, and their rows for unused ids are all zero. `topics`, `threads` (those that a message speaks in) and
    `passages` are lists.
    """

    mark: LogEntry
    names: dict[str, list[str]]
    messages: Table
    discussions: Table
    topics: Table
    threads: Table
    passages: Table
    # The serving model's id or 0, the last vector taken in, and what is subtracted before taking signs.
    model: int
    last_vector: int
    centre: Floats
    postings: Postings

    def having(self, db: sqlite3.Connection, table: str, phrase: str) -> Ints:
        """The ids, in order, of the messages that have these words in a row in this full-text table."""
        return self.postings.having(db, table, phrase, self.messages["used"])

    @property
    def size(self) -> int:
        return len(self.messages["used"])

    def code(self, column: str, name: str) -> int:
        """The place of `name`, or -1."""
        return self._codes[column].get(name, -1)

    @cached_property
    def _codes(self) -> dict[str, dict[str, int]]:
        return {column: {name: code for code, name in enumerate(names) if code} for column, names in self.names.items()}

    @cached_property
    def humans(self) -> Mask:
        """The messages that are searched by default."""
        mask: Mask = self.messages["used"] & (self.messages["role"] != self.code("role", "bot"))
        return mask

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.messages["used"]))

    @cached_property
    def length_norms(self) -> Floats:
        """BM25's allowance for each message's length, 1 for the mean."""
        return _length_norms(self.messages["length"], self.count, _LENGTH_EFFECT)

    @cached_property
    def discussion_length_norms(self) -> Floats:
        lengths = totals(self.messages["discussion"], len(self.proposals), self.messages["length"])
        return _length_norms(lengths, int(np.count_nonzero(lengths)), _DISCUSSION_LENGTH_EFFECT)

    @cached_property
    def proposals(self) -> Ints:
        """For each discussion, the id of the version that stands for its proposal."""
        keys, wanted = self.discussions["key"], self.discussions["proposal"]
        proposals = np.arange(len(keys), dtype=np.int32)
        if len(others := np.flatnonzero(keys != wanted)):
            order = np.argsort(keys)
            places, found = find(keys[order], wanted[others])
            proposals[others[found]] = order[places[found]]
        return proposals

    @cached_property
    def proposal_of_messages(self) -> Ints:
        return gathered(self.proposals, self.messages["discussion"])

    @cached_property
    def openings(self) -> Ints:
        """For each discussion the id of its first message, or 0."""
        heads = np.flatnonzero(self.under_heading[1:]) + 1
        discussions, first = np.unique(self.messages["discussion"][heads], return_index=True)
        openings = np.zeros(len(self.proposals), np.int32)
        openings[discussions] = heads[first]
        return openings

    def is_opening(self, messages: Ints) -> Mask:
        mask: Mask = self.openings[self.messages["discussion"][messages]] == messages
        return mask

    @cached_property
    def under_heading(self) -> Ints:
        """For each head, how many messages share its heading."""
        return totals(self.messages["head"], self.size)

    @cached_property
    def embedded(self) -> float:
        """The share of the distinct passages worth embedding that have a vector."""
        wanted = gathered(self.humans, self.passages["message"])
        wanted[self.heading_of_passages] = True
        lacking = wanted & (self.passages["vector"] == 0)
        if not lacking.any():
            return 1.0
        total = len(distinct(self.passages["key"][wanted]))
        return (total - len(distinct(self.passages["key"][lacking]))) / total

    @cached_property
    def _spans(self) -> tuple[Ints, Ints]:
        return _spans(self.passages["message"], self.size)

    @cached_property
    def _discussion_spans(self) -> tuple[Ints, Ints]:
        return _spans(gathered(self.messages["discussion"], self.passages["message"]), len(self.proposals))

    def passages_of(self, discussions: Ints) -> tuple[Ints, Ints]:
        """The rows in `passages` of these discussions, and for each its place in `discussions`."""
        first, count = self._discussion_spans
        return _rows(first[discussions], count[discussions])

    @cached_property
    def heading_of_passages(self) -> Ints:
        return self.heading_passage(self.passages["message"])

    @cached_property
    def opening_passages(self) -> tuple[Ints, Ints]:
        """For each discussion, the rows in `passages` of its title and of its first passage, if it has one."""
        titles = self.heading_passage(self.openings)
        return titles, titles + (self.passage_count(self.openings) > 0)

    def heading_passage(self, messages: Ints) -> Ints:
        """The row in `passages` of each message's heading."""
        rows: Ints = self._spans[0][self.messages["head"][messages]]
        return rows

    def passage_count(self, messages: Ints) -> Ints:
        """How many passages each message has, apart from its heading."""
        count: Ints = self._spans[1][messages] - (self.messages["head"][messages] == messages)
        return count

    def all_passages(self, messages: Ints) -> Ints:
        """The rows in `passages` of these messages, with the headings that they bring."""
        first, count = self._spans
        return _rows(first[messages], count[messages])[0]

    def own_passages(self, messages: Ints) -> tuple[Ints, Ints]:
        """The rows in `passages` of these messages' own words, and for each its place in `messages`."""
        heads = self.messages["head"][messages] == messages
        return _rows(self._spans[0][messages] + heads, self.passage_count(messages))

    def top(self, messages: Ints, scores: NDArray[Any], count: int) -> Ints:
        """The places of the `count` highest scores, in order. Ties go by content, never by id."""
        places = np.arange(len(messages))
        if len(scores) > count > 0:
            places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        tied = messages[places]
        keys = self.messages["checksum"][tied], -self.messages["time"][tied], -scores[places]
        return places[np.lexsort(keys)[:count]]


def _spans(owners: Ints, size: int) -> tuple[Ints, Ints]:
    """For each owner, where its run starts and how long it is."""
    ends, count = np.zeros(size, np.int32), totals(owners, size)
    np.maximum.at(ends, owners, np.arange(1, len(owners) + 1, dtype=np.int32))
    return ends - count, count


def _rows(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """The rows of these spans, and for each the place of its span."""
    places = np.repeat(np.arange(len(first)), count)
    return first[places] + np.arange(len(places)) - (np.cumsum(count) - count)[places], places


def _length_norms(lengths: NDArray[Any], count: int, effect: float) -> Floats:
    mean = max(float(lengths.sum()) / max(count, 1), 1)
    length_norms: Floats = 1 - effect + lengths.astype(np.float32) * (effect / mean)
    return length_norms

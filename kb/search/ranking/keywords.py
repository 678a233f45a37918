"""How well messages have a query's words, in their own text, heading, quotes and code together.

This is BM25F, except that a word counts once however often it is repeated: counting repeats ranked
no better, and made reading the index three times as slow.
"""

import sqlite3
from dataclasses import dataclass

import numpy as np

from kb.search import words
from kb.search.arrays import Floats, Ints, blocks, find, gathered, runs
from kb.search.catalog.tables import Catalog
from kb.search.index import CODE, HEADINGS, QUOTES, TEXT
from kb.search.ranking.weights import Weights
from kb.text.terms import STOP_WORDS, idf

MOST_TERMS = 24
# Low, so that having many of the query's words counts far more than having one in a short message.
_SATURATION = 0.12
_DISCUSSION_SATURATION = 1.2
# A rare word is often just the asker's own way of putting it, so rarity is damped.
_RARITY_POWER = 0.75
# A word in this many messages' own text is not also looked for in quotes and code.
_COMMON = 50_000


@dataclass(frozen=True)
class Term:
    text: str
    weight: float
    # For each full-text table, the messages that have it there.
    fields: dict[str, Ints]


class KeywordScorer:
    """Scores messages by a query's words.

    `coverage` is each message's share of the query, by weight; `rough` a first score to shortlist by.
    """

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, text: str, weights: Weights) -> None:
        self._catalog = catalog
        self._weights = weights
        asked = [self._term(db, term, spelling, share) for term, (spelling, share) in _asked(text).items()]
        self.terms = [term for term in asked if any(map(len, term.fields.values()))]
        self._total = sum(term.weight for term in self.terms) or 1
        # The share of the query that occurs anywhere at all.
        self.known = self._total / sum(term.weight for term in asked) if self.terms else 0
        # Each term's share of the query.
        self.term_weights = np.array([term.weight / self._total for term in self.terms], np.float32)
        self.coverage = np.zeros(catalog.size, np.float32)
        self.rough = self._accumulate()
        self.by_discussion = self._by_discussion()

    def _term(self, db: sqlite3.Connection, text: str, spelling: str, share: float) -> Term:
        fields = {table: self._catalog.having(db, table, spelling) for table in (TEXT, HEADINGS)}
        common = len(fields[TEXT]) > _COMMON
        for table in (QUOTES, CODE):
            fields[table] = fields[TEXT][:0] if common else self._catalog.having(db, table, spelling)
        # Every comment on a file has its name, so code says less about how common a word is.
        having = max(len(fields[TEXT]) + len(fields[HEADINGS]), len(fields[CODE]) / 4)
        return Term(text, (share * idf(having, self._catalog.count)) ** _RARITY_POWER, fields)

    def _accumulate(self) -> Floats:
        """Fills `coverage`, and gives `rough`."""
        catalog = self._catalog
        headings = np.zeros(catalog.size, np.float32)
        for term in self.terms:
            weight = term.weight / self._total
            # `add.at` is the quicker for the long list. The others are assigned, so a term in two fields counts once.
            elsewhere = np.concatenate([term.fields[table] for table in (HEADINGS, QUOTES, CODE)], dtype=np.intp)
            raised = self.coverage[elsewhere] + weight
            np.add.at(self.coverage, term.fields[TEXT], np.float32(weight))
            self.coverage[elsewhere] = raised
            headings[term.fields[HEADINGS]] += weight * self._weights.heading / 2
        rough = np.empty(catalog.size, np.float32)
        for part in blocks(catalog.size):
            own = np.add(catalog.length_norms[part], 1 / _SATURATION, out=rough[part])
            np.divide(self.coverage[part], own, out=own)
            own *= 1 + 1 / _SATURATION
            own += headings.take(catalog.messages["head"][part])
        return rough

    def scores(self, messages: Ints) -> Floats:
        """1 for a message of usual length that has each term."""
        columns, weights = self._catalog.messages, self._weights
        # Ids of the postings' own type, or numpy would convert each list to search it.
        messages = messages.astype(np.int32)
        heads, parents = columns["head"][messages], columns["parent"][messages]
        sources: list[tuple[str, Ints, Floats | float]] = [
            (TEXT, messages, 1 / self._catalog.length_norms[messages]),
            (HEADINGS, heads, np.where(heads == messages, weights.own_heading, weights.heading)),
            (QUOTES, messages, weights.quotes),
            (CODE, messages, weights.code),
            (TEXT, parents, weights.parent * (parents != messages)),
        ]
        total = np.zeros(len(messages))
        for term in self.terms:
            counts = [worth * find(term.fields[table], ids)[1] for table, ids, worth in sources]
            total += term.weight * _saturated(np.sum(counts, axis=0))
        return total / self._total

    def having(self, messages: Ints) -> Floats:
        """For each term and message, 1 if the message has the term in any field."""
        ids = messages.astype(np.int32)
        rows = [np.any([find(having, ids)[1] for having in term.fields.values()], axis=0) for term in self.terms]
        return np.array(rows, np.float32).reshape(len(rows), len(ids))

    def in_discussions(self, discussions: Ints) -> Floats:
        """The share of the query that each of these has anywhere."""
        rows, places = self._catalog.passages_of(discussions)
        having = self.having(self._catalog.passages["message"][rows])
        shares: Floats = self.term_weights @ np.maximum.reduceat(having, runs(places), axis=1)
        return shares

    def _by_discussion(self) -> Floats:
        """BM25 of each whole discussion, counting the messages in it that have a term."""
        discussions, length_norms = self._catalog.messages["discussion"], self._catalog.discussion_length_norms
        total = np.zeros(len(length_norms), np.float32)
        for term, weight in zip(self.terms, self.term_weights, strict=True):
            counts = np.zeros_like(total)
            np.add.at(counts, gathered(discussions, term.fields[TEXT]), np.float32(1))
            counts /= length_norms
            counts[discussions.take(term.fields[HEADINGS])] += self._weights.own_heading
            # As `_saturated`, but with one copy in place of four.
            counts /= counts + _DISCUSSION_SATURATION
            counts *= weight * (_DISCUSSION_SATURATION + 1)
            total += counts
        return total


def _asked(text: str) -> dict[str, tuple[str, float]]:
    """The query's terms, each with a spelling and its share: a part of an identifier is half a word."""
    asked: dict[str, tuple[str, float]] = {}
    for word in words.content_words(text):
        forms = words.forms(word)
        whole = words.terms(word.replace("_", "")) if len(forms) > 1 else forms
        for term, spelling in forms.items():
            # The "is" of `IsMine` says nothing, and has one of the longest lists to read.
            if term not in whole and spelling in STOP_WORDS:
                continue
            if term in asked or len(asked) < MOST_TERMS:
                asked[term] = spelling, max(asked.get(term, ("", 0))[1], 1 if term in whole else 0.5)
    return asked


def _saturated(counts: Floats) -> Floats:
    return counts * (_SATURATION + 1) / (counts + _SATURATION)

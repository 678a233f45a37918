"""How well messages have a query's words: BM25 over own words, heading, quotes and code together."""

import math
import sqlite3
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kb.search import postings, words
from kb.search.arrays import Floats, Ints, find
from kb.search.catalog.tables import Catalog
from kb.search.index import CODE, HEADINGS, QUOTES, TEXT
from kb.search.postings import PLACE_BITS, Postings
from kb.search.ranking.weights import Weights

MOST_TERMS = 24
_SATURATION = 1.2
_LENGTH_EFFECT = 0.6
_NEARBY = 3


@dataclass(frozen=True)
class Term:
    text: str
    # Rarity, halved for what is only a part of a word in the query.
    weight: float
    fields: dict[str, Postings]


class Keywords:
    """`coverage` is each message's share of the query, by weight; `rough` a first score to shortlist by."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, text: str, weights: Weights) -> None:
        self._catalog = catalog
        self._weights = weights
        asked = [self._term(db, term, share) for term, share in _shares(text).items()]
        self.terms = [term for term in asked if any(len(each.messages) for each in term.fields.values())]
        self._total = sum(term.weight for term in self.terms) or 1
        # The share of the query that occurs anywhere at all.
        self.known = self._total / sum(term.weight for term in asked) if self.terms else 0
        self.coverage = np.zeros(catalog.size, np.float32)
        self.rough = np.zeros(catalog.size, np.float32)
        self._accumulate()

    def _term(self, db: sqlite3.Connection, text: str, share: float) -> Term:
        fields = {table: postings.read(db, table, text) for table in (TEXT, HEADINGS, QUOTES, CODE)}
        having = max(len(fields[TEXT].messages) + len(fields[HEADINGS].messages), len(fields[CODE].messages) / 4)
        return Term(text, share * rarity(having, self._catalog.count), fields)

    def _accumulate(self) -> None:
        headings = np.zeros(self._catalog.size, np.float32)
        for term in self.terms:
            weight = term.weight / self._total
            # Read before any is written, so that a term in two fields counts once.
            before = [(each.messages, self.coverage[each.messages]) for each in term.fields.values()]
            for messages, coverage in before:
                self.coverage[messages] = coverage + weight
            own = term.fields[TEXT]
            self.rough[own.messages] += weight * _saturated(own.counts / self._stretch(own.messages))
            self.rough[term.fields[QUOTES].messages] += weight * self._weights.quotes
            self.rough[term.fields[CODE].messages] += weight * self._weights.code
            headings[term.fields[HEADINGS].messages] += weight * self._weights.heading / 2
        self.rough += headings[self._catalog.messages["head"]]

    def _stretch(self, messages: Ints) -> Floats:
        lengths = self._catalog.messages["length"][messages] / np.float32(self._catalog.mean_length)
        stretch: Floats = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths
        return stretch

    def scores(self, messages: Ints) -> Floats:
        """1 for a message of usual length that has each term once."""
        stretch, heads = self._stretch(messages), self._catalog.messages["head"][messages]
        weights = self._weights
        heading = np.where(heads == messages, weights.own_heading, weights.heading)
        total = np.zeros(len(messages))
        for term in self.terms:
            count = term.fields[TEXT].counts_in(messages) / stretch
            count += heading * (term.fields[HEADINGS].counts_in(heads) > 0)
            count += weights.quotes * (term.fields[QUOTES].counts_in(messages) > 0)
            count += weights.code * (term.fields[CODE].counts_in(messages) > 0)
            total += term.weight * _saturated(count)
        return total / self._total

    def closeness(self, messages: Ints) -> Floats:
        """The share of neighbouring terms of the query that are near each other in each message too."""
        total = np.zeros(len(messages))
        for first, second in pairwise(self.terms):
            for table in (TEXT, HEADINGS):
                near = _near(first.fields[table].occurrences, second.fields[table].occurrences)
                total += min(first.weight, second.weight) * find(near, messages)[1]
        return np.minimum(total / self._total, 1)

    def discussion_scores(self) -> Floats:
        """BM25 of each whole discussion, by id."""
        columns = self._catalog.messages
        lengths = self._catalog.discussion_lengths
        stretch = 0.25 + 0.75 * lengths / max(lengths.sum() / max(np.count_nonzero(lengths), 1), 1)
        total = np.zeros(len(lengths))
        for term in self.terms:
            own, heading = term.fields[TEXT], term.fields[HEADINGS]
            count = np.bincount(columns["discussion"][own.messages], own.counts, len(lengths)) / stretch
            count[columns["discussion"][heading.messages]] += 3
            total += term.weight * _saturated(count)
        return total / self._total


def rarity(having: float, among: int) -> float:
    return math.log(1 + (max(among - having, 0) + 0.5) / (having + 0.5))


def _shares(text: str) -> dict[str, float]:
    """The query's terms in order, each with how much of a word it is."""
    shares: dict[str, float] = {}
    for word in words.telling(text):
        forms = words.forms(word)
        compound = len(forms) > 1
        whole = words.forms(word.replace("_", "").lower())[-1:]
        for form in forms:
            if form in shares or len(shares) < MOST_TERMS:
                shares[form] = max(shares.get(form, 0), 0.5 if compound and form not in whole else 1)
    return shares


def _saturated(counts: Floats) -> Floats:
    return counts * (_SATURATION + 1) / (counts + _SATURATION)


def _near(some: Ints, others: Ints) -> Ints:
    """The messages, in order, in which an occurrence of each list is within a few words of the other."""
    few, many = sorted((some, others), key=len)
    close = np.searchsorted(many, few + _NEARBY, "right") > np.searchsorted(many, few - _NEARBY)
    return few[close] >> PLACE_BITS

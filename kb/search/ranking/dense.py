"""How near messages are to a query's vector."""

import sqlite3
from dataclasses import dataclass

import numpy as np

from kb.search import passages, vectors
from kb.search.arrays import Floats, Ints, Mask, about_highest, distinct, gathered, runs, unit
from kb.search.catalog import quantize
from kb.search.catalog.tables import Catalog
from kb.search.vectors import StoredModel

_NO_HEADING = passages.key("")
_SHORTLIST = 800
# A passage that differs in at most this share of its bits is on the query's subject.
_RADIUS = 0.36


@dataclass(frozen=True)
class Nearness:
    """How near each of some messages is to the query: 0 is as near as unrelated text, and 1 is the same text."""

    passage: Floats
    # Of all its passages and its heading together.
    whole: Floats
    heading: Floats
    # Which of its passages is nearest or -1, the vector of its own words, and whether that is yet to be made.
    which: Ints
    vectors: Floats
    waiting: Mask

    def with_stand_ins(self, scores: Floats) -> Floats:
        """The scores, with a good one for each that waits for its vector: it must not lose to all that have theirs."""
        known = np.sort(scores[~self.waiting])
        return np.where(self.waiting, known[len(known) * 3 // 4], scores) if len(known) else scores


class DenseScorer:
    """Scores passages, messages and discussions by the nearness of their vectors to a query's."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, model: StoredModel, query: Floats) -> None:
        self._db = db
        self._catalog = catalog
        self._model = model
        self._query = query
        self._distances = quantize.distances(catalog.passages, catalog.centre, query)
        # Higher is nearer. A passage with no vector is as far as can be, and so at or below `_unusable`.
        self._closeness = -2 * self._distances - gathered(self._distances, catalog.heading_of_passages)
        self._unusable = -2 * model.dimensions
        self._nearest = about_highest(self._closeness, self._closeness > self._unusable, 4 * _SHORTLIST, self._unusable)

    def nearby(self) -> Ints:
        """The messages that have a passage on the query's subject, some of them more than once."""
        owners: Ints = self._catalog.passages["message"]
        return owners[self._distances <= int(_RADIUS * self._model.dimensions)]

    def shortlist(self, allowed: Mask) -> Ints:
        """The allowed messages whose passages, and in part whose headings, are nearest by their bits."""
        owners: Ints = self._catalog.passages["message"]
        rows = self._nearest[allowed[owners[self._nearest]]]
        if len(rows) < _SHORTLIST:
            rows = self._catalog.all_passages(np.flatnonzero(allowed))
            rows = rows[self._closeness[rows] > self._unusable]
        return owners[rows[self._catalog.top(owners[rows], self._closeness[rows], _SHORTLIST)]]

    def of_openings(self) -> Ints:
        """For each discussion, how near by their bits its title and first passage are together. Higher is nearer."""
        titles, firsts = self._catalog.opening_passages
        closeness: Ints = -self._distances.take(titles) - self._distances.take(firsts)
        return closeness

    def of_discussions(self, discussions: Ints) -> Floats:
        """How near each one's passages are on average, by their bits. One more unrelated passage is counted in."""
        rows, places = self._catalog.passages_of(discussions)
        embedded = self._catalog.passages["vector"][rows] > 0
        nearness = (1 - 2 * self._distances[rows] / self._model.dimensions) * embedded
        mean: Floats = np.bincount(places, nearness) / (np.bincount(places, embedded) + 1)
        return mean

    def measure(self, messages: Ints, heading_share: float) -> Nearness:
        rows, places = self._catalog.own_passages(messages)
        both = np.concatenate([rows, self._catalog.heading_passage(messages)])
        ids = self._catalog.passages["vector"][both] * (self._catalog.passages["key"][both] != _NO_HEADING)
        wanted = distinct(ids)
        found, at = vectors.fetch(self._db, self._model, wanted), np.searchsorted(wanted, ids)
        own, headings = at[: len(rows)], at[len(rows) :]
        products = np.einsum("ij,j->i", found, self._query)

        cosines, starts = self._scaled(products[own]), runs(places)
        nearest = np.lexsort((-cosines, places))[starts]
        best, which = np.zeros(len(messages)), np.full(len(messages), -1)
        best[places[starts]], which[places[starts]] = cosines[nearest], nearest - starts
        wholes = _unit_sums(found, own, places, len(messages))
        blend = unit(wholes + heading_share * found[headings])

        is_head = self._catalog.messages["head"][messages] == messages
        waiting = np.zeros(len(messages), bool)
        waiting[places[ids[: len(rows)] == 0]] = True
        return Nearness(
            passage=np.maximum(best, is_head * self._scaled(products[headings])),
            whole=self._scaled(np.einsum("ij,j->i", blend, self._query)),
            heading=self._scaled(products[headings]),
            which=np.where(waiting, -1, which),
            vectors=wholes,
            waiting=waiting,
        )

    def _scaled(self, cosines: Floats) -> Floats:
        floor = self._model.floor
        scaled: Floats = np.maximum(cosines - floor, 0) / (1 - floor)
        return scaled


def _unit_sums(units: Floats, rows: Ints, places: Ints, count: int) -> Floats:
    """The direction of the rows at each place together. `np.add.reduceat` is slow over short runs of long rows."""
    sums = np.zeros((count, units.shape[1]), units.dtype)
    starts = runs(places)
    lengths = np.diff(starts, append=len(places))
    sums[places[starts]] = units[rows[starts]]
    for step in range(1, lengths.max(initial=0)):
        longer = starts[lengths > step]
        sums[places[longer]] += units[rows[longer + step]]
    several = places[starts[lengths > 1]]
    sums[several] = unit(sums[several])
    return sums

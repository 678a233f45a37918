"""How near messages are to a query's vector."""

import sqlite3
from dataclasses import dataclass

import numpy as np

from kb.search import vectors
from kb.search.arrays import Floats, Ints, Mask, distinct, runs, unit
from kb.search.catalog import signs
from kb.search.catalog.tables import Catalog
from kb.search.vectors import Model

_SHORTLIST = 800
# A passage that differs in at most this share of its signs is on the query's subject.
_RADIUS = 0.36


@dataclass(frozen=True)
class Nearness:
    """For each of some messages. 0 is as near as unrelated text, and 1 is the same text."""

    passage: Floats
    whole: Floats
    heading: Floats
    parent: Floats
    # Which of its own passages is nearest, the vector of all of them together, and whether it has any yet.
    which: Ints
    vectors: Floats
    embedded: Mask


class Meaning:
    def __init__(self, db: sqlite3.Connection, catalog: Catalog, model: Model, query: Floats) -> None:
        self._db = db
        self._catalog = catalog
        self._model = model
        self._query = query
        self._distances = signs.distances(catalog.passages, catalog.centre, query)

    def nearby(self) -> Ints:
        """The messages that have a passage on the query's subject, some of them more than once."""
        owners: Ints = self._catalog.passages["message"]
        return owners[self._distances <= _RADIUS * self._model.dimensions]

    def shortlist(self, allowed: Mask) -> Ints:
        """The allowed messages whose passages, and in part whose headings, are nearest by their signs."""
        owners: Ints = self._catalog.passages["message"]
        distances = 3 * self._distances + self._distances[self._catalog.heading_of_passages]
        usable = allowed[owners] & (self._distances < self._model.dimensions)
        # A sample shows how near a passage must be, which spares sorting them all.
        step = max(np.count_nonzero(usable) // 50_000, 1)
        sample = np.sort(distances[::step][usable[::step]])[: 2 * _SHORTLIST // step + 10]
        rows = np.flatnonzero(usable & (distances <= sample.max(initial=0)))
        return owners[rows[self._catalog.top(owners[rows], -distances[rows], _SHORTLIST)]]

    def measure(self, messages: Ints) -> Nearness:
        """`messages` must be sorted and distinct."""
        catalog = self._catalog
        parents = catalog.messages["parent"][messages]
        involved = distinct(np.concatenate([messages, parents]))
        rows, places = catalog.own_passages(involved)
        ids = catalog.passages["vector"][np.concatenate([rows, catalog.heading_passage(messages)])]
        wanted = distinct(ids)
        found = vectors.fetch(self._db, self._model, wanted)
        slots = np.searchsorted(wanted, ids)
        cosines = (found @ self._query)[slots]

        starts = runs(places)
        best, which = np.zeros(len(involved)), np.zeros(len(involved), int)
        sums = np.zeros((len(involved), self._model.dimensions), np.float32)
        if len(rows):
            nearest = np.lexsort((-cosines[: len(rows)], places))[starts]
            best[places[starts]], which[places[starts]] = cosines[nearest], nearest - starts
            sums[places[starts]] = np.add.reduceat(found[slots[: len(rows)]], starts)
        own, above = np.searchsorted(involved, messages), np.searchsorted(involved, parents)
        wholes, heading = unit(sums[own]), cosines[len(rows) :]
        is_head = catalog.messages["head"][messages] == messages
        return Nearness(
            passage=self._scaled(np.where(is_head, np.maximum(best[own], heading), best[own])),
            whole=self._scaled(wholes @ self._query),
            heading=self._scaled(heading),
            parent=self._scaled(best[above]),
            which=which[own],
            vectors=wholes,
            embedded=wholes.any(axis=1) | (is_head & (ids[len(rows) :] > 0)),
        )

    def _scaled(self, cosines: Floats) -> Floats:
        return np.maximum(cosines - self._model.floor, 0) / (1 - self._model.floor)

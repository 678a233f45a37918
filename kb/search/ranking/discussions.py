"""Rank whole discussions."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, find, firsts
from kb.search.ranking import features
from kb.search.ranking.fusion import Ranking, Signals
from kb.search.ranking.weights import DISCUSSION


@dataclass(frozen=True)
class Ranker:
    """Ranks messages as `Signals.rank` does, and scores their discussions too. `named` ones come first."""

    db: sqlite3.Connection
    signals: Signals
    named: Sequence[int] = ()

    def __call__(self, allowed: Mask) -> Ranking:
        ids, columns, ranking = features.candidates(self.db, self.signals, allowed, self.named)
        if not len(ids):
            return ranking
        scores = np.sum([DISCUSSION[name] * column for name, column in columns.items()], axis=0)
        scores += 1 - scores.min()
        scores[np.isin(ids, self.named)] += scores.max()
        places, listed = find(ids, self.signals.catalog.messages["discussion"][ranking.messages])
        return ranking._replace(discussion_scores=scores[places] * listed)


def by_openings(signals: Signals, allowed: Mask) -> tuple[Ints, Floats]:
    """The ids of discussions whose opening is allowed, best first, with scores from 0 to 1."""
    catalog = signals.catalog
    heads = allowed & (catalog.messages["head"] == np.arange(catalog.size))
    ranking = signals.rank(heads)
    ids = catalog.messages["discussion"][ranking.messages]
    first = firsts(ids)
    return ids[first], np.clip(ranking.scores[first] / signals.perfect, 0, 1)

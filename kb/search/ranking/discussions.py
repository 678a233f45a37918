"""Rank whole discussions: by their titles and openings, and by their words taken together."""

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, runs
from kb.search.ranking.fusion import Evidence


def rank(evidence: Evidence, allowed: Mask) -> tuple[Ints, Floats]:
    """The ids of discussions whose opening is allowed, best first, with scores from 0 to 1."""
    catalog = evidence.catalog
    heads = allowed & (catalog.messages["head"] == np.arange(catalog.size))
    ranking = evidence.rank(heads)
    ids = catalog.messages["discussion"][ranking.messages]
    grouped = np.argsort(ids, kind="stable")
    first = np.sort(grouped[runs(ids[grouped])])
    return ids[first], np.clip(ranking.scores[first] / evidence.perfect, 0, 1)

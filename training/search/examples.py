"""Each query's candidates, with their features."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kb.search.arrays import Floats, Ints, Mask
from kb.search.engine import Searcher
from kb.search.ranking import features
from training.search.queries import Case


class Example(NamedTuple):
    """For each candidate: its features, its proposal, and whether that is the right one."""

    community: str
    case: Case
    features: dict[str, Floats]
    proposals: Ints
    right: Mask


def measure(db: sqlite3.Connection, community: str, cases: Iterable[Case]) -> Iterator[Example]:
    """Issues are never searched, since they would give the answer away."""
    ids = dict(db.execute("SELECT key, id FROM discussions"))
    issues = [id for (id,) in db.execute("SELECT id FROM discussions WHERE kind = 'issue'")]
    with Searcher().reader(db) as reader:
        catalog = reader.catalog
        for case in cases:
            hidden = np.isin(catalog.messages["discussion"], [*issues, *(ids[key] for key in case.hidden)])
            found = features.candidates(db, reader.signals(case.query, "hybrid"), catalog.humans & ~hidden)
            proposals = catalog.proposals[found.discussions]
            right = np.isin(proposals, catalog.proposals[[ids[key] for key in case.targets]])
            yield Example(community, case, found.features, proposals, right)

"""Choose the discussions that may answer a query, and measure the features of each."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, about_highest, distinct, find, firsts, runs
from kb.search.catalog.tables import Catalog
from kb.search.ranking.fusion import Ranking, Signals

_BY_MESSAGES, _BY_OPENINGS = 80, 30
# The score of the message at this place is that of any message with something of the query.
_ORDINARY = 100
# The discussions up to this place vouch for those that they are linked with.
_VOUCHING = 30
_LINKS = """
    SELECT a.id, b.id
    FROM discussions a CROSS JOIN links l ON l.source = a.key CROSS JOIN discussions b ON b.key = l.target
    WHERE a.id IN (SELECT value FROM json_each(?))
"""


class DiscussionCandidates(NamedTuple):
    """Ids of discussions, a column for each feature, and the ranked messages that these were taken from."""

    discussions: Ints
    features: dict[str, Floats]
    messages: Ranking


def candidates(
    db: sqlite3.Connection, signals: Signals, allowed: Mask, named: Sequence[int] = ()
) -> DiscussionCandidates:
    """The discussions with the best allowed messages, and those whose openings or whole texts fit best."""
    catalog = signals.catalog
    opened = allowed.take(catalog.openings)
    likely = np.concatenate([_likely(signals, opened), np.array([id for id in named if opened[id]], int)])
    ranking = signals.rank(allowed, also=catalog.openings[likely])
    owners = catalog.messages["discussion"][ranking.messages]
    leading = owners[firsts(owners)[:_BY_MESSAGES]]
    discussions = distinct(np.concatenate([leading, likely]))
    if not len(discussions):
        return DiscussionCandidates(discussions, {}, ranking)
    features = _of_messages(ranking, owners, discussions)
    features["mentioned"] = _mentioned(db, catalog, discussions, features["best_message"])
    states = catalog.discussions["state"][catalog.proposals[discussions]]
    features["landed"] = (states == catalog.code("state", "merged")).astype(float)
    openings = catalog.openings[discussions]
    if keywords := signals.keywords:
        # An opening counts as quoting its change's commit messages, files and functions.
        features["change_words"] = keywords.term_weights @ keywords.having(openings)
        features["any_words"] = keywords.in_discussions(discussions)
    if signals.meaning:
        near = signals.meaning.measure(openings, signals.weights.heading_vector)
        features["opening_passage"] = near.passage
        features["mean_meaning"] = signals.meaning.of_discussions(discussions)
        for name in ("opening_passage", "mean_meaning", "nearest_passage"):
            features[name] = near.with_stand_ins(features[name])
    return DiscussionCandidates(discussions, features, ranking)


def _likely(signals: Signals, allowed: Mask) -> Ints:
    catalog = signals.catalog
    measures: list[tuple[Floats | Ints, float]] = []
    if signals.keywords:
        measures += [(signals.keywords.rough.take(catalog.openings), 0), (signals.keywords.by_discussion, 0)]
    if signals.meaning and allowed.any():
        measures.append((signals.meaning.of_openings(), -np.inf))
    lists: list[Ints] = [np.zeros(0, int)]
    for values, above in measures:
        ids = about_highest(values, allowed, _BY_OPENINGS, above)
        lists.append(ids[catalog.top(catalog.openings[ids], values[ids], _BY_OPENINGS)])
    return distinct(np.concatenate(lists))


def _of_messages(ranking: Ranking, owners: Ints, discussions: Ints) -> dict[str, Floats]:
    """How the best and the second of each discussion's messages score. Each discussion has at least one."""
    rows = np.argsort(owners, kind="stable")
    rows = rows[np.isin(owners[rows], discussions)]
    starts = runs(owners[rows])
    counts = np.diff(starts, append=len(rows))
    leads = np.maximum(ranking.scores[rows] - ranking.scores[:_ORDINARY][-1], 0)
    return dict(
        best_message=ranking.scores[rows[starts]],
        best_message_words=ranking.by_words[rows[starts]],
        second_message=leads[starts + (counts > 1)] * (counts > 1),
        nearest_passage=np.maximum.reduceat(ranking.nearness[rows], starts),
    )


def _mentioned(db: sqlite3.Connection, catalog: Catalog, discussions: Ints, scores: Floats) -> Floats:
    """For each discussion, how far the best other proposal that refers to it stands out."""
    leads = np.maximum(scores - np.sort(scores)[-_VOUCHING:][0], 0)
    links = db.execute(_LINKS, [json.dumps(discussions[leads > 0].tolist())]).fetchall()
    sources, targets = np.array(links, int).reshape(-1, 2).T
    places, counts = find(discussions, targets)
    counts &= catalog.proposals[sources] != catalog.proposals[targets]
    mentioned = np.zeros(len(discussions))
    np.maximum.at(mentioned, places[counts], leads[find(discussions, sources[counts])[0]])
    return mentioned

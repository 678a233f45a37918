"""Choose the discussions that may answer a query, and measure the evidence for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, about_highest, distinct, firsts, runs
from kb.search.index import CODE, HEADINGS, QUOTES, TEXT
from kb.search.ranking.fusion import Evidence, Ranking
from kb.search.ranking.keywords import Keywords

_BY_MESSAGES, _BY_OPENINGS = 80, 30
# The score of the message at this place is that of any message with something of the query.
_ORDINARY = 100
_LETTERS_A_WORD = 8


class Candidates(NamedTuple):
    """Ids of discussions, a column for each feature, and the ranked messages that these were taken from."""

    discussions: Ints
    features: dict[str, Floats]
    messages: Ranking


def candidates(evidence: Evidence, allowed: Mask, named: Sequence[int] = ()) -> Candidates:
    """The discussions with the best allowed messages, and those whose openings or whole texts fit best."""
    catalog = evidence.catalog
    opened = allowed.take(catalog.openings)
    likely = np.concatenate([_likely(evidence, opened), np.array([id for id in named if opened[id]], int)])
    ranking = evidence.rank(allowed, also=catalog.openings[likely])
    owners = catalog.messages["discussion"][ranking.messages]
    leading = owners[firsts(owners)[:_BY_MESSAGES]]
    discussions = distinct(np.concatenate([leading, likely]))
    if not len(discussions):
        return Candidates(discussions, {}, ranking)
    features = _of_messages(ranking, owners, discussions) | _of_discussions(evidence, discussions)
    openings = catalog.openings[discussions]
    if evidence.keywords:
        features |= _of_words(evidence, evidence.keywords, discussions)
    if evidence.meaning:
        near = evidence.meaning.measure(openings, evidence.weights.heading_vector)
        features |= dict(title_meaning=near.heading, opening_meaning=near.whole, opening_passage=near.passage)
    return Candidates(discussions, features, ranking)


def _likely(evidence: Evidence, allowed: Mask) -> Ints:
    catalog = evidence.catalog
    measures: list[tuple[Floats | Ints, float]] = []
    if evidence.keywords:
        measures += [(evidence.keywords.rough.take(catalog.openings), 0), (evidence.keywords.by_discussion, 0)]
    if evidence.meaning and allowed.any():
        measures.append((evidence.meaning.of_openings(), -np.inf))
    lists: list[Ints] = [np.zeros(0, int)]
    for values, above in measures:
        ids = about_highest(values, allowed, _BY_OPENINGS, above)
        lists.append(ids[catalog.top(catalog.openings[ids], values[ids], _BY_OPENINGS)])
    return distinct(np.concatenate(lists))


def _of_messages(ranking: Ranking, owners: Ints, discussions: Ints) -> dict[str, Floats]:
    """How the best, second and third of each discussion's messages score. Each discussion has at least one."""
    rows = np.argsort(owners, kind="stable")
    rows = rows[np.isin(owners[rows], discussions)]
    starts = runs(owners[rows])
    counts = np.diff(starts, append=len(rows))
    leads = np.maximum(ranking.scores[rows] - ranking.scores[:_ORDINARY][-1], 0)
    second, third = (leads[np.minimum(starts + n, len(rows) - 1)] * (counts > n) for n in (1, 2))
    return dict(
        best_message=ranking.scores[rows[starts]],
        best_message_words=ranking.by_words[rows[starts]],
        second_message=second,
        third_message=third,
        nearest_passage=np.maximum.reduceat(ranking.nearness[rows], starts),
    )


def _of_discussions(evidence: Evidence, discussions: Ints) -> dict[str, Floats]:
    """What speaks for a discussion whatever the query."""
    catalog = evidence.catalog
    states = catalog.discussions["state"][catalog.proposals[discussions]]
    return dict(
        landed=(states == catalog.code("state", "merged")).astype(float),
        size=np.log(catalog.discussion_sizes[discussions]),
        opening_length=np.log1p(catalog.messages["length"][catalog.openings[discussions]] / 100),
    )


def _of_words(evidence: Evidence, keywords: Keywords, discussions: Ints) -> dict[str, Floats]:
    catalog, weights = evidence.catalog, keywords.term_weights
    openings = catalog.openings[discussions]
    in_title = keywords.having(openings, HEADINGS)
    title_words = np.maximum(catalog.discussions["title_length"][discussions] / _LETTERS_A_WORD, 1)
    return dict(
        title_words=weights @ in_title,
        title_share=np.minimum(in_title.sum(axis=0) / title_words, 1),
        opening_words=weights @ keywords.having(openings, HEADINGS, TEXT),
        change_words=weights @ keywords.having(openings, HEADINGS, TEXT, QUOTES, CODE),
        discussion_words=keywords.by_discussion[discussions],
    )

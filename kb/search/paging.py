"""Cut one page out of the matches, in the order that was asked for."""

from typing import NamedTuple

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, firsts
from kb.search.catalog.tables import Catalog
from kb.search.ranking.fusion import Ranking, unscored
from kb.search.ranking.matching import Matches
from kb.search.results import Sort

_UNDATED = -(10**15)


class RankedProposal(NamedTuple):
    """A proposal on a page: the id of the version that stands for it, and its best messages."""

    discussion: int
    score: float
    messages: Ranking


def count(catalog: Catalog, matches: Mask, by_proposal: bool) -> int:
    """How many messages, or proposals, these are."""
    return int(np.count_nonzero(_proposals_of(catalog, matches) if by_proposal else matches))


def messages(catalog: Catalog, matches: Matches, sort: Sort, offset: int, limit: int) -> Ranking:
    """The ranked matches and then the rest, or all of them by date."""
    ranked = matches.ranked if sort == "relevance" else unscored(np.zeros(0, int))
    shown = ranked.take(np.arange(len(ranked.messages))[offset : offset + limit])
    beyond = offset + limit - len(ranked.messages)
    if beyond <= 0:
        return shown
    unranked = matches.all.copy()
    unranked[ranked.messages] = False
    rest = np.flatnonzero(unranked)
    rough = matches.rough if sort == "relevance" else None
    keys = _by_date(catalog.messages["time"][rest], sort) if rough is None else rough[rest]
    rest = rest[catalog.top(rest, keys, beyond)][max(beyond - limit, 0) :]
    return Ranking._make(map(np.concatenate, zip(shown, unscored(rest), strict=True)))


def proposals(catalog: Catalog, matches: Matches, sort: Sort, offset: int, limit: int) -> list[RankedProposal]:
    """The proposals of the ranked matches and then the rest, or all of them by date."""
    ranked = matches.ranked
    owners = catalog.proposal_of_messages[ranked.messages]
    best = np.argsort(-ranked.discussion_scores, kind="stable")
    best = best[firsts(owners[best])]
    scores = dict(zip(owners[best].tolist(), ranked.discussion_scores[best].tolist(), strict=True))
    order = list(scores) if sort == "relevance" else []
    if (beyond := offset + limit - len(order)) > 0:
        unranked = _proposals_of(catalog, matches.all)
        unranked[order] = False
        rest = np.flatnonzero(unranked)
        keys: Ints | Floats = _by_date(catalog.discussions["time"][rest], sort)
        if sort == "relevance" and matches.rough is not None:
            rough = np.zeros(len(unranked), matches.rough.dtype)
            np.maximum.at(rough, catalog.proposal_of_messages[matches.all], matches.rough[matches.all])
            keys = rough[rest]
        order += rest[catalog.top(catalog.openings[rest], keys, beyond)].tolist()
    page = order[offset : offset + limit]
    others = _unranked_messages(catalog, matches, [id for id in page if id not in scores])
    return [
        RankedProposal(id, scores[id], _without_repeats(catalog, ranked.take(owners == id)))
        if id in scores
        else RankedProposal(id, 0, others[id])
        for id in page
    ]


def _proposals_of(catalog: Catalog, matches: Mask) -> Mask:
    mask = np.zeros(len(catalog.proposals), bool)
    mask[catalog.proposal_of_messages[matches]] = True
    return mask


def _by_date(times: Ints, sort: Sort) -> Ints:
    """Keys of which the highest comes first. What has no date comes last either way."""
    return np.where(times > 0, -times, _UNDATED) if sort == "oldest" else times


def _without_repeats(catalog: Catalog, ranking: Ranking) -> Ranking:
    """One proposal's messages, best first. Of a heading that each version repeats, only the best opening."""
    ids = ranking.messages
    headings = catalog.passages["key"][catalog.heading_passage(ids)]
    return ranking.take(firsts(np.where(catalog.messages["head"][ids] == ids, headings, ids)))


def _unranked_messages(catalog: Catalog, matches: Matches, wanted: list[int]) -> dict[int, Ranking]:
    """For each of these proposals the match with most of the words; with no words, its opening or latest match."""
    if not wanted:
        return {}
    ids = np.flatnonzero(matches.all)
    ids = ids[np.isin(catalog.proposal_of_messages[ids], wanted)]
    owners = catalog.proposal_of_messages[ids]
    keys = matches.rough[ids] if matches.rough is not None else (ids == catalog.openings[owners]).astype(int)
    order = catalog.top(ids, keys, len(ids))
    return {int(owners[at]): unscored(ids[at : at + 1]) for at in order[firsts(owners[order])]}

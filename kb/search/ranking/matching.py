"""What counts as a match.

The answer never depends on the filters, which is why choosing a facet's value leaves just as many
messages as it counted. The filters do decide which of the matches are ranked.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, firsts
from kb.search.catalog.tables import Catalog
from kb.search.ranking.fusion import Evidence, Ranking, unscored

_MOST_OF_THE_WORDS = 0.7
# The best few are matches too, unless they are far behind the first or have nothing of the query.
_LEADERS, _WEAK_LEADERS = 200, 20
_SHARE_OF_FIRST = 0.6
_RELATED = 0.2
_GOOD_NEARNESS = 0.4
_GOOD_COVERAGE = 0.6
_TELLING_LENGTH = 30
_LEADING_DISCUSSIONS, _BEHIND_FIRST = 15, 0.5


@dataclass(frozen=True)
class Matches:
    """`ranked` are the best of `all`. The rest follow them by `rough`, and then newest first."""

    all: Mask
    ranked: Ranking
    rough: Floats | None
    good: bool
    # Where the filters leave no match: what matches without them, and the closest that they allow.
    unfiltered: Mask | None = None
    near: "Matches | None" = None


def browse(allowed: Mask) -> Matches:
    return listed(allowed, np.zeros(0, int))


def listed(allowed: Mask, leading: Ints, unfiltered: Mask | None = None) -> Matches:
    """All the allowed messages, with these first."""
    return Matches(allowed, unscored(leading[allowed[leading]]), None, True, unfiltered)


def match(
    evidence: Evidence, rank: Callable[[Mask], Ranking], searched: Mask, allowed: Mask, *, exact: bool, pinned: Ints
) -> Matches:
    """`searched` is `allowed` without the filters. With `exact`, its phrases have settled what matches.

    The `pinned` messages match whatever they say.
    """
    overall = None if exact else rank(searched)
    unfiltered = searched if overall is None else _matching(evidence, overall) & searched
    unfiltered[pinned] = searched[pinned]
    matching = unfiltered & allowed
    has_filters = not np.array_equal(searched, allowed)
    rough = evidence.keywords.rough if evidence.keywords else None
    if matching.any():
        ranked = rank(matching) if overall is None or has_filters else overall
        ranked = ranked.take(matching[ranked.messages])
        return Matches(matching, ranked, rough, exact or _is_good(evidence, ranked))
    if not has_filters:
        return browse(matching)
    closest = rank(allowed)
    closest = closest.take(_related(evidence, closest, _GOOD_NEARNESS))
    near = np.zeros(len(allowed), bool)
    near[closest.messages] = True
    return Matches(
        matching, closest.take(np.zeros(0, int)), None, False, unfiltered, Matches(near, closest, None, False)
    )


def _matching(evidence: Evidence, overall: Ranking) -> Mask:
    catalog = evidence.catalog
    matching = np.zeros(catalog.size, bool)
    close = overall.scores >= _SHARE_OF_FIRST * overall.scores[:1]
    good = _is_good(evidence, overall)
    leaders = overall.take(np.flatnonzero(close)[: _LEADERS if good else _WEAK_LEADERS])
    matching[leaders.messages[_related(evidence, leaders)]] = True
    # A discussion may fit as a whole, though none of its messages stands out. Its best one stands for it.
    best = np.argsort(-overall.discussion_scores, kind="stable")
    leaders = overall.take(best[firsts(catalog.proposal_of_messages[overall.messages[best]])][:_LEADING_DISCUSSIONS])
    close = leaders.discussion_scores > np.maximum(leaders.discussion_scores[:1] - _BEHIND_FIRST, 0)
    matching[leaders.messages[_related(evidence, leaders) & close]] = True
    if evidence.keywords:
        matching |= evidence.keywords.coverage >= _MOST_OF_THE_WORDS
    if evidence.meaning and good:
        nearby = evidence.meaning.nearby()
        matching[nearby[_telling(catalog, nearby)]] = True
    return matching


def _related(evidence: Evidence, ranking: Ranking, nearness: float = _RELATED) -> Mask:
    """Which of these have anything of the query, in words or in meaning."""
    related: Mask = ranking.nearness >= nearness
    return related | (evidence.keywords.coverage[ranking.messages] > 0) if evidence.keywords else related


def _telling(catalog: Catalog, messages: Ints) -> Mask:
    """Which of these have a title or some length. To a model, a few letters are near any nonsense."""
    columns = catalog.messages
    telling: Mask = (columns["length"][messages] >= _TELLING_LENGTH) | (columns["head"][messages] == messages)
    return telling


def _is_good(evidence: Evidence, ranked: Ranking) -> bool:
    keywords = evidence.keywords
    coverage = keywords.coverage[ranked.messages[:10]].max(initial=0) * keywords.known if keywords else 0
    telling = _telling(evidence.catalog, ranked.messages[:10])
    return bool(coverage >= _GOOD_COVERAGE or ranked.nearness[:10][telling].max(initial=0) >= _GOOD_NEARNESS)

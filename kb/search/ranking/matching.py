"""What counts as a match.

The answer never depends on the filters, which is why choosing a facet's value leaves just as many
messages as it counted. The filters do decide which of the matches are ranked.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, firsts
from kb.search.catalog.tables import Catalog
from kb.search.ranking.fusion import Ranking, Signals, unscored

_MOST_OF_THE_WORDS = 0.7
# The best few are matches too, unless they are far behind the first or have nothing of the query.
_LEADERS, _WEAK_LEADERS = 200, 20
_SHARE_OF_FIRST = 0.6
_RELATED = 0.2
_GOOD_NEARNESS = 0.4
_GOOD_COVERAGE = 0.6
_SUBSTANTIAL_LENGTH = 30
_LEADING_DISCUSSIONS, _BEHIND_FIRST = 15, 0.5


@dataclass(frozen=True)
class Matches:
    """The messages that match a query.

    `ranked` are the best of `all`. The rest follow them by `rough`, and then newest first.
    """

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
    signals: Signals, rank: Callable[[Mask], Ranking], searched: Mask, allowed: Mask, *, exact: bool, pinned: Ints
) -> Matches:
    """The matches of a query, within the filters.

    `searched` is `allowed` without the filters. With `exact`, its phrases have decided what matches. The `pinned`
    messages match whatever they say.
    """
    overall = None if exact else rank(searched)
    unfiltered = searched if overall is None else _matching(signals, overall) & searched
    unfiltered[pinned] = searched[pinned]
    matching = unfiltered & allowed
    has_filters = not np.array_equal(searched, allowed)
    rough = signals.keywords.rough if signals.keywords else None
    if matching.any():
        ranked = rank(matching) if overall is None or has_filters else overall
        ranked = ranked.take(matching[ranked.messages])
        return Matches(matching, ranked, rough, exact or _is_good(signals, ranked))
    if not has_filters:
        return browse(matching)
    closest = rank(allowed)
    closest = closest.take(_related(signals, closest, _GOOD_NEARNESS))
    near = np.zeros(len(allowed), bool)
    near[closest.messages] = True
    return Matches(
        matching, closest.take(np.zeros(0, int)), None, False, unfiltered, Matches(near, closest, None, False)
    )


def _matching(signals: Signals, overall: Ranking) -> Mask:
    catalog = signals.catalog
    matching = np.zeros(catalog.size, bool)
    close = overall.scores >= _SHARE_OF_FIRST * overall.scores[:1]
    good = _is_good(signals, overall)
    leaders = overall.take(np.flatnonzero(close)[: _LEADERS if good else _WEAK_LEADERS])
    matching[leaders.messages[_related(signals, leaders)]] = True
    # A discussion may fit as a whole, though none of its messages stands out. Its best one stands for it.
    best = np.argsort(-overall.discussion_scores, kind="stable")
    leaders = overall.take(best[firsts(catalog.proposal_of_messages[overall.messages[best]])][:_LEADING_DISCUSSIONS])
    close = leaders.discussion_scores > np.maximum(leaders.discussion_scores[:1] - _BEHIND_FIRST, 0)
    matching[leaders.messages[_related(signals, leaders) & close]] = True
    if signals.keywords:
        matching |= signals.keywords.coverage >= _MOST_OF_THE_WORDS
    if signals.meaning and good:
        nearby = signals.meaning.nearby()
        matching[nearby[_substantial(catalog, nearby)]] = True
    return matching


def _related(signals: Signals, ranking: Ranking, nearness: float = _RELATED) -> Mask:
    """Which of these have anything of the query, in words or in meaning."""
    related: Mask = ranking.nearness >= nearness
    return related | (signals.keywords.coverage[ranking.messages] > 0) if signals.keywords else related


def _substantial(catalog: Catalog, messages: Ints) -> Mask:
    """Which of these have a title or some length. To a model, a few letters are near any nonsense."""
    columns = catalog.messages
    substantial: Mask = (columns["length"][messages] >= _SUBSTANTIAL_LENGTH) | (columns["head"][messages] == messages)
    return substantial


def _is_good(signals: Signals, ranked: Ranking) -> bool:
    keywords = signals.keywords
    coverage = keywords.coverage[ranked.messages[:10]].max(initial=0) * keywords.known if keywords else 0
    substantial = _substantial(signals.catalog, ranked.messages[:10])
    return bool(coverage >= _GOOD_COVERAGE or ranked.nearness[:10][substantial].max(initial=0) >= _GOOD_NEARNESS)

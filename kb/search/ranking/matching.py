"""What counts as a match.

The answer never depends on the filters, which is why choosing a facet's value leaves just as many
messages as it counted. The filters do decide which of the matches are ranked.
"""

from dataclasses import dataclass

import numpy as np

from kb.search.arrays import Floats, Mask
from kb.search.catalog.tables import Catalog
from kb.search.ranking.fusion import Evidence, Ranking, unscored

_MOST_OF_THE_WORDS = 0.7
# The best few are matches too, unless they are far behind the first or have nothing of the query.
_LEADERS = 200
_SHARE_OF_FIRST = 0.6
_RELATED = 0.2
_GOOD_NEARNESS = 0.4
_GOOD_COVERAGE = 0.6
_TELLING_LENGTH = 30
_CLOSEST = 20


@dataclass(frozen=True)
class Matches:
    """`ranked` are the best of `all`. The rest follow them by `rough`, and then newest first."""

    all: Mask
    ranked: Ranking
    rough: Floats | None
    good: bool

    def page(self, catalog: Catalog, offset: int, limit: int) -> Ranking:
        ranked = self.ranked.take(np.arange(len(self.ranked.messages))[offset : offset + limit])
        beyond = offset + limit - len(self.ranked.messages)
        if beyond <= 0:
            return ranked
        unranked = self.all.copy()
        unranked[self.ranked.messages] = False
        rest = np.flatnonzero(unranked)
        keys = catalog.messages["time"] if self.rough is None else self.rough
        rest = rest[catalog.top(rest, keys[rest], beyond)][max(beyond - limit, 0) :]
        return Ranking._make(map(np.concatenate, zip(ranked, unscored(rest), strict=True)))


def browse(allowed: Mask) -> Matches:
    return Matches(allowed, unscored(np.zeros(0, int)), None, good=True)


def match(evidence: Evidence, searched: Mask, allowed: Mask, *, exact: bool) -> Matches:
    """`searched` is `allowed` without the filters. With `exact`, its phrases have settled what matches."""
    overall = evidence.rank(searched)
    matching = allowed.copy() if exact else _matching(evidence, overall) & allowed
    unfiltered = np.array_equal(searched, allowed)
    if matching.any():
        ranked = overall if unfiltered else evidence.rank(matching)
        ranked = ranked.take(matching[ranked.messages])
        good = exact or _is_good(evidence, ranked)
    elif unfiltered:
        ranked, good = unscored(np.zeros(0, int)), False
    else:
        # The filters are all that the user knows for sure, so what they allow is worth a look.
        ranked, good = evidence.rank(allowed), False
        ranked = ranked.take(np.arange(min(len(ranked.messages), _CLOSEST)))
        matching[ranked.messages] = True
    return Matches(matching, ranked, evidence.keywords.rough if evidence.keywords else None, good)


def _matching(evidence: Evidence, overall: Ranking) -> Mask:
    matching = np.zeros(evidence.catalog.size, bool)
    leaders = overall.take(np.flatnonzero(overall.scores >= _SHARE_OF_FIRST * overall.scores[:1])[:_LEADERS])
    related = leaders.nearness >= _RELATED
    if evidence.keywords:
        matching |= evidence.keywords.coverage >= _MOST_OF_THE_WORDS
        related |= evidence.keywords.coverage[leaders.messages] > 0
    if evidence.meaning:
        matching[evidence.meaning.nearby()] = True
    matching[leaders.messages[related]] = True
    return matching


def _is_good(evidence: Evidence, ranked: Ranking) -> bool:
    keywords = evidence.keywords
    coverage = keywords.coverage[ranked.messages[:10]].max(initial=0) * keywords.known if keywords else 0
    # To a model, a few letters are near any nonsense.
    columns, first = evidence.catalog.messages, ranked.messages[:10]
    telling = (columns["length"][first] >= _TELLING_LENGTH) | (columns["head"][first] == first)
    return bool(coverage >= _GOOD_COVERAGE or ranked.nearness[:10][telling].max(initial=0) >= _GOOD_NEARNESS)

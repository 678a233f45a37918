"""Count the matches by each value that could be chosen to narrow them."""

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, distinct
from kb.search.catalog.tables import Catalog
from kb.search.filters import YEAR

MOST_VALUES = 20


def count(catalog: Catalog, matches: Mask, spots: Mask) -> dict[str, dict[str, int]]:
    """For each facet its most frequent values, each with the number of messages that choosing it leaves."""
    ids = np.flatnonzero(matches)
    discussions, topics, names = catalog.discussions, catalog.topics, catalog.names
    each = np.bincount(catalog.messages["discussion"][ids], minlength=len(discussions["decision"]))
    rows = np.flatnonzero(spots & matches[catalog.spots["message"]])
    years = np.bincount(catalog.messages["time"][ids] // YEAR)
    return {
        "project": _frequent(names["project"], np.bincount(discussions["project"], each)),
        "topic": _frequent(names["topic"], np.bincount(topics["topic"], each[topics["discussion"]])),
        "reviewer": _frequent(names["person"], np.bincount(catalog.messages["person"][ids])),
        "decision": _frequent(names["decision"], np.bincount(discussions["decision"], each)),
        "outcome": _frequent(names["outcome"], _once_a_message(catalog, "outcome", rows)),
        "path": _frequent(names["path"], _once_a_message(catalog, "path", rows)),
        "year": {str(year): int(years[year]) for year in np.flatnonzero(years)[::-1] if year},
    }


def _once_a_message(catalog: Catalog, column: str, rows: Ints) -> Ints:
    """A mail may speak in several threads on one file, and is still one match."""
    pairs = catalog.spots[column][rows].astype(np.int64) << 32 | catalog.spots["message"][rows]
    return np.bincount(distinct(pairs) >> 32)


def _frequent(names: list[str], counts: Ints | Floats) -> dict[str, int]:
    found = sorted((-int(counts[code]), names[code]) for code in np.flatnonzero(counts).tolist() if code)
    return {name: -negated for negated, name in found[:MOST_VALUES]}

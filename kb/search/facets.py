"""Count the matches by each value that could be chosen to narrow them."""

from typing import NamedTuple

import numpy as np

from kb.fields import FACETS, FIELDS, Field
from kb.search.arrays import Floats, Ints, Mask, distinct, gathered
from kb.search.catalog.tables import Catalog
from kb.search.filters import YEAR, values_of


class Facets(NamedTuple):
    """For each facet: its most frequent values with their counts, and how many other values it has."""

    counts: dict[str, dict[str, int]]
    left_out: dict[str, int]


def count(catalog: Catalog, matches: Mask, threads: Mask, most: int, *, by_proposal: bool) -> Facets:
    """Each count is the number of messages, or of proposals, that choosing the value leaves."""
    counter = _Counter(catalog, matches, threads, by_proposal)
    facets = Facets({}, {})
    for name in FACETS:
        counts = counter.by_code(FIELDS[name])
        codes = np.flatnonzero(counts[1:]) + 1
        if name == "year":
            shown = {str(year): int(counts[year]) for year in codes[::-1]}
        else:
            least = np.sort(counts[codes])[-most:][:1]
            found = sorted((-int(counts[c]), catalog.names[name][c]) for c in codes[counts[codes] >= least].tolist())
            shown = {value: -negated for negated, value in found[:most]}
        facets.counts[name], facets.left_out[name] = shown, len(codes) - len(shown)
    return facets


class _Counter:
    def __init__(self, catalog: Catalog, matches: Mask, threads: Mask, by_proposal: bool) -> None:
        self._catalog = catalog
        self._by_proposal = by_proposal
        self._messages = np.flatnonzero(matches)
        self._threads = np.flatnonzero(threads & gathered(matches, catalog.threads["message"]))
        discussions = catalog.messages["discussion"].take(self._messages)
        self._per_discussion = np.bincount(discussions, minlength=len(catalog.proposals))
        self._proposals = catalog.proposals.take(discussions)

    def by_code(self, field: Field) -> Ints | Floats:
        """The count for each place in `Catalog.names[field.name]`, or for each year."""
        catalog = self._catalog
        if field.of == "thread":
            # A mail may speak in several threads on one file, and is still one match.
            messages = catalog.threads["message"][self._threads]
            owners = catalog.proposal_of_messages[messages] if self._by_proposal else messages
            return _once_each(catalog.threads[field.name][self._threads], owners)
        if field.of == "message":
            codes = catalog.messages["time" if field.name == "year" else field.name].take(self._messages)
            codes = codes // YEAR if field.name == "year" else codes
            return _once_each(codes, self._proposals) if self._by_proposal else np.bincount(codes)
        if field.name == "topic":
            codes, discussions = catalog.topics["topic"], catalog.topics["discussion"]
        else:
            codes, discussions = values_of(catalog, field, self._by_proposal), np.arange(len(catalog.proposals))
        matches = self._per_discussion[discussions]
        if not self._by_proposal:
            return np.bincount(codes, matches)
        return _once_each(codes[matches > 0], catalog.proposals[discussions[matches > 0]])


def _once_each(codes: Ints, owners: Ints) -> Ints:
    """For each code, how many different owners have it."""
    pairs = codes.astype(np.int64) << 32 | owners
    # Neighbours are often alike, and dropping them is cheaper than sorting them.
    return np.bincount(distinct(pairs[np.diff(pairs, prepend=-1) != 0]) >> 32)

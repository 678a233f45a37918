"""Where each name occurs in the code that was commented on, and so how much sharing it means."""

import math
from collections.abc import Iterable

import numpy as np

from kb.search.arrays import Ints, Mask
from kb.search.index import CODE
from kb.search.reader import Reader

# In a small history every name is rare. Measuring against at least this many threads keeps one scale.
_FEWEST_THREADS = 2_000
_DISTINCTIVE = 0.15


class NameWeights:
    """IDF weights of names. Only the `allowed` messages are counted, so that nothing later sways a ranking."""

    def __init__(self, reader: Reader, allowed: Mask) -> None:
        self._reader = reader
        self._allowed = allowed
        threads = int(np.count_nonzero(allowed[reader.catalog.threads["message"]]))
        self._scale = math.log(max(threads, _FEWEST_THREADS))
        self._found: dict[str, tuple[Ints, float]] = {}

    def weight(self, names: Iterable[str]) -> float:
        """Return 1 for each name that was seen once at most, falling to 0 for one that is everywhere."""
        return math.fsum(self._look_up(name)[1] for name in names)

    def messages_about(self, names: Iterable[str], count: int) -> list[int]:
        """Return the ids of the messages whose code has the most, by weight, of these names."""
        found = [
            (ids, weight) for ids, weight in map(self._look_up, sorted(names)) if weight >= _DISTINCTIVE and len(ids)
        ]
        if not found:
            return []
        messages, places = np.unique(np.concatenate([ids for ids, _ in found]), return_inverse=True)
        scores = np.bincount(places, np.concatenate([np.full(len(ids), weight) for ids, weight in found]))
        best: list[int] = messages[self._reader.catalog.top(messages, scores, count)].tolist()
        return best

    def comments_on(self, paths: Iterable[str]) -> int:
        """Return how many messages there are in the threads on these files."""
        catalog = self._reader.catalog
        on_them = np.isin(catalog.threads["path"], [catalog.code("path", path) for path in paths])
        return int(np.count_nonzero(self._allowed[catalog.threads["message"][on_them]]))

    def _look_up(self, name: str) -> tuple[Ints, float]:
        if name not in self._found:
            ids = self._reader.catalog.having(self._reader.db, CODE, name)
            ids = ids[self._allowed[ids]]
            self._found[name] = ids, max(1 - math.log(max(len(ids), 1)) / self._scale, 0) ** 2
        return self._found[name]

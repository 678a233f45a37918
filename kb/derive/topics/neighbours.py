"""Finds the sets of terms most like a given one, by the cosine of their inverse document frequencies."""

from collections.abc import Sequence

import numpy as np

_NEAREST = 25
_TERM = np.dtype("<u4")


class Neighbours:
    """An inverted index over documents, each the packed hashes of its distinct terms."""

    def __init__(self, documents: Sequence[bytes]) -> None:
        self._size = len(documents)
        terms = np.frombuffer(b"".join(documents), _TERM)
        lengths = np.array([len(each) // _TERM.itemsize for each in documents], np.int64)
        owners = np.repeat(np.arange(self._size, dtype=np.uint64), lengths)
        pairs = np.sort(terms.astype(np.uint64) << np.uint64(32) | owners)
        self._terms = (pairs >> np.uint64(32)).astype(_TERM)
        self._owners = (pairs & np.uint64(0xFFFFFFFF)).astype(np.int64)
        counts = np.unique(self._terms, return_counts=True)[1]
        squares = np.repeat(np.log((self._size + 2) / (counts + 1)) ** 2, counts)
        self._lengths = np.sqrt(np.bincount(self._owners, squares, self._size)) + 1e-9

    def nearest(self, document: bytes) -> list[tuple[int, float]]:
        """The indexes of the most similar documents and their similarity, from 1 down to just over 0."""
        terms = np.frombuffer(document, _TERM)
        starts = np.searchsorted(self._terms, terms, "left")
        counts = np.searchsorted(self._terms, terms, "right") - starts
        if not counts.any():
            return []
        squares = np.log((self._size + 2) / (counts + 1)) ** 2
        places = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        shared = np.bincount(self._owners[places], np.repeat(squares, counts), self._size)
        # Rounded, so that the last digit of a logarithm cannot break a tie differently on another machine.
        similarity = np.round(shared / self._lengths / np.sqrt(squares.sum()), 6)
        least = np.partition(similarity, -_NEAREST)[-_NEAREST] if self._size > _NEAREST else 0
        close = np.flatnonzero(similarity >= max(least, 1e-6))
        best = close[np.argsort(-similarity[close], kind="stable")[:_NEAREST]]
        return list(zip(best.tolist(), similarity[best].tolist(), strict=True))

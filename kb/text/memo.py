"""A cache for functions that are called for every word."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_MOST_WORDS = 50_000


class _Memo(dict[str, T]):
    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        if len(self) >= _MOST_WORDS:
            # The newest go. The common words were met early.
            for _ in range(_MOST_WORDS // 4):
                self.popitem()
        found = self[word] = self._function(word)
        return found


def by_word(function: Callable[[str], T]) -> Callable[[str], T]:
    """The function with a bounded cache. Keeping no order of use, it finds a word sooner than `lru_cache` does."""
    return _Memo(function).__getitem__

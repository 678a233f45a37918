"""Find a quoted piece of a diff in the patches that it may have come from."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from ingest.diffs.functions import function_at_end
from ingest.diffs.unified import hunks, last_line
from ingest.records import Code

_LINES_COMPARED = 30
_MOST_PLACES = 50
_SHORTEST_MATCH = 10
_FILLED_LINE = re.compile(r"[^ \t\xa0\n].*+")
_Value = TypeVar("_Value")


def _squeezed(hunk: str) -> list[str]:
    """Each line without white space, which quoting does not keep."""
    return hunk.replace("\xa0", "").encode(errors="replace").translate(None, b" \t").decode().split("\n")


def _agreed(values: Iterable[_Value]) -> _Value | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


class Locator:
    """Finds quoted lines in a patch.

    Reviewers cut a quote anywhere, headers and all, so only the patch shows for sure where it ends.
    """

    def __init__(self, diffs: Iterable[str]) -> None:
        self._hunks = [hunk for diff in diffs for hunk in hunks(diff)]
        # The words of each line that is not blank, and where among them each hunk starts.
        self._words: list[str] = []
        self._starts: list[int] = []
        for hunk in self._hunks:
            self._starts.append(len(self._words))
            self._words += filter(None, _squeezed(hunk.text))
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, words in enumerate(self._words):
            self._positions[words].append(position)

    def locate(self, quoted: str) -> Code:
        """The path, line and function of the last line; each None if it is in doubt."""
        lines = [words for words in _squeezed(quoted) if words][-_LINES_COMPARED:]
        agreement = {end: self._agreement(lines, end) for end in self._possible_ends(lines)}
        best = max(agreement.values(), default=0)
        if best < _SHORTEST_MATCH:
            return Code()
        places = [(bisect_right(self._starts, end) - 1, end) for end, length in agreement.items() if length == best]
        path = _agreed(self._hunks[number].path for number, _ in places)
        if path is None:
            return Code()
        starts = [self._hunk_up_to(*place) for place in places]
        return Code(
            path=path,
            line=_agreed(map(last_line, starts)),
            function=_agreed(function_at_end(start, path) for start in starts),
        )

    def _hunk_up_to(self, number: int, end: int) -> str:
        """The start of a hunk, to the line at this position among the words."""
        lines = _FILLED_LINE.finditer(self._hunks[number].text)
        last = next(islice(lines, end - self._starts[number], None))
        return last.string[: last.end()]

    def _possible_ends(self, lines: list[str]) -> set[int]:
        """The last line may be a mere brace, so the rarer ones above it point to it too."""
        ends: set[int] = set()
        for distance, words in enumerate(reversed(lines[-4:])):
            positions = self._positions.get(words, [])
            if len(positions) <= _MOST_PLACES:
                ends.update(start + distance for start in positions if start + distance < len(self._words))
        return ends

    def _agreement(self, lines: list[str], end: int) -> int:
        """How many characters are the same, going up from the last line."""
        length = 0
        for words, position in zip(reversed(lines), range(end, -1, -1), strict=False):
            if words != self._words[position]:
                break
            length += len(words)
        return length

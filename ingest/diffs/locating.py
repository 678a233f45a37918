"""Find a quoted piece of a diff in the patches that it may have come from."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from ingest.diffs.functions import function_at_end
from ingest.diffs.unified import Hunk, hunks, last_line
from ingest.records import Code

_LINES_COMPARED = 30
_MOST_PLACES = 50
_SHORTEST_MATCH = 10
_Value = TypeVar("_Value")


def _squeezed(hunk: str) -> list[str]:
    """Each line without white space, which quoting does not keep."""
    return hunk.replace(" ", "").replace("\t", "").replace("\xa0", "").split("\n")


def _agreed(values: Iterable[_Value]) -> _Value | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


class Locator:
    """Finds quoted lines in a patch.

    Reviewers cut a quote anywhere, headers and all, so only the patch shows for sure where it ends.
    """

    def __init__(self, diffs: Iterable[str]) -> None:
        # Of all hunks, each line that is not blank: its words, and its hunk and index there.
        self._words: list[str] = []
        self._places: list[tuple[Hunk, int]] = []
        self._positions: dict[str, list[int]] = defaultdict(list)
        for hunk in (hunk for diff in diffs for hunk in hunks(diff)):
            for index, words in enumerate(_squeezed(hunk.text)):
                if words:
                    self._positions[words].append(len(self._words))
                    self._words.append(words)
                    self._places.append((hunk, index))

    def locate(self, quoted: str) -> Code:
        """The path, line and function of the last line; each None if it is in doubt."""
        lines = [words for words in _squeezed(quoted) if words][-_LINES_COMPARED:]
        agreement = {end: self._agreement(lines, end) for end in self._possible_ends(lines)}
        best = max(agreement.values(), default=0)
        if best < _SHORTEST_MATCH:
            return Code()
        places = [self._places[end] for end, length in agreement.items() if length == best]
        path = _agreed(hunk.path for hunk, _ in places)
        if path is None:
            return Code()
        starts = ["\n".join(hunk.text.split("\n", index + 1)[: index + 1]) for hunk, index in places]
        return Code(
            path=path,
            line=_agreed(map(last_line, starts)),
            function=_agreed(function_at_end(start, path) for start in starts),
        )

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

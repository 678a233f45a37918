"""How surely the lines that a comment was about are in a hunk."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kb.advice.precedents import lines
from kb.advice.precedents.idf import NameWeights
from kb.advice.precedents.lines import CodeLine, Sketch

# What each of the lines that a comment ends on counts for, going up.
EMPHASIS = (1.0, 0.5, 0.35, 0.25)
# What a token of syntax is worth, beside a name that occurs nowhere else.
_SYNTAX = 0.04
_MOST_SYNTAX = 14
_MUCH_SYNTAX = 7
_RENAMED = 0.85
_EDITED = 0.5
_IMPORT = 0.5
_FEWEST_MARKS = 3
_REACH = 6
_MOST_PLACES = 8
# What a line counts for by its distance from the nearest changed line.
_CLOSENESS = (1.0, 0.5, 0.35, 0.25)


class Similarity(NamedTuple):
    """How well a comment's lines match a hunk.

    `evidence` grows with how unusual the shared lines are; `share` is how much of the comment's lines they are.
    `closeness` is 1 if the hunk changes them, and less if it only shows them.
    """

    evidence: float = 0.0
    share: float = 0.0
    closeness: float = 0.0
    is_renamed: bool = False


class IndexedHunk:
    """A hunk's lines, indexed by shape and by name."""

    def __init__(self, hunk: str, idf: NameWeights) -> None:
        signed = lines.of_hunk(hunk)
        self.lines = [line for _, line in signed]
        self.names = frozenset().union(*(line.names for line in self.lines))
        self.changed = lines.changes(signed)
        self._idf = idf
        self._punctuation = {lines.sketch(line.words).punctuation for line in self.lines}
        self._closeness = _closeness([sign != " " for sign, _ in signed])
        self._by_shape: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for place, line in enumerate(self.lines):
            self._by_shape[line.shape].append(place)
            for name in line.names:
                self._by_name[name].append(place)

    def resembles(self, sketch: Sketch) -> bool:
        """Whether the hunk may have this line, by a quicker and rougher test than `may_hold`."""
        has_syntax = len(sketch.punctuation) >= _FEWEST_MARKS and sketch.punctuation in self._punctuation
        return has_syntax or 2 * len(sketch.names & self.names) >= len(sketch.names) > 0

    def may_hold(self, line: CodeLine) -> bool:
        """Whether `similarity` could find this line."""
        return line.shape in self._by_shape or 2 * len(line.names & self.names) > len(line.names)

    def similarity(self, ending: Sequence[CodeLine]) -> Similarity:
        """Return how well the lines that a comment ends on, going up, fit their best place in this hunk."""
        return max((self._at(place, ending) for place in self._places(ending[0])), default=Similarity())

    def _places(self, line: CodeLine) -> list[int]:
        """Return where the lines that are most like this one are."""
        holding = [self._by_name[name] for name in sorted(line.names & self.names)]
        near = {*self._by_shape.get(line.shape, [])[: 4 * _MOST_PLACES]}
        near.update(place for places in sorted(holding, key=len)[:2] for place in places[: 4 * _MOST_PLACES])
        scored = sorted((-self.shared(line, self.lines[place]), place) for place in near)
        return [place for score, place in scored[:_MOST_PLACES] if score]

    def worth(self, line: CodeLine) -> float:
        """Return the evidence that it would be to meet this very line again."""
        return self._worth(line.names, line.syntax)

    def shared(self, first: CodeLine, second: CodeLine) -> float:
        """Return the worth of what two lines have in common, or 0 unless one is a version of the other."""
        if first.words == second.words:
            return self.worth(first)
        names = first.names & second.names
        if first.shape == second.shape:
            return _RENAMED * self._worth(names, first.syntax)
        either = first.names | second.names
        if len(names) < _EDITED * len(either) or not names:
            return 0.0
        common = self._idf.weight(names)
        return common * common / (self._idf.weight(either) or 1)

    def _worth(self, names: frozenset[str], syntax: int) -> float:
        return self._idf.weight(names) + _SYNTAX * min(syntax, _MOST_SYNTAX)

    def ceiling(self, line: CodeLine, other: CodeLine) -> float:
        """Return the most that `line` could have given. Renaming takes little from a line with much syntax."""
        if line.shape != other.shape or line.words == other.words:
            return self.worth(line)
        lost = self._idf.weight(line.names - other.names)
        return _RENAMED * (self.worth(line) - lost * min(line.syntax / _MUCH_SYNTAX, 1))

    def _at(self, place: int, ending: Sequence[CodeLine]) -> Similarity:
        """Return the similarity at one place. Lines above the hunk could not have been found, and do not count."""
        evidence = near = possible = 0.0
        choices, above = [place], list(range(max(place - _REACH, 0), place))
        for emphasis, line in zip(EMPHASIS[: place + 1], ending, strict=False):
            score, best = max((self.shared(line, self.lines[each]), each) for each in choices)
            evidence += emphasis * score
            near += emphasis * score * self._closeness[best]
            possible += emphasis * self.ceiling(line, self.lines[best])
            choices = above = [each for each in above if each != best or not score]
        here = self.lines[place]
        return Similarity(
            evidence=evidence * (_IMPORT if lines.is_import(here) else 1),
            share=min(evidence / (possible or 1), 1),
            closeness=near / evidence,
            is_renamed=ending[0].shape == here.shape and ending[0].words != here.words,
        )


def _closeness(changed: list[bool]) -> list[float]:
    """Return how near each line is to a changed one. If only brackets changed, all are equally near."""
    if not any(changed):
        return [_CLOSENESS[1]] * len(changed)
    reach = range(len(_CLOSENESS))
    return [
        next((_CLOSENESS[gap] for gap in reach if any(changed[max(place - gap, 0) : place + gap + 1])), _CLOSENESS[-1])
        for place in range(len(changed))
    ]

"""Find a query's words in a text, and the stretch of it that shows why it was found."""

import re
from bisect import bisect_left
from functools import cache
from typing import NamedTuple

from ingest.text import fences, trailers
from kb.search import reasons, words

LENGTH = 320
_LEAD = 60
_SHORTEST = 120
_REASON_WORTH = 0.6
_MOST_MARKS = 300
_UNSPACED_RUN = 40
_BLANK_LINES, _DEEP_INDENT = re.compile(r"\n\s*\n"), re.compile(" {13,}")


class Mark(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]


class Excerpt(NamedTuple):
    worth: float
    text: str
    marks: tuple[tuple[int, int], ...]


class Highlighter:
    """Finds a query's terms in a text, and its best excerpt. `weights` has each term's weight.

    If the query `asks_why`, an excerpt that gives a reason is worth more than one that only repeats the query.
    """

    def __init__(self, weights: dict[str, float], *, asks_why: bool = False) -> None:
        self.asks_why = asks_why
        self._weights = weights
        self._total = sum(weights.values()) or 1
        # Stemming is slow, so only words with the start of a term in them are stemmed.
        starts = sorted({term[: min(max(len(term) - 1, 2), 4)] for term in weights})
        self._likely = re.compile("|".join([*map(re.escape, starts), r"[^\0-\x7f]|\+"])).search
        self._in_word = cache(self._marks_in)

    def marks(self, text: str) -> list[Mark]:
        marks: list[Mark] = []
        for word in words.WORD.finditer(text) if self._weights else ():
            if found := self._in_word(word[0]):
                marks += [Mark(word.start() + start, word.start() + end, terms) for start, end, terms in found]
                if len(marks) >= _MOST_MARKS:
                    break
        return marks

    def _marks_in(self, word: str) -> list[Mark]:
        """The word, or in a script without spaces its characters."""
        marks, start = [], 0
        for piece in words.pieces(word) if self._likely(word.lower()) else ():
            if terms := frozenset(self._weights.keys() & words.indexed_as(piece)):
                marks.append(Mark(start, start + len(piece), terms))
            start += len(piece)
        return marks

    def worth(self, marks: list[Mark]) -> float:
        """The share of the query that these marks cover."""
        terms = {term for mark in marks for term in mark.terms}
        return sum(self._weights[term] for term in sorted(terms)) / self._total

    def excerpt(self, text: str, passage: str | None, *, titled: bool = False) -> Excerpt:
        """The best stretch of `text`, with its line breaks. `passage` is nearest in meaning, and may be elsewhere.

        Under a title that says what is done, a text tends to start with why, and in other words than the query's.
        """
        prose = trailers.without(text).strip()
        # Trailers are shown only where they are all that is said, or all that was found.
        if len(prose) < len(text.strip()) and prose and (self.marks(prose) or not self.marks(text)):
            text = prose
        written = _DEEP_INDENT.sub(" " * 12, _BLANK_LINES.sub("\n\n", text.strip()))
        text = written.replace("\n", " ").replace("\t", " ")
        marks = self.marks(text)
        places = [mark.start for mark in marks]
        cues = reasons.cues(text) if self.asks_why else []
        nearest = _locate(text, passage) if passage else range(0)

        def worth(start: int) -> float:
            within = marks[bisect_left(places, start) : bisect_left(places, start + LENGTH)]
            match = self.worth(within) + 0.3 * (start + _LEAD in nearest or start in nearest)
            if not self.asks_why:
                return match
            reason = reasons.strength(cue for cue in cues if start <= cue.start < start + LENGTH - _LEAD)
            return ((match + (start == 0)) / 3 if titled else match) + _REASON_WORTH * reason

        starts = {0, nearest.start, *(_opening(text, place) for place in places)}
        starts |= {_opening(text, cue.start, LENGTH // 2) for cue in cues}
        start = max(sorted(starts), key=worth) if len(text) > LENGTH else 0
        if start and len(text) - start < _SHORTEST:
            start = _opening(text, len(text) - _SHORTEST)
        end = len(text) if len(text) <= start + LENGTH else _closing(text, start + LENGTH)
        before, after = _fence_at(written, start) + "… " if start else "", " …" if end < len(text) else ""
        shift = len(before) - start
        shown = tuple((a + shift, b + shift) for a, b, _ in marks if start <= a and b <= end)
        return Excerpt(worth(start), before + written[start:end] + after, shown)


def _fence_at(text: str, place: int) -> str:
    """A line that opens a block of code, if `place` is within one."""
    line = text.count("\n", 0, place)
    return next((f"{each.marker}{each.info}\n" for each in fences.find(text) if each.start < line < each.end), "")


def _locate(text: str, passage: str) -> range:
    """Where in `text` the passage is, going by any run of its words: some were dropped from it."""
    pieces, flat = passage.split(), " ".join(text.split())
    for run in [pieces, *(pieces[first : first + 5] for first in range(0, len(pieces), 5))]:
        if (place := flat.find(" ".join(run))) >= 0:
            start = len(text) - len(text.split(None, flat.count(" ", 0, place))[-1])
            return range(start, start + len(passage))
    return range(0)


def _opening(text: str, place: int, lead: int = _LEAD) -> int:
    """The start of the sentence at `place` if that is near, else of a word a little before."""
    earliest = max(place - lead, 0)
    if (stop := max(text.rfind(mark, earliest, place) for mark in (". ", "? ", "! "))) >= 0:
        return stop + 2
    return text.find(" ", earliest, place) + 1 or earliest if earliest else 0


def _closing(text: str, place: int) -> int:
    space = text.rfind(" ", place - _UNSPACED_RUN, place + 1)
    return space if space >= 0 else place

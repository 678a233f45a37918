"""Whether a past thread bears on a hunk: by its lines, by its function, and by the names that it speaks of."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kb.advice import threads
from kb.advice.as_of import AsOf
from kb.advice.precedents import lines
from kb.advice.precedents.candidates import Place, own_functions
from kb.advice.precedents.idf import Vocabulary
from kb.advice.precedents.similarity import EMPHASIS, Code, Likeness
from kb.advice.substance import substance
from kb.advice.threads import Opening, Thread
from kb.text import sentences

# What is shown has this much relevance, and this much of relevance times substance: a nit needs the very lines.
_RELEVANT = 1.2
_WORTH_SHOWING = 0.5
# Failing that, one with this much is shown, but only in a file with so few comments that it is all there is.
_PLAUSIBLE = 0.7
_QUIET = 15
_CERTAIN = 2.0
_FAINT = 0.2
_SAME_LINES = 0.4
_READ = 2_000


class Finding(NamedTuple):
    thread: Thread
    opening: Opening
    match: str
    score: float


class _Nearby(NamedTuple):
    """`function` is set if the thread is in one that the hunk changes. `names` are those on its last lines."""

    thread: Thread
    opening: Opening
    in_file: bool
    function: str | None
    likeness: Likeness
    names: frozenset[str]


def weigh(as_of: AsOf, vocabulary: Vocabulary, place: Place, code: Code, found: list[Thread]) -> list[Finding]:
    """The threads that are worth showing, each with a score from 0 to 1."""
    nearby = list(_nearby(as_of, place, code, found))
    crowds = Counter(each.function for each in nearby)
    is_quiet = vocabulary.comments_on(place.paths) <= _QUIET
    sure: list[Finding] = []
    plausible: list[Finding] = []
    for each in nearby:
        relevance = _relevance(vocabulary, code, each, crowds[each.function])
        is_sure = relevance >= _RELEVANT and each.likeness.evidence > _FAINT
        if is_sure or (is_quiet and each.in_file and relevance >= _PLAUSIBLE):
            worth = substance(each.opening.text, as_of.outcome(each.thread.discussion, each.thread.ref)[0])
            if worth * relevance >= _WORTH_SHOWING:
                finding = Finding(each.thread, each.opening, _match(each), min(relevance / _CERTAIN, 1) * worth)
                (sure if is_sure else plausible).append(finding)
    return sure or sorted(plausible, key=lambda finding: (-finding.score, finding.thread.ref))[:1]


def _nearby(as_of: AsOf, place: Place, code: Code, found: list[Thread]) -> Iterator[_Nearby]:
    own = own_functions(place, found)
    for thread in found:
        is_held = any(map(code.may_hold, lines.ending(thread.tail, 1)))
        likeness = code.likeness(lines.ending(thread.tail, len(EMPHASIS))) if is_held else Likeness()
        in_file, name = thread.path in place.paths, threads.short_name(thread.function)
        is_alike = likeness.evidence > _FAINT
        # Classes are renamed, and methods of two classes share names: the lines tell which this is.
        in_function = name in (place.functions if in_file else own) and (is_alike or place.is_in(thread.function))
        if (in_function or is_alike) and (opening := threads.opening(as_of, thread)):
            names = frozenset().union(*(line.names for line in lines.ending(thread.tail, 2)))
            yield _Nearby(thread, opening, in_file, name if in_function else None, likeness, names)


def _relevance(vocabulary: Vocabulary, code: Code, each: _Nearby, crowd: int) -> float:
    """The weights were set by reading what they give on one project's history; docs/advice.md has the result."""
    by_place = 1.5 if each.function else 1.0 if each.in_file else each.likeness.share
    relevance = by_place * min(each.likeness.evidence, _CERTAIN) * each.likeness.share * each.likeness.closeness
    spoken_of = lines.named_in(sentences.prose(each.opening.text[:_READ]))
    relevance += 0.5 * min(vocabulary.weight(spoken_of & code.changed_names), 1)
    if each.function:
        # A function with a crowd of threads is a long one, and most of them are about another part of it.
        relevance += (0.9 if each.in_file else 0.7) / float(crowd ** (1 / 3))
        relevance += 0.25 * min(vocabulary.weight(each.names & code.names), 1)
    return relevance


def _match(each: _Nearby) -> str:
    if each.likeness.share >= _SAME_LINES:
        return "renamed" if each.likeness.is_renamed else "code" if each.in_file else "moved"
    return "function" if each.function else "file" if each.in_file else "moved"

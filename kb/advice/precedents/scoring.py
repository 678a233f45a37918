"""The probability that a past thread bears on a hunk, by logistic regression."""

import math
import posixpath
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from kb.advice import threads
from kb.advice.as_of import AsOf
from kb.advice.precedents import lines
from kb.advice.precedents.candidates import HunkLocation, unique_functions
from kb.advice.precedents.idf import NameWeights
from kb.advice.precedents.similarity import EMPHASIS, IndexedHunk, Similarity
from kb.advice.substance import substance
from kb.advice.threads import CodeThread, Opening
from kb.text import sentences

# The least probability for a hunk's first thread, and for each further one.
FIRST, FURTHER = 0.45, 0.6
# The least for one that shares only its function, and with more than a few others.
_IN_CROWD, _FEW = 0.75, 4
# Unusual lines that the hunk changes count in any file, and whatever their variables are called.
_UNUSUAL = 1.2
# In a file with so few comments, one on the same function is all that there is.
_QUIET = 5
# In a document, the lines beside a changed one are about other things.
_CHANGED = 0.6
_FAINT = 0.2
_SAME_LINES = 0.4
_LINES_ABOVE = 6
_READ = 2_000


class ScoredThread(NamedTuple):
    thread: CodeThread
    opening: Opening
    match: str
    score: float


class _Features(NamedTuple):
    """The regression's inputs. Sets of names are measured by their IDF weights."""

    same_lines: float
    shared_names: float
    share_of_names: float
    names_in_comment: float
    same_function: float
    other_function: float
    same_file_name: float
    substance: float
    wrote_the_lines: float


# Fitted to model-labelled pairs (docs/advice.md), except the last: the labelled hunks come without a checkout.
_WEIGHTS = _Features(1.64, 1.06, 1.63, 0.6, 0.67, -0.55, 0.75, 0.41, 0.5)
_BIAS = -4.49


def score_threads(
    as_of: AsOf,
    idf: NameWeights,
    place: HunkLocation,
    code: IndexedHunk,
    found: list[CodeThread],
    origins: Collection[str],
) -> list[ScoredThread]:
    """Return the threads that are worth showing. `origins` are the discussions that wrote the hunk's old lines."""
    unique = unique_functions(place, found)
    stems = set(map(_stem, place.paths))
    scored = []
    for thread in found:
        ending = lines.ending(thread.tail, _LINES_ABOVE)
        similar = code.similarity(ending[: len(EMPHASIS)]) if any(map(code.may_hold, ending[:1])) else Similarity()
        in_file, is_similar = thread.path in place.paths, similar.evidence > _FAINT
        is_named = threads.short_name(thread.function) in (place.functions if in_file else unique)
        is_beside = (thread.path or "").endswith(lines.DOCUMENTS) and similar.closeness < _CHANGED
        if is_beside or (not in_file and any(map(lines.is_import, ending))):
            continue
        # Classes are renamed, and methods of two classes share names: the lines tell which this is.
        in_function = is_named and (is_similar or place.is_in(thread.function))
        is_origin = thread.discussion in origins
        opening = threads.opening(as_of, thread) if in_function or is_similar or is_origin else None
        if not opening or not (worth := substance(opening.text, opening.point)):
            continue
        names = frozenset().union(*(line.names for line in ending))
        shared = idf.weight(names & code.names)
        spoken_of = lines.named_in(sentences.prose(opening.text[:_READ]))
        features = _Features(
            same_lines=0 if similar.is_renamed else similar.share,
            shared_names=min(shared, 2),
            share_of_names=shared / (idf.weight(names) + 0.3),
            names_in_comment=min(idf.weight(spoken_of & code.names), 1.5),
            same_function=in_function,
            other_function=bool(thread.function and place.functions and not in_function),
            same_file_name=_stem(thread.path) in stems,
            substance=worth,
            wrote_the_lines=is_origin,
        )
        probability = _probability(features)
        if similar.evidence * similar.share * similar.closeness * (1 if in_file else similar.share) >= _UNUSUAL:
            probability = max(probability, FIRST)
        scored.append(ScoredThread(thread, opening, _match(similar, in_file, in_function), probability))
    in_functions = Counter(threads.short_name(each.thread.function) for each in scored)
    likely = [each for each in scored if each.score >= _least(each, in_functions)]
    if likely:
        points = [each for each in likely if each.opening.point != "nit"]
        return points or likely
    nearby = [each for each in scored if each.match == "function" and each.thread.path in place.paths]
    return nearby if len(nearby) == 1 and idf.comments_on(place.paths) <= _QUIET else []


def _least(scored: ScoredThread, in_functions: Counter[str]) -> float:
    """Return the probability that a thread needs. A function with many threads is long, and does many things."""
    is_crowded = scored.match == "function" and in_functions[threads.short_name(scored.thread.function)] > _FEW
    return _IN_CROWD if is_crowded else FIRST


def _probability(features: _Features) -> float:
    return 1 / (1 + math.exp(-_BIAS - math.fsum(w * x for w, x in zip(_WEIGHTS, features, strict=True))))


def _stem(path: str | None) -> str:
    """Return what a file's name shares with its header, and keeps when it moves to another folder."""
    return posixpath.splitext(posixpath.basename(path or ""))[0]


def _match(similar: Similarity, in_file: bool, in_function: bool) -> str:
    if similar.share >= _SAME_LINES:
        return "renamed" if similar.is_renamed else "code" if in_file else "moved"
    return "function" if in_function else "file" if in_file else "moved"

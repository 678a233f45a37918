"""Go through a diff, and choose the few things worth showing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ingest import diffs
from kb.advice import change, threads
from kb.advice.as_of import AsOf
from kb.advice.change import Change
from kb.advice.git import origins
from kb.advice.git.checkout import Checkout
from kb.advice.precedents import conventions
from kb.advice.precedents.candidates import CandidateThreads, HunkLocation
from kb.advice.precedents.idf import NameWeights
from kb.advice.precedents.scoring import FURTHER, ScoredThread, score_threads
from kb.advice.precedents.similarity import IndexedHunk
from kb.advice.precedents.warnings import FailedChanges
from kb.advice.results import FailedChange, HunkAdvice, Precedents, Provenance
from kb.errors import UsageError, check_counts
from kb.search.reader import Reader

_LINES_AT_ONCE = 2_000
_MOST_FUNCTIONS = 20
_FUNCTION_WITHIN = 200
_MOST_WARNINGS = 2
_PER_DISCUSSION = 2
_MOST_ORIGINS = 2


@dataclass
class _Examined:
    hunk: diffs.Hunk
    function: str | None
    scored: list[ScoredThread]
    warnings: list[FailedChange]
    origins: list[Provenance]


def precedents(
    reader: Reader, text: str, limit: int, until: str | None, project: str | None, folder: Path | None
) -> Precedents:
    """Return what history has on each hunk of a change. `folder` is in its checkout, if there is one."""
    check_counts(limit=limit)
    checkout = Checkout(folder) if folder else None
    asked = change.read(reader.db, text, checkout)
    if asked.kind in ("paths", "description"):
        raise UsageError("the input is no diff: give the output of `git diff`, a patch, or a stored discussion's key")
    as_of, allowed = AsOf.of(reader, until, project, asked.key)
    idf = NameWeights(reader, allowed)
    candidates, failed = CandidateThreads(reader.db, idf), FailedChanges(as_of, checkout)
    hunks = asked.hunks
    blamed = origins.of_hunks(checkout, hunks, asked.base, asked.old_blobs) if checkout else {}
    reviews = origins.CommitReviews(as_of, checkout) if checkout else None
    examined: list[_Examined] = []
    for hunk, rows in _stretches(hunks):
        written_in = reviews.provenance(blamed.get(hunk, [])) if reviews else []
        functions = _functions(rows, hunk.path)
        place = HunkLocation(
            frozenset(filter(None, (hunk.path, hunk.old_path))),
            {threads.short_name(function): function for function in functions},
        )
        code = IndexedHunk("\n".join(rows), idf)
        found = candidates.find(place, code)
        versions = {key for each in written_in for key in threads.with_earlier_versions(reader.db, each.discussion)}
        if versions:
            paths = place.paths.union(source.path for source, _ in blamed[hunk])
            found = list(dict.fromkeys([*found, *threads.on_files(reader.db, versions, paths)]))
        scored = score_threads(as_of, idf, place, code, found, versions)
        warnings = failed.like_hunk(place, code, found)
        if not examined or examined[-1].hunk is not hunk:
            examined.append(_Examined(hunk, next(iter(functions), None), [], [], written_in))
        examined[-1].scored += scored
        examined[-1].warnings += warnings
    if examined:
        examined[0].warnings += failed.like_title(asked.title) + failed.like_subject_of(hunks, idf)
    return Precedents(hunks=_advice(as_of, examined, limit), examined=len(examined), notices=_notices(asked))


def _stretches(hunks: Iterable[diffs.Hunk]) -> Iterator[tuple[diffs.Hunk, list[str]]]:
    """Yield each hunk with its rows; a very long one several times, with a stretch of them."""
    for hunk in hunks:
        header, *rows = hunk.text.split("\n")
        for start in range(0, len(rows) or 1, _LINES_AT_ONCE):
            # The function that the header names is only that of the start.
            yield hunk, [header.rpartition("@@")[0] + "@@" if start else header, *rows[start : start + _LINES_AT_ONCE]]


def _functions(rows: list[str], path: str | None) -> list[str]:
    """Return the functions in which each run of changed lines starts and ends."""
    changed = [False, *(row.startswith(("+", "-")) for row in rows), False]
    edges = [index for index in range(len(rows)) if changed[index + 1] and not (changed[index] and changed[index + 2])]
    edges = edges or [len(rows) - 1]
    starts = (
        "\n".join([rows[0], *rows[max(edge - _FUNCTION_WITHIN, 1) : edge + 1]]) for edge in edges[:_MOST_FUNCTIONS]
    )
    return list(dict.fromkeys(filter(None, (diffs.function_at_end(start, path) for start in starts))))


def _advice(as_of: AsOf, examined: list[_Examined], limit: int) -> tuple[HunkAdvice, ...]:
    """Return each thread at the hunk that it fits best, and all else at the first that it fits."""
    chosen = _choose(examined, limit)
    bearing = conventions.of_hunks(as_of, [each.hunk for each in examined])
    warned: set[str] = set()
    credited: set[str] = set()
    advice = []
    for each, scored in zip(examined, chosen, strict=True):
        fresh = {warning.discussion: warning for warning in each.warnings if warning.discussion not in warned}
        warnings = tuple(fresh.values())[:_MOST_WARNINGS]
        warned.update(warning.discussion for warning in warnings)
        written_in = tuple(origin for origin in each.origins if origin.discussion not in credited)[:_MOST_ORIGINS]
        credited.update(origin.discussion for origin in written_in)
        asked_for = bearing.pop(each.hunk, ())
        if scored or warnings or written_in or asked_for:
            advice.append(
                HunkAdvice(
                    path=each.hunk.path,
                    line=each.hunk.new_start,
                    function=each.function,
                    hunk=each.hunk.text,
                    warnings=warnings,
                    origins=written_in,
                    conventions=asked_for,
                    precedents=tuple(threads.describe(as_of, *candidate) for candidate in scored),
                )
            )
    return tuple(advice)


def _choose(examined: list[_Examined], limit: int) -> list[list[ScoredThread]]:
    pairs = [(index, candidate) for index, each in enumerate(examined) for candidate in each.scored]
    pairs.sort(key=lambda pair: (-pair[1].score, pair[0], pair[1].thread.ref))
    chosen: list[list[ScoredThread]] = [[] for _ in examined]
    said: set[str] = set()
    counts: Counter[tuple[int, str]] = Counter()
    for index, candidate in pairs:
        shown, source = chosen[index], (index, candidate.thread.discussion)
        is_full = len(shown) >= limit or counts[source] >= _PER_DISCUSSION
        is_weak = shown and candidate.score < FURTHER
        if not (is_full or is_weak or candidate.opening.text in said):
            shown.append(candidate)
            said.add(candidate.opening.text)
            counts[source] += 1
    return chosen


def _notices(asked: Change) -> tuple[str, ...]:
    if asked.kind == "discussion" and not asked.hunks:
        return (f"No code of {asked.key} is stored: give its diff instead.",)
    if not asked.hunks:
        return ("The diff changes no lines of text: it has only binary files, renames or changes of mode.",)
    return asked.notices

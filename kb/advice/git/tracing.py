"""From a line of a file to the commit that gave it its meaning."""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from ingest import diffs
from kb.advice.git import nesting
from kb.advice.git.checkout import Checkout, CommitMessage, LineAt, split_lines

# As in git, a moved block must have this many letters and digits: `return 0;` is removed and added all the time.
_MOVED_IN_FILE, _MOVED_ACROSS_FILES = 20, 40
_SIMILAR = 0.6
_MOST_COMPARED = 200
_WIDEST = 300
_MOST_SKIPPED = 20
_LAYOUT = re.compile(r"\s++|\\$|,(?=\s*+[)\]}])", re.MULTILINE)
_COMMENT_LEADER = re.compile(r"^[ \t]*+(?://++|\*(?= ))", re.MULTILINE)
_SAYS_FORMATTING = re.compile(
    r"\b(?:(?:re-?)?format(?:ting|ted|ter)?|(?:go|rust)?fmt|black|prettier|isort|yapf|stylua|white ?space|style)\b",
    re.IGNORECASE,
)
_WORD_OR_OPERATOR = re.compile(r"\w++|[-+*/%<>=!&|^~]")


class _Run(NamedTuple):
    """A hunk without context, its lines without white space."""

    hunk: diffs.Hunk
    removed: list[str]
    added: list[str]


def committed_lines(path: str, now: list[str], committed: list[str], lines: range) -> list[int]:
    """Return the numbers at HEAD of those of these lines of the working tree that are neither new nor changed."""
    new, old = (
        ["\t" * depth + "".join(text.split()) for text, depth in zip(texts, nesting.depths(path, texts), strict=True)]
        for texts in (now, committed)
    )
    head = _agreeing(new, old)
    tail = _agreeing(new[head:][::-1], old[head:][::-1])
    blocks = [(0, 0, head), (len(new) - tail, len(old) - tail, tail)]
    if lines[-1] > head and lines[0] <= len(new) - tail:
        matcher = difflib.SequenceMatcher(None, new[head : len(new) - tail], old[head : len(old) - tail])
        blocks += [(head + start, head + old_start, size) for start, old_start, size in matcher.get_matching_blocks()]
    return sorted(
        line - start + old_start
        for start, old_start, size in blocks
        for line in range(max(start + 1, lines[0]), min(start + size, lines[-1]) + 1)
    )


def _agreeing(new: list[str], old: list[str]) -> int:
    pairs = enumerate(zip(new, old, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(new), len(old)))


def trace(checkout: Checkout, latest: LineAt) -> list[LineAt]:
    """Return the commits that only moved or reformatted a blamed line, latest first, and last the one that wrote it."""
    trail = [latest]
    while len(trail) <= _MOST_SKIPPED:
        here = trail[-1]
        earlier = _moved_from(checkout, here)
        is_ignored = here.sha.startswith(checkout.ignored_revisions)
        if not earlier and (is_ignored or _only_formats(checkout, here)):
            earlier = checkout.blame(here.sha, here.path, [here.line], [here.sha])[here.line]
            if not is_ignored and _depth(checkout, earlier) != _depth(checkout, here):
                break
        # Git gives an ignored commit again if the line is new in it.
        if not earlier or earlier.sha == here.sha:
            break
        trail.append(earlier)
    return trail


def earlier_forms(checkout: Checkout, here: LineAt) -> Iterator[LineAt]:
    """Yield the commits that wrote the line as it was before this one, latest first."""
    while run := _run_at(_runs(checkout, here.sha), here):
        text = run.added[here.line - run.hunk.new_start][:_WIDEST]
        olds = enumerate(run.removed[:_MOST_COMPARED])
        ratios = [(difflib.SequenceMatcher(None, old[:_WIDEST], text).ratio(), index) for index, old in olds]
        ratio, index = max(ratios, default=(0, 0))
        if ratio < _SIMILAR and (len(run.removed), len(run.added)) != (1, 1):
            return
        here = trace(checkout, _before(checkout, here.sha, run, index))[-1]
        yield here


def _moved_from(checkout: Checkout, here: LineAt) -> LineAt | None:
    """Return the line's earlier commit if this one removed the same text. `git blame -M` would follow a copy too."""
    runs = _runs(checkout, here.sha)
    if not (run := _run_at(runs, here)):
        return None
    at = here.line - run.hunk.new_start
    sources = []
    for other in runs:
        least = 0 if other is run else _MOVED_IN_FILE if other.hunk.path == here.path else _MOVED_ACROSS_FILES
        for index in [index for index, text in enumerate(other.removed) if text == run.added[at]][:_MOST_COMPARED]:
            above = _agreeing(run.added[:at][::-1], other.removed[:index][::-1])
            below = _agreeing(run.added[at:], other.removed[index:])
            if (size := sum(map(str.isalnum, "".join(run.added[at - above : at + below])))) >= least:
                sources.append(((size, other is run, -abs(index - at)), other, index))
    if not sources:
        return None
    _, source, index = max(sources, key=lambda source: source[0])
    earlier = _before(checkout, here.sha, source, index)
    # A line that stayed in its place, and went into a block or out of one, has another meaning.
    return None if source is run and _depth(checkout, earlier) != _depth(checkout, here) else earlier


def _depth(checkout: Checkout, at: LineAt) -> int:
    if not nesting.matters(at.path):
        return 0
    return nesting.depths(at.path, split_lines(checkout.text(at.path, at.sha) or ""))[at.line - 1]


def _runs(checkout: Checkout, sha: str) -> list[_Run]:
    def side(hunk: diffs.Hunk, sign: str) -> list[str]:
        return ["".join(row[1:].split()) for row in hunk.text.split("\n") if row.startswith(sign)]

    return [_Run(hunk, side(hunk, "-"), side(hunk, "+")) for hunk in diffs.hunks(checkout.diff(sha, context=0))]


def _run_at(runs: list[_Run], here: LineAt) -> _Run | None:
    in_file = (run for run in runs if run.hunk.path == here.path)
    return next((run for run in in_file if 0 <= here.line - run.hunk.new_start < len(run.added)), None)


def _before(checkout: Checkout, sha: str, run: _Run, index: int) -> LineAt:
    """Return the commit that last changed a line that `sha` removed."""
    line = run.hunk.old_start + index
    return checkout.blame(f"{sha}^", run.hunk.old_path or "", [line])[line]


def _only_formats(checkout: Checkout, blamed: LineAt) -> bool:
    """Whether the hunk with the line says what it said before, in another layout."""
    hunks = [hunk for hunk in diffs.hunks(checkout.diff(blamed.sha, blamed.path)) if hunk.new_start <= blamed.line]
    if not hunks:
        return False
    rows = hunks[-1].text.split("\n")[1:]
    before, after = ("\n".join(row[1:] for row in rows if not row.startswith((sign, "\\"))) for sign in "+-")
    return _bare(before) == _bare(after) or _is_restyled(checkout.commit(blamed.sha), before, after)


def _bare(code: str) -> str:
    return _LAYOUT.sub("", code).replace("'", '"')


def _is_restyled(commit: CommitMessage, before: str, after: str) -> bool:
    """Whether a commit says that it reformats, and keeps the words. Added brackets could change the meaning."""
    words = [sorted(_WORD_OR_OPERATOR.findall(_COMMENT_LEADER.sub("", code))) for code in (before, after)]
    return words[0] == words[1] and _SAYS_FORMATTING.search(commit.subject) is not None

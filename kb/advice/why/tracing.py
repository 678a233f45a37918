"""From a line of a file to the commit that gave it its meaning."""

import difflib
import re

from ingest import diffs
from kb.advice.why.git import Blamed, Checkout, Commit

_AROUND = 15
_MOST_SKIPPED = 20
_LAYOUT = re.compile(r"\s++|\\$|,(?=\s*+[)\]}])", re.MULTILINE)
_COMMENT_LEADER = re.compile(r"^[ \t]*+(?://++|\*(?= ))", re.MULTILINE)
_SAYS_FORMATTING = re.compile(
    r"\b(?:(?:re-?)?format(?:ting|ted|ter)?|(?:go|rust)?fmt|black|prettier|isort|yapf|stylua|white ?space|style)\b",
    re.IGNORECASE,
)
_WORD_OR_OPERATOR = re.compile(r"\w++|[-+*/%<>=!&|^~]")


def committed_line(now: list[str], committed: list[str], line: int) -> int | None:
    """The number at HEAD of a line in the working tree; None if it is new or changed."""
    new, old = (["".join(text.split()) for text in lines] for lines in (now, committed))
    same = _agreeing(new, old)
    if line <= same:
        return line
    if len(new) - line < _agreeing(new[same:][::-1], old[same:][::-1]):
        return line + len(old) - len(new)
    for start, old_start, size in difflib.SequenceMatcher(None, new[same:], old[same:]).get_matching_blocks():
        if start < line - same <= start + size:
            return line - start + old_start
    return None


def _agreeing(new: list[str], old: list[str]) -> int:
    pairs = enumerate(zip(new, old, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(new), len(old)))


def trace(checkout: Checkout, path: str, line: int, length: int) -> list[Blamed]:
    """Commits that only moved or reformatted the line, latest first, and last the one that wrote it."""
    span = range(max(line - _AROUND, 1), min(line + _AROUND, length) + 1)
    ignored = tuple(checkout.ignored_revisions())
    # Following moves and white space passes over commits in silence, so the latest is asked for by itself.
    latest = checkout.blame(path, line, range(line, line + 1), [])
    trail: dict[str, Blamed] = {}
    while len(trail) <= _MOST_SKIPPED:
        found = checkout.blame(path, line, span, ["-w", "-M", "-C", *(f"--ignore-rev={sha}" for sha in trail)])
        # Git gives an ignored commit again if the line is new in it.
        is_known = trail.pop(found.sha, None)
        trail[found.sha] = found
        if is_known or not (found.sha.startswith(ignored) or _only_formats(checkout, found)):
            break
    return [*([] if latest.sha in trail else [latest]), *trail.values()]


def _only_formats(checkout: Checkout, blamed: Blamed) -> bool:
    """Whether the hunk with the line says what it said before, in another layout."""
    hunks = [hunk for hunk in diffs.hunks(checkout.diff(blamed.sha, blamed.path)) if hunk.new_start <= blamed.line]
    if not hunks:
        return False
    rows = hunks[-1].text.split("\n")[1:]
    before, after = ("\n".join(row[1:] for row in rows if not row.startswith((sign, "\\"))) for sign in "+-")
    return _bare(before) == _bare(after) or _is_restyled(checkout.commit(blamed.sha), before, after)


def _bare(code: str) -> str:
    return _LAYOUT.sub("", code).replace("'", '"')


def _is_restyled(commit: Commit, before: str, after: str) -> bool:
    """Formatters also add brackets, sort imports and refill comments. As that can change meaning, they must say so."""
    words = [sorted(_WORD_OR_OPERATOR.findall(_COMMENT_LEADER.sub("", code))) for code in (before, after)]
    return words[0] == words[1] and _SAYS_FORMATTING.search(commit.subject) is not None

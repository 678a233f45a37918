"""The conventions that bear on a hunk: those asked for on lines like the ones that it adds."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from ingest.diffs import Hunk
from kb.advice.as_of import AsOf
from kb.advice.conventions import finding, requests
from kb.advice.conventions.requests import Request
from kb.advice.results import Convention

_TOKEN = re.compile(r"[a-z_]\w++|[=!]=|\+\+|%")
_COMMENT = ("/*", "//", "* ", "# ")
_MOST_LINES = 2_000
# A trigger is one or two tokens. So many of a convention's proposals had it in the line that was commented on,
_FEWEST_PROPOSALS = 3
_COVERAGE = 0.3
# and so many of all requests on lines with it were for this convention.
_PRECISION = 0.3
_COMMONEST = 4
_PER_HUNK = 2


def of_hunks(as_of: AsOf, hunks: Iterable[Hunk]) -> dict[Hunk, tuple[Convention, ...]]:
    """Return each convention at the first hunk on which it bears."""
    added = {hunk: lines for hunk in hunks if (lines := _added(hunk))}
    asked = requests.load(as_of.db) if added else []
    asked = [each for each in asked if as_of.holds(each.discussion, each.project, each.created_at)]
    types = {_file_type(hunk.path) for hunk in added}
    commented = {each: _tokens(each.code) for each in asked if each.code and _file_type(each.path) in types}
    having = defaultdict(set)
    for each, tokens in commented.items():
        for token in tokens:
            having[token].add(each)
    found: dict[Hunk, tuple[Convention, ...]] = defaultdict(tuple)
    for group in sorted(finding.recurring(asked), key=finding.weight, reverse=True):
        on_lines = {each: commented[each] for each in group if each in commented}
        triggers = _triggers(on_lines, having)
        own_types = {_file_type(each.path) for each in on_lines}
        for hunk, lines in added.items():
            is_triggered = _file_type(hunk.path) in own_types and any(
                trigger <= line and not _follows(group[0], line) for trigger in triggers for line in lines
            )
            if is_triggered and len(found[hunk]) < _PER_HUNK:
                if convention := finding.describe(as_of.db, group, until=as_of.until):
                    found[hunk] += (convention,)
                break
    return found


def _added(hunk: Hunk) -> list[frozenset[str]]:
    """Return the tokens of each line of code that a hunk adds."""
    rows = (row[1:].strip() for row in hunk.text.split("\n", _MOST_LINES)[:_MOST_LINES] if row.startswith("+"))
    return [tokens for row in rows if not row.startswith(_COMMENT) and (tokens := _tokens(row))]


def _tokens(code: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(code[:300].lower()))


def _file_type(path: str | None) -> str:
    return posixpath.splitext(path or "")[1]


def _triggers(on_lines: dict[Request, frozenset[str]], having: dict[str, set[Request]]) -> list[frozenset[str]]:
    """Return the sets of tokens that tell a line on which this request is likely to be made."""
    fewest = max(_FEWEST_PROPOSALS, _COVERAGE * finding.proposals(on_lines))
    counts = Counter(token for tokens in on_lines.values() for token in sorted(tokens))
    common = [token for token, count in counts.most_common(_COMMONEST) if count >= fewest]
    triggers = []
    for tokens in (*combinations(common, 1), *combinations(common, 2)):
        everywhere = set.intersection(*(having[token] for token in tokens))
        here = everywhere.intersection(on_lines)
        if finding.proposals(here) >= fewest and len(here) >= _PRECISION * len(everywhere):
            triggers.append(frozenset(tokens))
    return triggers


def _follows(request: Request, line: frozenset[str]) -> bool:
    """Whether a line already has what is asked for, or lacks what is objected to."""
    return (_tokens(request.subject) <= line) == (request.action != "remove")

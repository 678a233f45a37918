"""The conventions that bear on a hunk: those that were asked for on lines like the ones that it adds."""

import posixpath
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from ingest.diffs import Hunk
from kb.advice.as_of import AsOf
from kb.advice.conventions import grouping, requests
from kb.advice.precedents import lines
from kb.advice.results import Convention

_Tokens = frozenset[str]

_TOKEN = re.compile(r"[a-z_]\w++|[=!]=|\+\+|%")
_MOST_LINES = 2_000
_WIDEST = 300
# A trigger is one or two tokens. So many of the lines that drew a request had it,
_FEWEST = 3
_COVERAGE = 0.3
# and so many of all requests on lines with it were this one.
_PRECISION = 0.45
_COMMONEST = 4
_PER_HUNK = 2
_COMMENTED = """
    SELECT action, subject, code FROM requests WHERE code IS NOT NULL AND substr(path, -length(?1)) = ?1
    GROUP BY discussion, action, subject
"""


def of_hunks(as_of: AsOf, hunks: Iterable[Hunk]) -> dict[Hunk, tuple[Convention, ...]]:
    """Return each convention at the first hunk on which it bears."""
    added = {hunk: _added(hunk) for hunk in hunks if _file_type(hunk) not in ("", *lines.DOCUMENTS)}
    triggered: dict[tuple[str, str], tuple[Hunk, _Tokens]] = {}
    for file_type in dict.fromkeys(map(_file_type, added)):
        of_type = [(hunk, line) for hunk in added if _file_type(hunk) == file_type for line in added[hunk]]
        for action, subject, trigger in _triggers(as_of.db, file_type) if of_type else ():
            wanted = _tokens(subject)
            for hunk, line in of_type:
                # The line lacks what is asked for, or has what is objected to.
                if trigger <= line and (wanted <= line) == (action == "remove"):
                    triggered.setdefault((action, subject), (hunk, trigger))
    asked = requests.about(as_of.db, [subject for _, subject in triggered]) if triggered else []
    usable = (each for each in asked if as_of.holds(each.discussion, each.project, each.created_at))
    found: dict[Hunk, tuple[Convention, ...]] = defaultdict(tuple)
    for group in sorted(grouping.recurring(usable), key=grouping.weight, reverse=True):
        if (group[0].action, group[0].subject) in triggered:
            hunk, trigger = triggered[group[0].action, group[0].subject]
            on_like_lines = grouping.proposals(each for each in group if trigger <= _tokens(each.code or ""))
            convention = grouping.describe(as_of.db, group, until=as_of.until) if on_like_lines >= _FEWEST else None
            if convention and len(found[hunk]) < _PER_HUNK:
                found[hunk] += (convention,)
    return found


def _triggers(db: sqlite3.Connection, file_type: str) -> Iterator[tuple[str, str, _Tokens]]:
    """Yield each action and subject with the tokens that tell a line on which it is likely to be asked."""
    commented = defaultdict(list)
    having = defaultdict(set)
    for number, (action, subject, code) in enumerate(db.execute(_COMMENTED, [file_type])):
        commented[action, subject].append(tokens := _tokens(code))
        for token in tokens:
            having[token].add(number)
    for (action, subject), own in commented.items():
        if len(own) < _FEWEST:
            continue
        fewest = max(_FEWEST, _COVERAGE * len(own))
        counts = Counter(token for tokens in own for token in sorted(tokens))
        common = [token for token, count in counts.most_common(_COMMONEST) if count >= fewest]
        for trigger in map(frozenset, (*combinations(common, 1), *combinations(common, 2))):
            everywhere = set.intersection(*(having[token] for token in trigger))
            if sum(trigger <= tokens for tokens in own) >= max(fewest, _PRECISION * len(everywhere)):
                yield action, subject, trigger


def _added(hunk: Hunk) -> list[_Tokens]:
    """Return the tokens of each line of code that a hunk adds."""
    rows = (row[1:].strip() for row in hunk.text.split("\n", _MOST_LINES)[:_MOST_LINES] if row.startswith("+"))
    return [_tokens(row) for row in rows if not row.startswith(lines.COMMENT)]


def _tokens(code: str) -> _Tokens:
    return frozenset(_TOKEN.findall(code[:_WIDEST].lower()))


def _file_type(hunk: Hunk) -> str:
    return posixpath.splitext(hunk.path or "")[1]

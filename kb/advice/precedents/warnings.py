"""Like changes that were reverted or rejected."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial

from kb.advice import change
from kb.advice.as_of import AsOf
from kb.advice.precedents import lines
from kb.advice.precedents.candidates import Place
from kb.advice.precedents.lines import Line
from kb.advice.precedents.similarity import Code
from kb.advice.results import Setback
from kb.advice.threads import CodeThread
from kb.search import words

_ENDINGS = ("reverted", "rejected")
# Two changes are alike if this much of one is in the other, and what they share is this unusual.
_SHARE = 0.5
_EVIDENCE = 0.8
_MOST_LINES = 200
_TITLE_SHARE = 0.6
_TITLE_WORDS = 4


class Setbacks:
    """One for a whole diff."""

    def __init__(self, as_of: AsOf) -> None:
        self._as_of = as_of
        self._changes: dict[str, list[tuple[str | None, dict[str, list[Line]]]]] = {}

    def like_hunk(self, place: Place, code: Code, found: Iterable[CodeThread]) -> list[Setback]:
        """Those that added or removed the same lines, in this file or where `found` leads."""
        keys = {thread.discussion for thread in found}.union(*(self._by_path[path] for path in place.paths))
        alike = (key for key in sorted(keys & self._titles.keys()) if self._made_same_change(key, place, code))
        return self._described(alike)

    def like_title(self, title: str) -> list[Setback]:
        """Those that set out to do the same. Of many, neither a diff nor a commented hunk is stored."""
        mine = _terms(title)
        if len(mine) < _TITLE_WORDS:
            return []
        theirs = {key: _terms(other) for key, (other, _) in self._titles.items()}
        return self._described(
            key for key, its in theirs.items() if len(mine & its) >= max(_TITLE_SHARE * len(mine | its), _TITLE_WORDS)
        )

    @cached_property
    def _titles(self) -> dict[str, tuple[str, str | None]]:
        sql = "SELECT key, title, url, project, created_at FROM discussions WHERE decision IN (?, ?) ORDER BY key"
        rows = self._as_of.db.execute(sql, _ENDINGS)
        return {key: (title or "", url) for key, title, url, *where in rows if self._as_of.holds(key, *where)}

    @cached_property
    def _by_path(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        sql = "SELECT path, key FROM discussions JOIN discussion_files ON discussion = key WHERE decision IN (?, ?)"
        for path, key in self._as_of.db.execute(sql, _ENDINGS):
            found[path].add(key)
        return found

    def _made_same_change(self, key: str, place: Place, code: Code) -> bool:
        if key not in self._changes:
            hunks = change.stored_hunks(self._as_of.db, key)[0]
            self._changes[key] = [(hunk.path, lines.changes(lines.of_hunk(hunk.text))) for hunk in hunks]
        return any(_is_alike(code, theirs, path in place.paths) for path, theirs in self._changes[key])

    def _described(self, keys: Iterable[str]) -> list[Setback]:
        found = [
            Setback(
                discussion=key,
                title=self._titles[key][0] or None,
                url=self._titles[key][1],
                decision=ruling.decision,
                decided_at=ruling.decided_at,
                reason=ruling.evidence,
            )
            for key in keys
            if (ruling := self._as_of.ruling(key))
        ]
        return sorted(found, key=lambda each: (each.decision == "reverted", each.decided_at or ""), reverse=True)


def _is_alike(code: Code, theirs: dict[str, list[Line]], in_file: bool) -> bool:
    """Added lines decide. Removed ones do only where neither change adds any: to replace a line is not to drop it."""
    sign = "+" if theirs["+"] or code.changed["+"] else "-"
    mine = code.changed[sign][:_MOST_LINES]
    likely = [line for line in theirs[sign] if code.may_hold(line)][:_MOST_LINES]
    if not mine or not likely or len(likely) < _SHARE * min(len(mine), len(theirs[sign])):
        return False
    pairs = [(line, max(likely, key=partial(code.shared, line))) for line in mine]
    shared = sum(code.shared(*pair) for pair in pairs)
    if shared < _EVIDENCE * (1 if in_file else 2):
        return False
    return shared >= _SHARE * sum(code.ceiling(*pair) for pair in pairs)


def _terms(title: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in words.telling(title[:500]))

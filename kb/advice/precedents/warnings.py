"""Like changes that were reverted or rejected."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from ingest import diffs
from kb.advice import change
from kb.advice.as_of import AsOf
from kb.advice.git.checkout import Checkout
from kb.advice.precedents import lines
from kb.advice.precedents.candidates import HunkLocation
from kb.advice.precedents.idf import NameWeights
from kb.advice.precedents.lines import CodeLine
from kb.advice.precedents.similarity import IndexedHunk
from kb.advice.results import FailedChange
from kb.advice.threads import CodeThread
from kb.search import words
from kb.search.identifiers import expanded
from kb.text.terms import COMMON_WORDS, singular

_ENDINGS = ("reverted", "rejected")
# Two changes are alike if this much of one is in the other, and what they share is this unusual.
_SHARE = 0.5
_EVIDENCE = 0.8
_MOST_LINES = 200
_TITLE_SHARE = 0.6
_TITLE_WORDS = 4
_MOST_REVERTS = 50
_DESCRIPTION = 2_000
_DISTINCTIVE = 0.3
_LEAD = re.compile(r"(?:\[[^\]]*+\] ?|[\w/, -]++: )*+")
_VERBS = {"-": ("remove", "drop", "delete"), "+": ("add", "introduce", "implement")}


class FailedChanges:
    """Finds the reverted or rejected changes that are like one diff. A checkout has the code of the reverted."""

    def __init__(self, as_of: AsOf, checkout: Checkout | None) -> None:
        self._checkout = checkout
        self._as_of = as_of
        self._changes: dict[str, list[tuple[str | None, dict[str, list[CodeLine]]]]] = {}

    def like_hunk(self, place: HunkLocation, code: IndexedHunk, found: Iterable[CodeThread]) -> list[FailedChange]:
        """Return those that added or removed the same lines, in this file or where `found` leads."""
        keys = {thread.discussion for thread in found}.union(*(self._by_path[path] for path in place.paths))
        keys.update(key for key, hunks in self._in_git.items() if any(hunk.path in place.paths for hunk in hunks))
        alike = (key for key in sorted(keys & self._titles.keys()) if self._made_same_change(key, place, code))
        return self._described(alike)

    def like_title(self, title: str) -> list[FailedChange]:
        """Return those with nearly this title. Of many, neither a diff nor a commented hunk is stored."""
        mine = _terms(title[:500])
        if len(mine) < _TITLE_WORDS:
            return []
        theirs = {key: _terms(other[:500]) for key, (other, _) in self._titles.items()}
        return self._described(
            key for key, its in theirs.items() if len(mine & its) >= max(_TITLE_SHARE * len(mine | its), _TITLE_WORDS)
        )

    def like_subject_of(self, hunks: Sequence[diffs.Hunk], idf: NameWeights) -> list[FailedChange]:
        """Return those that set out to add or remove what the diff does, by their titles and descriptions."""
        rows = [row for hunk in hunks for row in hunk.text.split("\n", _MOST_LINES)[1:_MOST_LINES]]
        added, removed = ([row[1:_DESCRIPTION] for row in rows if row.startswith(sign)] for sign in "+-")
        sign, more, fewer = ("+", added, removed) if len(added) > len(removed) else ("-", removed, added)
        if len(more) < 2 * len(fewer):
            return []
        code = "\n".join(more)
        terms, names = _terms(expanded(code).replace("_", " ")), lines.named_in(code)
        keys = []
        for key, (title, _) in self._titles.items():
            verb, _, subject = _LEAD.sub("", title[:500].lower(), 1).partition(" ")
            its = _terms(subject.replace("_", " ")) - COMMON_WORDS if verb in _VERBS[sign] else frozenset()
            if len(its & terms) >= max(2, 0.75 * len(its)) and not self._hunks(key):
                # A description may give a family of names by their common start.
                spoken_of = [each for each in lines.named_in(self._description(key)) if any(w in each for w in its)]
                shared = {name for name in names if name.startswith(tuple(spoken_of))}
                if len(shared) > 1 and idf.weight(shared) >= _DISTINCTIVE * len(shared):
                    keys.append(key)
        return self._described(keys)

    def _description(self, key: str) -> str:
        sql = "SELECT substr(text, 1, ?) FROM messages WHERE discussion = ? AND position = 0"
        return "".join(text for (text,) in self._as_of.db.execute(sql, [_DESCRIPTION, key]))

    def _hunks(self, key: str) -> list[diffs.Hunk]:
        return self._in_git.get(key) or change.stored_hunks(self._as_of.db, key)[0]

    @cached_property
    def _in_git(self) -> dict[str, list[diffs.Hunk]]:
        """The hunks of the latest reverted changes whose patches are not stored."""
        if not self._checkout:
            return {}
        sql = """SELECT key, coalesce(merge_commit, '') || ' ' || coalesce(group_concat(sha, ' '), '')
                 FROM discussions LEFT JOIN commits ON discussion = key WHERE decision = 'reverted'
                 GROUP BY key HAVING count(diff) = 0 ORDER BY created_at DESC, key"""
        reverted = [(key, shas.split()) for key, shas in self._as_of.db.execute(sql) if key in self._titles]
        return {key: diffs.hunks(self._checkout.diff_of_any(shas)) for key, shas in reverted[:_MOST_REVERTS]}

    @cached_property
    def _titles(self) -> dict[str, tuple[str, str | None]]:
        sql = """SELECT key, title, url, project, created_at FROM discussions
                 WHERE decision IN (?, ?) AND kind != 'issue' ORDER BY key"""
        rows = self._as_of.db.execute(sql, _ENDINGS)
        return {key: (title or "", url) for key, title, url, *where in rows if self._as_of.holds(key, *where)}

    @cached_property
    def _by_path(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        sql = "SELECT path, key FROM discussions JOIN discussion_files ON discussion = key WHERE decision IN (?, ?)"
        for path, key in self._as_of.db.execute(sql, _ENDINGS):
            found[path].add(key)
        return found

    def _made_same_change(self, key: str, place: HunkLocation, code: IndexedHunk) -> bool:
        if key not in self._changes:
            hunks = self._hunks(key)
            self._changes[key] = [(hunk.path, lines.changes(lines.of_hunk(hunk.text))) for hunk in hunks]
        return any(_is_alike(code, theirs, path in place.paths) for path, theirs in self._changes[key])

    def _described(self, keys: Iterable[str]) -> list[FailedChange]:
        found = [
            FailedChange(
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


def _is_alike(code: IndexedHunk, theirs: dict[str, list[CodeLine]], in_file: bool) -> bool:
    """Whether two hunks add the same lines, or add none and remove the same: to replace a line is not to drop it."""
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


def _terms(text: str) -> frozenset[str]:
    return frozenset(singular(word.lower()) for word in words.content_words(text))

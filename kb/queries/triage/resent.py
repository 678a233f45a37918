"""Whether a mailed proposal lives on in a later posting that is not linked to it as its next version.

A link marks the earlier posting `superseded` for everyone, and so must be sure. To leave it off a list of what waits,
likely is enough: it was sent again under another title, in part, or by someone who took it over.
"""

import re
import sqlite3
from functools import cache
from itertools import permutations
from typing import NamedTuple

from kb.derive.topics import tags
from kb.text import terms, tokens

_DAYS = 120
_ADDED_LINE = re.compile(r"^\+(?!\+\+ )\s*(.*\w.*?)\s*$", re.M)
# In a subject's tags, as in "[PATCH 19.07]", or its prefix.
_RELEASE = re.compile(r"(?<![\w.-])\d+\.\d+(?=[^\[\]]*\]|:)")
_OF_ANY_TITLE = tokens.vocabulary("add support fix fixes update use remove improvements cleanups")
_WORD = re.compile(r"[^\W_]+(?:\.\d+)*")


class _MailedProposal(NamedTuple):
    key: str
    project: str | None
    author: str | None
    day: float
    areas: frozenset[str]
    words: frozenset[str]
    releases: frozenset[str]


class MailedProposals:
    """The mailed proposals of a file, read when first asked for."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._all, self._lines, self._files = cache(self._read), cache(self._read_lines), cache(self._read_files)

    def was_sent_again(self, key: str) -> bool:
        """Whether a later posting with a like title makes the same change."""
        old = self._all().get(key)
        return old is not None and any(
            self._takes_up(new, old)
            for new in self._all().values()
            if 0 < new.day - old.day <= _DAYS and new.project == old.project and not old.words.isdisjoint(new.words)
        )

    def _takes_up(self, new: _MailedProposal, old: _MailedProposal) -> bool:
        common = len(old.words & new.words)
        shared = common / min(len(old.words), len(new.words))
        is_own = old.author == new.author
        if old.releases != new.releases or shared < (0.25 if is_own else 0.5):
            return False
        had, has = self._files(old.key), self._files(new.key)
        if old.areas and new.areas and old.areas.isdisjoint(new.areas) and not (had and had <= has):
            return False
        if not had or not has:
            # An RFC, or a patch that a mailer broke, is known only by its title.
            return common > 1 and (shared >= 0.6 if is_own else old.words == new.words)
        if had.isdisjoint(has):
            return False
        if old.words == new.words:
            return True
        lines = self._lines(old.key)
        kept = len(lines & self._lines(new.key))
        # Patches for two devices or versions share most of their lines, and differ by a number in the title.
        is_sibling = all(any(map(_has_digit, one - other)) for one, other in permutations((old.words, new.words)))
        needed = 0.9 if is_sibling else 0.5 if shared >= 0.75 and common > 1 else 0.6
        return kept > 1 and kept >= needed * len(lines)

    def _read(self) -> dict[str, _MailedProposal]:
        rows = self._db.execute(
            """SELECT key, project, author, julianday(created_at), title,
                      (SELECT subject FROM messages WHERE discussion = key AND position = 0)
               FROM discussions WHERE kind IN ('patch', 'rfc') AND created_at NOT NULL AND title NOT NULL"""
        )
        return {
            key: _MailedProposal(
                key, project, author, day, *_read_title(title), frozenset(_RELEASE.findall(subject or ""))
            )
            for key, project, author, day, title, subject in rows
        }

    def _read_files(self, key: str) -> frozenset[str]:
        rows = self._db.execute("SELECT path FROM discussion_files WHERE discussion = ?", [key])
        return frozenset(path for (path,) in rows)

    def _read_lines(self, key: str) -> frozenset[str]:
        diffs = self._db.execute("SELECT diff FROM commits WHERE discussion = ? AND diff NOT NULL", [key])
        return frozenset(line for (diff,) in diffs for line in _ADDED_LINE.findall(diff))


def _read_title(title: str) -> tuple[frozenset[str], frozenset[str]]:
    """Its prefixes, and the words after them that say what it is about."""
    areas, rest = tags.of_title(title.lower())
    found = set(_WORD.findall(rest)) - terms.COMMON_WORDS - _OF_ANY_TITLE
    return frozenset(areas), frozenset(map(terms.singular, found))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))

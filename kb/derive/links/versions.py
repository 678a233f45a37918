"""Which earlier posting a mailed patch or series replaces."""

import json
import re
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from kb.derive.links import fingerprints
from kb.model import LANDED

_RESEND = re.compile(r"\[[^\[\]]{0,80}\b(?:resend|resent|repost)\b", re.I)
_PULL = re.compile(r"\[(?:git )?pull\b", re.I)
_STABLE_TREE = re.compile(r"\[[^\[\]]{0,80}(?:\b(?:autosel|stable)\b|\b\d\.\d+\.y\b)", re.I)
_DAYS_BETWEEN_UNNUMBERED = 120

# How a candidate was found: its author sent it lately; it shares a subject; this one cites or answers it.
NEARBY, ALIKE, CITED = range(3)


class Posting(NamedTuple):
    """A mailed discussion, as far as it tells one version from another."""

    key: str
    author: str | None
    created_at: str | None
    day: float | None
    version: int
    kind: str
    title: str
    decision: str
    subject: str


class Contents(NamedTuple):
    """The fingerprints of a posting's patches, and the files that they change."""

    patches: frozenset[str]
    files: frozenset[str]


def earlier(db: sqlite3.Connection, key: str, candidates: Mapping[str, int]) -> list[str]:
    """The posting that this one replaces, among candidates that are each `NEARBY`, `ALIKE` or `CITED`."""
    new = next(iter(_load(db, [key])), None)
    if new is None or _STABLE_TREE.search(new.subject):
        return []
    possible = [
        old
        for old in _load(db, list(candidates))
        if _may_precede(old, new) and (candidates[old.key] != NEARBY or _is_one_before(old, new))
    ]
    contents = _contents(db, key)
    fitting = []
    for old in possible:
        if likeness := _likeness(old, new, _contents(db, old.key), contents, candidates[old.key] == CITED):
            fitting.append((likeness, old.created_at or "", old.version, old.key))
    return [max(fitting)[-1]] if fitting else []


def _load(db: sqlite3.Connection, keys: list[str]) -> list[Posting]:
    rows = db.execute(
        """SELECT d.key, d.author, d.created_at, julianday(d.created_at), coalesce(d.version, 1), d.kind,
                  coalesce(d.title, ''), f.decision,
                  (SELECT subject FROM messages WHERE discussion = d.key ORDER BY position LIMIT 1)
           FROM json_each(?) j CROSS JOIN discussions d ON d.key = j.value
           CROSS JOIN findings f ON f.discussion = d.key
           WHERE d.kind IN ('patch', 'rfc')""",
        [json.dumps(keys)],
    )
    return [Posting._make((*row[:-1], row[-1] or "")) for row in rows]


def _contents(db: sqlite3.Connection, key: str) -> Contents:
    subjects = db.execute("SELECT subject FROM commits WHERE discussion = ? AND subject NOT NULL", [key])
    patches = frozenset(fingerprints.of_subject(subject) for (subject,) in subjects)
    paths = db.execute("SELECT path FROM discussion_files WHERE discussion = ?", [key])
    return Contents(patches, frozenset(path for (path,) in paths))


def _may_precede(old: Posting, new: Posting) -> bool:
    if old.day is None or new.day is None:
        return old.version < new.version
    if (old.day, old.version, old.key) >= (new.day, new.version, new.key) or _STABLE_TREE.search(old.subject):
        return False
    if old.version < new.version:
        return True
    # With no higher number, it is a new change under an old name if the old one has landed.
    if old.decision in LANDED or old.author != new.author or _PULL.search(new.subject):
        return False
    if old.version > new.version and old.kind != "rfc" and new.version > 1:
        return False
    patient = old.kind == "rfc" or _RESEND.search(new.subject)
    return bool(patient) or new.day - old.day <= _DAYS_BETWEEN_UNNUMBERED


def _is_one_before(old: Posting, new: Posting) -> bool:
    return old.version + 1 == new.version and old.decision not in LANDED


def _likeness(old: Posting, new: Posting, had: Contents, has: Contents, cited: bool) -> int:
    """2 if they are plainly the same work, 1 if probably, else 0."""
    old_words, new_words = fingerprints.words(old.title), fingerprints.words(new.title)
    shared = len(had.patches & has.patches)
    numbered = old.version < new.version
    if shared and 2 * shared + numbered > len(had.patches):
        return 2
    if old.author != new.author:
        return 2 if old_words == new_words and (cited or None in (old.author, new.author)) else 0
    # "Misc fixes" is the title of many a series.
    if old_words == new_words and (numbered or shared or not had.patches or not has.patches):
        return 2
    if not numbered:
        return 0
    titles, files = _overlap(frozenset(old_words), frozenset(new_words)), _overlap(had.files, has.files)
    if cited:
        return 2 if shared or titles >= 0.25 or files >= 0.5 else 0
    probable = shared or titles >= 0.6 or (titles >= 0.3 and files >= 0.5)
    return 1 if probable and _is_one_before(old, new) else 0


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(len(one | other), 1)

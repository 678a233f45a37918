"""Which earlier posting a mailed patch or series replaces."""

import json
import re
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from kb.derive.findings import LANDED
from kb.derive.links import handles

_RESEND = re.compile(r"\[[^\[\]]{0,80}\b(?:resend|resent|repost)\b", re.I)
_PULL = re.compile(r"\[(?:git )?pull\b", re.I)
_STABLE_TREE = re.compile(r"\[[^\[\]]{0,80}(?:\b(?:autosel|stable)\b|\b\d\.\d+\.y\b)", re.I)
_DAYS_BETWEEN_UNNUMBERED = 120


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
    patches: frozenset[str]
    files: frozenset[str]


def earlier(db: sqlite3.Connection, key: str, candidates: Mapping[str, bool]) -> str | None:
    """The posting that this one replaces. `candidates` tells of each whether this one cites or answers it."""
    postings = _load(db, [key, *candidates])
    new = postings.pop(key, None)
    if new is None or _STABLE_TREE.search(new.subject):
        return None
    fitting = [
        (likeness, old)
        for old in postings.values()
        if _may_precede(old, new) and (likeness := _likeness(old, new, candidates[old.key]))
    ]
    best = max(
        fitting,
        key=lambda pair: (pair[0], pair[1].created_at or "", pair[1].version, pair[1].key),
        default=None,
    )
    return best[1].key if best else None


def _load(db: sqlite3.Connection, keys: list[str]) -> dict[str, Posting]:
    rows = db.execute(
        """SELECT d.key, d.author, d.created_at, julianday(d.created_at), coalesce(d.version, 1), d.kind,
                  coalesce(d.title, ''), f.decision,
                  coalesce((SELECT subject FROM messages WHERE discussion = d.key ORDER BY position LIMIT 1), ''),
                  (SELECT json_group_array(subject) FROM commits WHERE discussion = d.key AND subject IS NOT NULL),
                  (SELECT json_group_array(path) FROM discussion_files WHERE discussion = d.key)
           FROM json_each(?) j CROSS JOIN discussions d ON d.key = j.value JOIN findings f ON f.discussion = d.key
           WHERE d.kind IN ('patch', 'rfc')""",
        [json.dumps(keys)],
    )
    return {
        row[0]: Posting._make(
            (
                *row[:-2],
                frozenset(map(handles.of_subject, json.loads(row[-2]))),
                frozenset(json.loads(row[-1])),
            )
        )
        for row in rows
    }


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


def _likeness(old: Posting, new: Posting, cited: bool) -> int:
    """2 if they are plainly the same work, 1 if probably, else 0."""
    same_title = handles.words(old.title) == handles.words(new.title)
    shared = len(old.patches & new.patches)
    numbered = old.version < new.version
    if shared and 2 * shared >= len(old.patches):
        return 2
    if old.author != new.author:
        return 2 if same_title and cited else 0
    # "Misc fixes" is the title of many a series.
    if same_title and (numbered or shared or not old.patches or not new.patches):
        return 2
    if not numbered:
        return 0
    if old.decision in LANDED and not cited:
        return 0
    titles = _overlap(frozenset(handles.words(old.title)), frozenset(handles.words(new.title)))
    files = _overlap(old.files, new.files)
    if cited:
        return 2 if shared or titles >= 0.25 or files >= 0.5 else 0
    if old.version + 1 != new.version:
        return 0
    return 1 if shared or titles >= 0.6 or (titles >= 0.35 and files >= 0.5) else 0


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(len(one | other), 1)

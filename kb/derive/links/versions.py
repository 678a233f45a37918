"""Which earlier postings a mailed patch or series replaces."""

import json
import re
import sqlite3
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ingest.mail import subjects
from kb.derive import fingerprints
from kb.model import LANDED

_PULL = re.compile(r"\[(?:git )?pull\b", re.I)
# What is left of "[RFC PATCH net-next v2 1/3]" without these names the repository or the branch.
_NO_TREE = re.compile(r"(?:rf[ct]|patch(?:es|set)?|resend|resent|repost|wip|draft|of)?(?:[v_-]*\d+)?|\d+/\d+|v\d\.\d")
_RELEASE = re.compile(r"(?:[a-z]+-)?v?\d+\.\d+(?:\.[yx\d]+)?")
_STABLE_TREE = re.compile(r"autosel|stable.*|backport|.*\d\.[yx]")
_BACKPORT = re.compile(r"^\W*(?:commit \w{7,40} upstream|upstream commit \w{7,40}|cherry picked from)", re.I | re.M)
_CHANGED_LINE = re.compile(r"^[-+](?![-+]{2} ).*\w.*", re.M)
_DAYS_BETWEEN_UNNUMBERED = 120

# How a candidate was found: its author sent it lately; it shares a subject; this one cites or answers it.
NEARBY, ALIKE, CITED = range(3)


class Posting(NamedTuple):
    """A mailed discussion, as far as it tells one version from another. `subject` is that of its first mail."""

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
    """The fingerprints of a posting's patches, the files that they change, and whether they are backports."""

    patches: frozenset[str]
    files: frozenset[str]
    is_backport: bool


def earlier(db: sqlite3.Connection, key: str, candidates: Mapping[str, int]) -> list[str]:
    """The postings that this one replaces, among candidates that are each `NEARBY`, `ALIKE` or `CITED`."""
    new = next(iter(_load(db, [key])), None)
    if new is None:
        return []
    possible = [
        old
        for old in _load(db, list(candidates))
        if _may_precede(old, new) and (candidates[old.key] != NEARBY or _is_one_before(old, new))
    ]
    if not possible:
        return []
    has = _contents(db, new)
    fitting = []
    for old in possible:
        had = _contents(db, old)
        if _is_for_same_tree(old, new, had, has) and (
            fit := _fit(db, old, new, had, has, candidates[old.key] == CITED)
        ):
            same_tree = _trees(old.subject) == _trees(new.subject) or not had.files.isdisjoint(has.files)
            fitting.append((fit, same_tree, old.created_at or "", old.version, old.key, old, had))
    chosen: list[str] = []
    replaced: set[str] = set()
    # Series that were joined into this one are each replaced, but of one series only the latest version is.
    for *_, old, had in sorted(fitting, reverse=True):
        added = (had.patches & has.patches) - replaced
        may_be_sent_again = old.decision not in LANDED or _is_titled_alike(old, new)
        if not chosen or (may_be_sent_again and 2 * len(added) > len(had.patches)):
            chosen.append(old.key)
            replaced |= had.patches
    return chosen


def _load(db: sqlite3.Connection, keys: list[str]) -> list[Posting]:
    rows = db.execute(
        """SELECT d.key, d.author, d.created_at, julianday(d.created_at), coalesce(d.version, 1), d.kind,
                  coalesce(d.title, ''), f.decision,
                  coalesce((SELECT subject FROM messages WHERE discussion = d.key ORDER BY position LIMIT 1), '')
           FROM json_each(?) j CROSS JOIN discussions d ON d.key = j.value
           CROSS JOIN findings f ON f.discussion = d.key
           WHERE d.kind IN ('patch', 'rfc')""",
        [json.dumps(keys)],
    )
    return list(map(Posting._make, rows))


def _contents(db: sqlite3.Connection, posting: Posting) -> Contents:
    query = "SELECT subject, coalesce(text, '') FROM commits WHERE discussion = ? AND subject NOT NULL"
    patches = db.execute(query, [posting.key]).fetchall()
    paths = db.execute("SELECT path FROM discussion_files WHERE discussion = ?", [posting.key])
    is_backport = any(map(_STABLE_TREE.fullmatch, _trees(posting.subject))) or (
        bool(patches) and all(_BACKPORT.search(text) for _, text in patches)
    )
    names = frozenset(fingerprints.of_subject(subject) for subject, _ in patches)
    return Contents(names, frozenset(path for (path,) in paths), is_backport)


@lru_cache(maxsize=1024)
def _trees(subject: str) -> frozenset[str]:
    """The words of a subject's tags that may name a repository or a branch."""
    parsed = subjects.parse(subject)
    words = re.split(r"[\s,]+", " ".join(tag for tag in parsed.tags if tag.lower() != parsed.list_name).lower())
    return frozenset(word for word in words if not _NO_TREE.fullmatch(word))


def _is_for_same_tree(old: Posting, new: Posting, had: Contents, has: Contents) -> bool:
    """False for a backport, and for the same change to another repository, release or file."""
    before, now = _trees(old.subject), _trees(new.subject)
    releases = [set(filter(_RELEASE.fullmatch, trees)) for trees in (before, now)]
    if had.is_backport != has.is_backport or (has.is_backport and before != now):
        # A backport's next version may only now say where it is from.
        return before == now and bool(releases[0]) and old.version < new.version
    if old.version < new.version:
        # A series "for-6.1" that misses that release goes on "for-6.2".
        is_retargeted = all(name.startswith("for-") for names in releases for name in names)
        return not all(releases) or releases[0] == releases[1] or is_retargeted
    elsewhere = bool(before and now and before.isdisjoint(now)) or releases[0] != releases[1]
    return not elsewhere and not (had.files and has.files and had.files.isdisjoint(has.files))


def _may_precede(old: Posting, new: Posting) -> bool:
    if old.day is None or new.day is None:
        return old.version < new.version
    if (old.day, old.version, old.key) >= (new.day, new.version, new.key):
        return False
    if old.version < new.version:
        return True
    # With no higher number, it is a new change under an old name if the old one has landed.
    if old.decision in LANDED or old.author != new.author or _PULL.search(new.subject):
        return False
    if subjects.parse(new.subject).is_forward:
        return False
    if old.version > new.version and old.kind != "rfc" and new.version > 1:
        return False
    return old.kind == "rfc" or subjects.parse(new.subject).resend or new.day - old.day <= _DAYS_BETWEEN_UNNUMBERED


def _is_one_before(old: Posting, new: Posting) -> bool:
    return old.version + 1 == new.version and old.decision not in LANDED


def _is_titled_alike(old: Posting, new: Posting) -> bool:
    return fingerprints.words(old.title) == fingerprints.words(new.title)


def _fit(db: sqlite3.Connection, old: Posting, new: Posting, had: Contents, has: Contents, cited: bool) -> int:
    """2 if they are plainly the same work, 1 if probably, else 0."""
    shared = len(had.patches & has.patches)
    numbered = old.version < new.version
    # One patch sent again, as "[PATCH v2 2/3]" or split off, leaves the rest of its series standing.
    if len(has.patches) == 1 < len(had.patches):
        is_one_of_many = (subjects.parse(new.subject).parts or 1) > 1
        if is_one_of_many or (shared and len(had.patches) > 2):
            return 0
    if shared and 2 * shared + numbered > len(had.patches):
        return 2
    if old.author != new.author:
        return 2 if _is_titled_alike(old, new) and (cited or None in (old.author, new.author)) else 0
    # "Misc fixes" is the title of many a series.
    if _is_titled_alike(old, new) and (numbered or shared or not had.patches or not has.patches):
        return 2
    if not numbered:
        return 0
    titles, files = fingerprints.similarity(old.title, new.title), fingerprints.jaccard(had.files, has.files)
    if cited:
        return 2 if shared or titles >= 0.25 or files >= 0.5 else 0
    probable = shared > 0 or titles >= 0.6 or (titles >= 0.3 and files >= 0.5)
    if not _is_one_before(old, new):
        return 0
    # With a new title and new subjects, the lines that it changes are what is left to know it by.
    return int(probable or (files >= 0.5 and fingerprints.jaccard(_lines(db, old.key), _lines(db, new.key)) >= 0.5))


def _lines(db: sqlite3.Connection, key: str) -> frozenset[str]:
    diffs = db.execute("SELECT diff FROM commits WHERE discussion = ? AND subject NOT NULL AND diff NOT NULL", [key])
    return frozenset(line for (diff,) in diffs for line in _CHANGED_LINE.findall(diff))

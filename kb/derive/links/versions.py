"""Which earlier postings a mailed patch or series replaces."""

import json
import re
import sqlite3
from collections.abc import Callable, Mapping
from enum import Flag, auto
from functools import cache, lru_cache, partial
from typing import NamedTuple

from ingest.mail import subjects
from kb.derive import fingerprints
from kb.derive.links import changed_lines
from kb.model import LANDED, POSTING_KINDS

_PULL = re.compile(r"\[(?:git )?pull\b", re.I)
# What is left of "[RFC PATCH net-next v2 1/3]" without these names the repository or the branch.
_NO_TREE = re.compile(r"(?:rf[ct]|patch(?:es|set)?|resend|resent|repost|wip|draft|of)?(?:[v_-]*\d+)?|\d+/\d+|v\d\.\d")
_RELEASE = re.compile(r"(?:[a-z]+-)?v?\d+\.\d+(?:\.[yx\d]+)?(?:/[\d.y]+)*")
_STABLE_TREE = re.compile(r"autosel|stable.*|backport|.*\d\.[yx]")
_BACKPORT = re.compile(r"^\W*(?:commit \w{7,40} upstream|upstream commit \w{7,40}|cherry picked from)", re.I | re.M)
_DAYS_BETWEEN_UNNUMBERED = 120
# A line or two are also changed alike by unrelated patches to one file.
_TELLING_LINES = 3
_NEARLY_ALL = 0.8
_LIKE_TITLE = 0.4


class Tie(Flag):
    """How a candidate was found: its author sent it lately, it shares a subject or a changed line, or it is cited."""

    NEARBY = auto()
    SUBJECT = auto()
    LINE = auto()
    CITED = auto()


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


class PatchContents(NamedTuple):
    """The fingerprints of a posting's patches, the files that they change, and whether they are backports."""

    patches: frozenset[str]
    files: frozenset[str]
    is_backport: bool


def tie_of(fingerprint: str) -> Tie:
    """What it means that two postings share this fingerprint."""
    if fingerprints.is_month(fingerprint):
        return Tie.NEARBY
    return Tie.LINE if fingerprints.is_line(fingerprint) else Tie.SUBJECT


def earlier(db: sqlite3.Connection, key: str, candidates: Mapping[str, Tie]) -> list[str]:
    """The postings that this one replaces, among candidates that each come with how they were found."""
    new = next(iter(_load(db, [key])), None)
    if new is None:
        return []
    possible = [old for old in _load(db, list(candidates)) if _is_worth_comparing(old, new, candidates[old.key])]
    if not possible:
        return []
    has = _contents(db, new)
    fitting, renamed = [], []
    for old in possible:
        had, tie = _contents(db, old), candidates[old.key]
        if not _is_for_same_tree(old, new, had, has):
            continue
        if fit := (old.version < new.version or old.author == new.author) and _fit(old, new, had, has, tie):
            same_tree = _trees(old.subject) == _trees(new.subject) or not had.files.isdisjoint(has.files)
            fitting.append((fit, same_tree, old.created_at or "", old.version, old.key, old, had))
        elif tie & (Tie.LINE | Tie.CITED) and old.decision not in LANDED:
            renamed.append((old, had))
    chosen: list[Posting] = []
    replaced: set[str] = set()
    # Series that were joined into this one are each replaced, but of one series only the latest version is.
    for *_, old, had in sorted(fitting, reverse=True):
        added = (had.patches & has.patches) - replaced
        may_be_sent_again = old.decision not in LANDED or _is_titled_alike(old, new)
        if not chosen or (may_be_sent_again and 2 * len(added) > len(had.patches)):
            chosen.append(old)
            replaced |= had.patches
    # One that came in between, under nearly the same title, is a version too.
    for _, same_tree, *_, old, _ in fitting:
        is_between = (old.day or 0) > (chosen[0].day or 0) and old not in chosen and old.decision not in LANDED
        if is_between and same_tree and fingerprints.similarity(old.title, new.title) >= _NEARLY_ALL:
            chosen.append(old)
    lines = cache(partial(changed_lines.of, db))
    for old, had in sorted(renamed, key=lambda each: (each[0].day or 0, each[0].key), reverse=True):
        # A higher number tells of one earlier version, and so of no other once that is found.
        numbered = old.version < new.version and not chosen
        if _has_its_lines(db, old, new, had, has, lines, cited=Tie.CITED in candidates[old.key], numbered=numbered):
            since = [lines(each.key) for each in chosen if (each.day or 0) >= (old.day or 0)]
            if not any(2 * len(later & lines(old.key)) > len(lines(old.key)) for later in since):
                chosen.append(old)
    return [each.key for each in chosen]


def _load(db: sqlite3.Connection, keys: list[str]) -> list[Posting]:
    rows = db.execute(
        f"""SELECT d.key, d.author, d.created_at, julianday(d.created_at), coalesce(d.version, 1), d.kind,
                  coalesce(d.title, ''), f.decision,
                  coalesce((SELECT subject FROM messages WHERE discussion = d.key ORDER BY position LIMIT 1), '')
           FROM json_each(?) j CROSS JOIN discussions d ON d.key = j.value
           CROSS JOIN findings f ON f.discussion = d.key
           WHERE d.kind IN {POSTING_KINDS}""",
        [json.dumps(keys)],
    )
    return list(map(Posting._make, rows))


def _contents(db: sqlite3.Connection, posting: Posting) -> PatchContents:
    query = "SELECT subject, coalesce(text, '') FROM commits WHERE discussion = ? AND subject NOT NULL"
    patches = db.execute(query, [posting.key]).fetchall()
    paths = db.execute("SELECT path FROM discussion_files WHERE discussion = ?", [posting.key])
    is_backport = any(map(_STABLE_TREE.fullmatch, _trees(posting.subject))) or (
        bool(patches) and all(_BACKPORT.search(text) for _, text in patches)
    )
    names = frozenset(fingerprints.of_subject(subject) for subject, _ in patches)
    return PatchContents(names, frozenset(path for (path,) in paths), is_backport)


@lru_cache(maxsize=1024)
def _trees(subject: str) -> frozenset[str]:
    """The words of a subject's tags that may name a repository or a branch."""
    parsed = subjects.parse(subject)
    words = re.split(r"[\s,]+", " ".join(tag for tag in parsed.tags if tag.lower() != parsed.list_name).lower())
    return frozenset(word for word in words if not _NO_TREE.fullmatch(word))


def _is_for_same_tree(old: Posting, new: Posting, had: PatchContents, has: PatchContents) -> bool:
    """Whether both are for one tree: not a backport, nor one change to another repository, release or file."""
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


def _is_worth_comparing(old: Posting, new: Posting, tie: Tie) -> bool:
    if old.author != new.author and old.version >= new.version and not tie & (Tie.LINE | Tie.CITED):
        return False
    if tie == Tie.NEARBY and not (_is_one_before(old, new) and fingerprints.similarity(old.title, new.title) >= 0.3):
        return False
    return _may_precede(old, new)


def _may_precede(old: Posting, new: Posting) -> bool:
    if old.day is None or new.day is None:
        return old.version < new.version
    if (old.day, old.version, old.key) >= (new.day, new.version, new.key):
        return False
    if old.version < new.version:
        return True
    # With no higher number, it is a new change under an old name if the old one has landed.
    if old.decision in LANDED or _PULL.search(new.subject):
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


def _fit(old: Posting, new: Posting, had: PatchContents, has: PatchContents, tie: Tie) -> int:
    """2 if their subjects plainly show the same work, 1 if probably, else 0."""
    shared = len(had.patches & has.patches)
    numbered, cited = old.version < new.version, Tie.CITED in tie
    # One patch sent again, as "[PATCH v2 2/3]" or split off, leaves the rest of its series standing.
    has_same_cover = subjects.parse(new.subject).part == 0 and _is_titled_alike(old, new)
    if len(has.patches) == 1 < len(had.patches) and not has_same_cover:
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
    titles, files = fingerprints.similarity(old.title, new.title), fingerprints.jaccard(had.files, has.files)
    if not numbered:
        # A newcomer is told to open the subject with the area that it changes.
        bare = fingerprints.without_area(new.title)
        gained_area = fingerprints.is_distinct(bare) and fingerprints.words(bare) == fingerprints.words(old.title)
        return 2 if gained_area and _releases(old) == _releases(new) and files >= 0.5 else 0
    if cited:
        return 2 if shared or titles >= 0.25 or files >= 0.5 else 0
    return int(_is_one_before(old, new) and (shared > 0 or titles >= 0.6 or (titles >= 0.3 and files >= 0.5)))


def _has_its_lines(
    db: sqlite3.Connection,
    old: Posting,
    new: Posting,
    had: PatchContents,
    has: PatchContents,
    lines: Callable[[str], frozenset[int]],
    *,
    cited: bool,
    numbered: bool,
) -> bool:
    """Whether the new posting is the old one under another subject or sender: it changes most of the same lines."""
    if (new.day or 0) - (old.day or 0) > _DAYS_BETWEEN_UNNUMBERED or _releases(old) != _releases(new):
        return False
    if len(has.patches) < len(had.patches) and (subjects.parse(new.subject).parts or 1) > len(has.patches):
        return False
    before, now = lines(old.key), lines(new.key)
    shared = len(before & now)
    has_like_title = fingerprints.similarity(old.title, new.title) >= _LIKE_TITLE
    # With fewer patches or another title, it may be only the larger part of a series, split off.
    may_be_a_part = len(has.patches) < len(had.patches) or (len(had.patches) > 1 and not has_like_title)
    needed = _NEARLY_ALL if may_be_a_part and not numbered else 0.5
    if shared + numbered <= needed * len(before):
        return False
    if old.author != new.author:
        # Two people also mend the same fault in the same way, and neither replaces the other.
        return shared >= _TELLING_LINES - 1 and (cited or _is_signed_off_by(db, new, old.author))
    is_alike = (numbered and _is_one_before(old, new)) or has_like_title
    return (is_alike and (numbered or shared >= _TELLING_LINES)) or (
        shared > _TELLING_LINES and (2 * shared > len(before | now) or shared > _NEARLY_ALL * len(before))
    )


def _releases(posting: Posting) -> set[str]:
    """The releases that a posting's tags name, or that its title opens with."""
    return set(filter(_RELEASE.fullmatch, (*_trees(posting.subject), posting.title.partition(":")[0])))


def _is_signed_off_by(db: sqlite3.Connection, posting: Posting, person: str | None) -> bool:
    query = "SELECT 1 FROM commits WHERE discussion = ? AND instr(text, 'Signed-off-by: ' || ? || ' ')"
    return db.execute(query, [posting.key, person]).fetchone() is not None

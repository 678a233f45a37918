"""Names for a discussion other than its key. Each starts with a space, which no key does."""

import json
import re
import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from kb.derive.rows import Rows
from kb.derive.timeline import Timeline
from kb.model import CONVERSATION_KINDS

# Only so many of the discussions that share a fingerprint are looked at, so that a common one costs no more.
WINDOW = 30
# Sorts after every time.
UNDATED = "~"

_as_json = json.JSONEncoder(separators=(",", ":")).encode
_SHORT_SHA = 7
_WORDS_OF_A_DISTINCT_SUBJECT = 5
_LEADING_TAGS = re.compile(r"^(?:\s*\[[^\[\]]{0,80}\]){1,8}")
_PULL_NUMBER = re.compile(r"\(#\d+\)\s*$")
_AREA = re.compile(r"^[\w./-]{1,40}: ")
_WORD = re.compile(r"\w+")


class Coverage(NamedTuple):
    """Whether a fingerprint stands for all of a change, and the position of the commit that it is of."""

    whole: bool
    position: int | None = None


def judge(rows: Rows, timeline: Timeline, lines: Iterable[str]) -> None:
    """Add the rows of a discussion's fingerprints, those of its changed `lines` among them."""
    key, began = timeline.key, timeline.created_at or ""
    if offered := _offered(timeline, lines):
        rows.insert("fingerprint_lists", discussion=key, created_at=began, fingerprints=_as_json(list(offered)))
    for name, (whole, position) in offered.items():
        rows.insert("fingerprints", fingerprint=name, created_at=began, discussion=key, whole=whole, position=position)


def retract(db: sqlite3.Connection, key: str) -> None:
    """Delete a discussion's fingerprints."""
    sql = "DELETE FROM fingerprint_lists WHERE discussion = ? RETURNING created_at, fingerprints"
    for began, names in db.execute(sql, [key]).fetchall():
        db.executemany(
            "DELETE FROM fingerprints WHERE (fingerprint, created_at, discussion) = (?, ?, ?)",
            [(name, began, key) for name in json.loads(names)],
        )


def _offered(timeline: Timeline, lines: Iterable[str]) -> dict[str, Coverage]:
    if timeline.kind in CONVERSATION_KINDS:
        return {}
    found = dict.fromkeys(lines, Coverage(False))
    for position, commit in enumerate(timeline.commits):
        if commit.subject:
            for name in filter(None, (commit.sha and of_sha(commit.sha), of_subject(commit.subject))):
                found[name] = Coverage(len(timeline.patches) == 1, position)
    if timeline.merge_commit:
        found[of_sha(timeline.merge_commit)] = Coverage(True)
    if timeline.title:
        # A series with no cover letter has the title of its first patch.
        name = of_subject(timeline.title)
        whole, position_of_title = found.get(name, Coverage(True))
        found[name] = Coverage(whole or not timeline.is_mailed, position_of_title)
    if timeline.is_mailed and timeline.author and timeline.created_at:
        found[of_month(timeline.author, timeline.created_at)] = Coverage(False)
    return found


def holders(db: sqlite3.Connection, fingerprint: str, until: str) -> list[tuple[str, int | None]]:
    """The latest discussions with a fingerprint that began no later than `until`, each with its commit's position."""
    return db.execute(
        """SELECT discussion, position FROM fingerprints WHERE fingerprint = ? AND created_at <= ?
           ORDER BY created_at DESC, discussion DESC LIMIT ?""",
        [fingerprint, until, WINDOW],
    ).fetchall()


def patch_subjects(db: sqlite3.Connection, key: str) -> dict[str, str]:
    """The subjects of a discussion's patches in order, each under its fingerprint."""
    rows = db.execute("SELECT subject FROM commits WHERE discussion = ? AND subject NOT NULL ORDER BY position", [key])
    return {of_subject(subject): subject for (subject,) in rows}


def is_fingerprint(name: str) -> bool:
    """Whether this is a fingerprint, and not a key or a Message-ID."""
    return name.startswith(" ")


def is_month(fingerprint: str) -> bool:
    """Whether `of_month` made this fingerprint."""
    return fingerprint.startswith(" m")


def is_line(fingerprint: str) -> bool:
    """Whether `of_line` made this fingerprint."""
    return fingerprint.startswith(" l")


def of_line(line: int) -> str:
    """The fingerprint of a changed line's hash."""
    return f" l{line:x}"


def of_sha(sha: str) -> str:
    """The fingerprint of a commit, however far its id is abbreviated."""
    return f" c{sha[:_SHORT_SHA].lower()}"


@lru_cache(maxsize=10_000)
def of_subject(subject: str) -> str:
    """The fingerprint of a title or a commit's subject."""
    return _hashed("s", " ".join(words(subject)))


def of_month(author: str, time: str, months_before: int = 0) -> str:
    """The fingerprint of all that one person mailed in a month."""
    return _hashed("m", f"{int(time[:4]) * 12 + int(time[5:7]) - months_before} {author}")


def words(subject: str) -> list[str]:
    """What stays of a subject when it is sent again or committed."""
    bare = _PULL_NUMBER.sub("", _LEADING_TAGS.sub("", subject[:500]))
    return [word.removesuffix("s") for word in _WORD.findall(bare.lower())] or [subject]


def without_area(subject: str) -> str:
    """A subject without the "net: " that opens it."""
    return _AREA.sub("", subject)


def is_distinct(subject: str) -> bool:
    """Whether two people are unlikely to write this subject by chance, as they do "Fix typos"."""
    return len(words(subject)) >= _WORDS_OF_A_DISTINCT_SUBJECT


@lru_cache(maxsize=10_000)
def _word_set(subject: str) -> frozenset[str]:
    return frozenset(words(subject))


def similarity(subject: str, other: str) -> float:
    """The share of two subjects' words that both have."""
    return jaccard(_word_set(subject), _word_set(other))


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of two sets' members that both have."""
    return len(one & other) / max(len(one | other), 1)


def _hashed(kind: str, text: str) -> str:
    return f" {kind}{blake2b(text.encode(), digest_size=7).hexdigest()}"

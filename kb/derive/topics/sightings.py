"""Stores the topics that a discussion states, and the terms from which others' are inferred."""

import json
import re
import sqlite3
import struct
import zlib
from collections.abc import Sequence

from kb.derive import agenda, sentences
from kb.derive.history import History
from kb.derive.topics import Sighting, phrases, stated, words

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\dA-Z_]+\d?")
_READ = 700
_MOST_FILES = 30
_MOST_COMMITS = 10
_MOST_SIGHTINGS = 24


def record(db: sqlite3.Connection, found: History, corrected: Sequence[str] | None) -> None:
    """Note a discussion's topics, or leave it to inference if it states none."""
    files = db.execute(
        "SELECT path, basis FROM discussion_files WHERE discussion = ? ORDER BY path", [found.key]
    ).fetchall()
    if corrected is None:
        changed = [path for path, basis in files if basis == "changed"]
        seen = stated(found.title, found.labels, changed, found.project) or _of_patches(found)
        # A robot tags its mail with its own name.
        seen = [each for each in seen if each.spelling != found.author]
    else:
        seen = [Sighting(name, "corrected") for name in corrected]
    folds = write(db, found.key, seen[:_MOST_SIGHTINGS])
    terms = _terms(found, [path for path, _ in files[:_MOST_FILES]])
    phrase = None if seen else phrases.key_phrase(found)
    row = (found.key, found.project or "", bool(seen), found.created_at or "", phrase, " ".join(folds))
    checksum = zlib.crc32(terms, zlib.crc32(json.dumps(row).encode()))
    db.execute("INSERT INTO topic_terms VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*row, checksum, terms])
    agenda.add(db, "infer", [""])


def write(db: sqlite3.Connection, key: str, seen: Sequence[Sighting], *, folded: bool = False) -> list[str]:
    """Replace a discussion's sightings, and return their folds. A fold is not folded again."""
    before = db.execute("SELECT fold FROM topic_sightings WHERE discussion = ?", [key]).fetchall()
    if before:
        db.execute("DELETE FROM topic_sightings WHERE discussion = ?", [key])
    rows = [
        (key, position, each.spelling if folded else words.fold(each.spelling), *each)
        for position, each in enumerate(seen)
    ]
    db.executemany("INSERT INTO topic_sightings VALUES (?, ?, ?, ?, ?)", rows)
    folds = list(dict.fromkeys(row[2] for row in rows))
    agenda.add(db, "name", [*folds, *(fold for (fold,) in before)])
    return folds


def retract(db: sqlite3.Connection, key: str) -> None:
    """Delete a discussion's sightings and terms."""
    write(db, key, [])
    db.execute(
        """DELETE FROM topic_periods WHERE (project, period) IN
               (SELECT project, substr(created_at, 1, 4) FROM topic_terms
                WHERE discussion = ? AND NOT tagged)""",
        [key],
    )
    db.execute("DELETE FROM topic_terms WHERE discussion = ?", [key])
    agenda.add(db, "infer", [""])


def _of_patches(found: History) -> list[Sighting]:
    """A cover letter often has no prefix where each of its patches has."""
    patches = found.patches[:_MOST_COMMITS] if found.is_mailed else []
    return list(dict.fromkeys(each for patch in patches for each in stated(patch.subject, (), (), found.project)))


def _terms(found: History, files: list[str]) -> bytes:
    """The hashes of a discussion's words. Those of the title count twice over, with and without a mark."""
    title = _words((found.title or "")[:_READ])
    opening = found.opening or next(iter(found.posts), None)
    text = sentences.prose(opening.said.text[: 4 * _READ])[:_READ] if opening else ""
    subjects = " ".join((commit.subject or "")[:100] for commit in found.patches[:_MOST_COMMITS])
    terms = title | _words(text) | _words(subjects)
    terms.update(f"title {word}" for word in title)
    terms.update(f"path {part}" for path in files for part in path.split("/")[:8])
    if found.author:
        terms.add(f"by {found.author}")
    hashes = sorted({zlib.crc32(term.encode()) for term in terms})
    return struct.pack(f"<{len(hashes)}I", *hashes)


def _words(text: str) -> set[str]:
    return set(map(words.fold, set(_WORD.findall(text)))) - phrases.COMMON

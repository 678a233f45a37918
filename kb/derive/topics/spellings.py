"""The topics that a discussion states, and the terms from which topics are inferred."""

import re
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import msgspec

from kb.derive import queue
from kb.derive.rows import Rows
from kb.derive.timeline import Timeline
from kb.derive.topics import TopicSpelling, assignment, clues, spelt, stated, words
from kb.text import memo, sentences
from kb.text.terms import COMMON_WORDS

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\dA-Z_]+\d?")
_READ = 700
_MOST_FILES = 30
_MOST_COMMITS = 10
_MOST_TOPICS = 24


def judge(rows: Rows, found: Timeline, corrected: Sequence[str] | None) -> None:
    """Add the discussion's rows of `topic_spellings` and `topic_features`."""
    seen = _of(found, corrected)
    for position, each in enumerate(seen):
        rows.insert("topic_spellings", discussion=found.key, position=position, **each._asdict())
        rows.enqueue("name", each.slug)
    hints = clues.of(found, seen)
    if corrected is not None:
        # A correction names all of the topics, so nothing is inferred beside it.
        hints = msgspec.structs.replace(hints, title=[])
    terms, encoded = _terms(found), msgspec.msgpack.encode(hints)
    rows.insert(
        "topic_features",
        discussion=found.key,
        project=found.project or "",
        tagged=bool(seen),
        created_at=found.created_at or "",
        checksum=zlib.crc32(f"{found.key} {found.created_at}".encode() + encoded + terms),
        clues=encoded,
        terms=terms,
    )
    rows.enqueue("infer", "")


def _of(found: Timeline, corrected: Sequence[str] | None) -> list[TopicSpelling]:
    """The topics that a discussion states or was given."""
    if corrected is not None:
        return [spelt(name, "corrected") for name in corrected]
    changed = [path for path, is_changed in found.files.items() if is_changed]
    seen = stated(found.title, found.labels, changed, found.project) or _of_patches(found)
    # A robot tags its mail with its own name.
    return [each for each in seen if each.spelling != found.author][:_MOST_TOPICS]


def retract(db: sqlite3.Connection, keys_json: str) -> None:
    """Delete these discussions' topics, spellings and features."""
    queue.add(db, "publish", assignment.borrowers(db, keys_json))
    among = "discussion IN (SELECT value FROM json_each(?))"
    for statement in (
        f"INSERT OR IGNORE INTO pending (step, subject) SELECT 'name', slug FROM topic_spellings WHERE {among}",
        f"""DELETE FROM topic_periods WHERE (project, period) IN
                (SELECT project, substr(created_at, 1, 4) FROM topic_features WHERE {among})""",
        f"INSERT OR IGNORE INTO pending (step, subject) SELECT 'tally', topic FROM discussion_topics WHERE {among}",
        f"DELETE FROM discussion_topics WHERE {among}",
        f"DELETE FROM topic_spellings WHERE {among}",
        f"DELETE FROM topic_features WHERE {among}",
    ):
        db.execute(statement, [keys_json])
    queue.add(db, "infer", [""])


def _of_patches(found: Timeline) -> list[TopicSpelling]:
    """The topics of a series' patches, since a cover letter often lacks the prefix that they have."""
    patches = found.patches[:_MOST_COMMITS] if found.is_mailed else []
    return list(dict.fromkeys(each for patch in patches for each in stated(patch.subject, (), (), found.project)))


def _terms(found: Timeline) -> bytes:
    """The hashes of a discussion's words. Those of the title count twice over, with and without a mark."""
    title = (found.title or "")[:_READ]
    opening = found.opening or next(iter(found.messages), None)
    text = sentences.prose(opening.text[: 4 * _READ])[:_READ] if opening else ""
    subjects = " ".join((commit.subject or "")[:100] for commit in found.patches[:_MOST_COMMITS])
    hashes = {
        *chain.from_iterable(map(_of_word, f"{title} {text} {subjects}".split())),
        *chain.from_iterable(map(_of_title_word, title.split())),
        *chain.from_iterable(map(_of_path, islice(found.files, _MOST_FILES))),
        *_hashes("by ", filter(None, [found.author])),
    }
    return struct.pack(f"<{len(hashes)}I", *sorted(hashes))


@memo.by_word
def _of_word(chunk: str) -> tuple[int, ...]:
    return _hashes("", _slugs(chunk))


@memo.by_word
def _of_title_word(chunk: str) -> tuple[int, ...]:
    return _hashes("title ", _slugs(chunk))


@memo.by_word
def _of_path(path: str) -> tuple[int, ...]:
    return _hashes("path ", path.split("/")[:8])


def _slugs(chunk: str) -> list[str]:
    return [words.slugify(word) for word in map(str.lower, _WORD.findall(chunk)) if word not in COMMON_WORDS]


def _hashes(mark: str, terms: Iterable[str]) -> tuple[int, ...]:
    return tuple([zlib.crc32((mark + term).encode()) for term in terms])

"""Keep the index in step with the records. The store calls these inside its own transactions."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from kb.search import cache_paths, changes, documents, passages
from kb.search.documents import Document
from kb.search.identifiers import indexed
from kb.store import settings
from kb.store.connection import transaction
from kb.store.format import OUTDATED

TEXT, QUOTES, CODE, HEADINGS = "messages_fts", "search_quotes", "search_code", "search_headings"
_TITLES = "discussions_fts"
_TABLES = (TEXT, QUOTES, CODE, HEADINGS, _TITLES)
_OUT_OF_STEP = "search_out_of_step"
_BATCH = 500

_Entries = dict[str, list[tuple[int, str]]]


class Indexed(NamedTuple):
    """What the index is to hold of some discussions."""

    discussions: list[int]
    entries: _Entries
    documents: Sequence[tuple[object, ...]]


def to_index(db: sqlite3.Connection, keys: Sequence[str]) -> Callable[[], Indexed]:
    """Read discussions whose rows have just been inserted. The slow rest of the work needs no file."""
    return partial(_prepared, sorted(documents.load(db, keys)), _titles(db, keys))


def _prepared(found: list[Document], titles: dict[int, str | None]) -> Indexed:
    entries, checksums = full_text_rows(found, titles)
    rows = [(*each[:4], len(each.text), checksums[each.message], _hashes(each)) for each in found]
    return Indexed(list(titles), entries, rows)


def add(db: sqlite3.Connection, parts: Sequence[Indexed]) -> None:
    # Other statements in between would make the full-text tables write out many small segments.
    for table in _TABLES:
        rows = (row for part in parts for row in part.entries[table])
        db.executemany(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", rows)
    found = (row for part in parts for row in part.documents)
    db.executemany(
        """INSERT OR REPLACE INTO search_documents (message, discussion, head, parent, length, checksum, passages)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        found,
    )
    changes.record(db, [id for part in parts for id in part.discussions])


def remove(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Take out these discussions, whose rows are about to be deleted. Their vectors stay."""
    titles = _titles(db, keys)
    stored = _stored_checksums(db, keys)
    if not titles or not (stored or _has_titles(db, titles)):
        # Never indexed, as in a file that is being upgraded.
        return
    entries, checksums = full_text_rows(sorted(documents.load(db, keys)), titles)
    if checksums == stored:
        for table, rows in entries.items():
            db.executemany(f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)", rows)
    else:
        # A full-text table with no copy of the text is corrupted by deleting other words than it was given.
        settings.put(db, _OUT_OF_STEP, 1)
    db.executemany("DELETE FROM search_documents WHERE message = ?", [(id,) for id in stored])
    changes.record(db, titles)


def finish(db: sqlite3.Connection) -> None:
    """Mend the index where it is out of step, and trim the log of changes."""
    with transaction(db):
        if settings.get(db, _OUT_OF_STEP):
            rebuild(db)
        elif settings.get(db, OUTDATED):
            # An upgrade leaves the rows of an input that no longer parses, and they must be found still.
            sql = "SELECT key FROM discussions WHERE id NOT IN (SELECT discussion FROM search_documents)"
            keys = [key for (key,) in db.execute(f"{sql} AND id NOT IN (SELECT rowid FROM {_TITLES})")]
            add(db, [to_index(db, keys)()])
        changes.trim(db)


def rebuild(db: sqlite3.Connection) -> None:
    """Index every discussion afresh. The vectors stay."""
    with transaction(db):
        for table in _TABLES:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        db.execute("DELETE FROM search_documents")
        for keys in _batches(db):
            add(db, [to_index(db, keys)()])
        settings.put(db, _OUT_OF_STEP, 0)
        changes.restart(db)


def purge(db: sqlite3.Connection) -> None:
    """Leave no trace of what was removed: not among the words, the vectors or the caches."""
    from kb.search import vectors

    with transaction(db):
        finish(db)
        for table in _TABLES:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        vectors.prune(db)
        changes.restart(db)
    cache_paths.discard_catalog(db)


def problems(db: sqlite3.Connection) -> list[str]:
    """Where the index disagrees with the records, a line each. Needs no write access."""
    wrong = documented = 0
    expected: dict[str, set[int]] = {table: set() for table in _TABLES}
    for keys in _batches(db):
        titles = _titles(db, keys)
        entries, checksums = full_text_rows(list(documents.load(db, keys)), titles)
        stored = _stored_checksums(db, keys)
        wrong += sum(stored.get(id) != checksum for id, checksum in checksums.items())
        documented += len(stored.keys() & checksums.keys())
        for table, rows in entries.items():
            expected[table].update(id for id, _ in rows)
    lines = [f"{wrong} messages are missing from the search index, or out of date in it"] if wrong else []
    if extra := db.execute("SELECT count(*) FROM search_documents").fetchone()[0] - documented:
        lines.append(f"the search index holds {extra} messages that are gone")
    for table, ids in expected.items():
        if differing := ids ^ {id for (id,) in db.execute(f"SELECT rowid FROM {table}")}:
            lines.append(f"{table} disagrees with the records on {len(differing)} rows")
    return lines


def _titles(db: sqlite3.Connection, keys: Sequence[str]) -> dict[int, str | None]:
    sql = "SELECT id, title FROM discussions WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id"
    return dict(db.execute(sql, [json.dumps(list(keys))]))


def _has_titles(db: sqlite3.Connection, discussions: Iterable[int]) -> bool:
    return any(db.execute(f"SELECT 1 FROM {_TITLES} WHERE rowid = ?", [id]).fetchone() for id in discussions)


def full_text_rows(found: list[Document], titles: dict[int, str | None]) -> tuple[_Entries, dict[int, int]]:
    """The rows of each full-text table, and for each message a checksum of its share of them."""
    entries: _Entries = {table: [] for table in _TABLES}
    entries[_TITLES] = [(id, indexed(title)) for id, title in titles.items() if title]
    checksums = {}
    for each in found:
        checksum = zlib.crc32((titles[each.discussion] or "").encode())
        fields = (TEXT, each.text), (QUOTES, each.quotes), (CODE, each.code), (HEADINGS, each.heading)
        for table, text in fields:
            if text:
                words = indexed(text)
                entries[table].append((each.message, words))
                checksum = zlib.crc32(words.encode(), checksum)
        checksums[each.message] = checksum
    return entries, checksums


def _hashes(document: Document) -> bytes:
    return b"".join(map(passages.hash_of, document.passages()))


def _stored_checksums(db: sqlite3.Connection, keys: Sequence[str]) -> dict[int, int]:
    sql = """SELECT message, checksum FROM messages m CROSS JOIN search_documents ON message = id
             WHERE m.discussion IN (SELECT value FROM json_each(?))"""
    return dict(db.execute(sql, [json.dumps(list(keys))]))


def _batches(db: sqlite3.Connection) -> Iterator[list[str]]:
    keys = [key for (key,) in db.execute("SELECT key FROM discussions ORDER BY id")]
    for start in range(0, len(keys), _BATCH):
        yield keys[start : start + _BATCH]

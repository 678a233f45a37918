"""The sources that a file remembers, with their scopes, cursors and failures."""

import json
import os
import sqlite3
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import msgspec

from ingest.forges.tokens import without_login
from ingest.items import Cursor, Failure
from ingest.sources import is_remote
from ingest.text.times import utc
from kb.pipeline import git
from kb.pipeline.scope import Scope, without_redundant
from kb.store.names import storable

STDIN = "-"


@dataclass(frozen=True)
class Options:
    """How a source is read. The defaults are what a source from format 1, which lacks the later fields, had."""

    project: str | None = None
    # One for each way in which the source was asked for. What is within any of them is taken.
    scopes: tuple[Scope, ...] = (Scope(),)
    issues: bool = False
    internal: bool = False
    link_pattern: str | None = None


@dataclass(frozen=True)
class Source:
    """A source with its options and cursor.

    `address` is as given; `name` is what is stored: absolute, and without a password.
    """

    name: str
    address: str
    options: Options
    cursor: Cursor = field(default_factory=dict)


def name_of(address: str) -> str:
    """The name under which the source at this address is stored."""
    if is_remote(address):
        return without_login(address).rstrip("/")
    if git.is_source(address):
        return git.PREFIX + storable(_absolute(address.removeprefix(git.PREFIX)))
    return STDIN if _is_pipe(address) else storable(_absolute(address))


def _is_pipe(address: str) -> bool:
    """Standard input, or what a shell makes of `<(command)`: neither can be read again."""
    return address == STDIN or (os.path.exists(address) and not (os.path.isfile(address) or os.path.isdir(address)))


def _absolute(address: str) -> str:
    # Links are not followed: one that is named "latest" is meant to be read again wherever it then points.
    return os.path.abspath(os.path.expanduser(address))


def prepare(db: sqlite3.Connection, address: str, options: Options) -> Source:
    """The source at this address. It keeps its earlier scopes, and its project and link pattern if none is given."""
    name = name_of(address)
    address = address if is_remote(address) or name == STDIN or git.is_source(name) else _absolute(address)
    row = db.execute("SELECT name, options, cursor FROM sources WHERE name = ?", [name]).fetchone()
    if not row or name == STDIN:
        return Source(name, address, options)
    before = _stored(*row)
    options = replace(
        options,
        project=options.project or before.options.project,
        scopes=without_redundant((*before.options.scopes, *options.scopes)),
        link_pattern=options.link_pattern or before.options.link_pattern,
    )
    # Only `sync` goes on from the end of a file; one that is named again is read whole.
    return Source(name, address, options, before.cursor if options == before.options and is_remote(name) else {})


def remembered(db: sqlite3.Connection) -> list[Source]:
    """Those that can be read again, which standard input cannot."""
    rows = db.execute("SELECT name, options, cursor FROM sources WHERE name != ? ORDER BY rowid", [STDIN])
    return [_stored(*row) for row in rows]


def _stored(name: str, options: str, cursor: str | None) -> Source:
    return Source(name, name, msgspec.json.decode(options, type=Options), json.loads(cursor or "{}"))


def save(db: sqlite3.Connection, source: Source) -> None:
    """Store a source with its options and cursor."""
    db.execute(
        """INSERT INTO sources (name, options, cursor) VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET options = excluded.options, cursor = excluded.cursor""",
        [source.name, msgspec.json.encode(source.options).decode(), json.dumps(source.cursor)],
    )


def finish(db: sqlite3.Connection, source: Source, failures: list[Failure], complete: bool) -> None:
    """Record how the last reading of a source went."""
    if not db.execute("SELECT 1 FROM sources WHERE name = ?", [source.name]).fetchone():
        return
    db.execute("DELETE FROM failures WHERE source = ?", [source.name])
    rows = [(source.name, failure.location, failure.cause) for failure in failures]
    db.executemany("INSERT OR IGNORE INTO failures (source, location, cause) VALUES (?, ?, ?)", rows)
    if failures and not is_remote(source.name):  # so that the next reading meets them again
        db.execute("UPDATE sources SET cursor = '{}' WHERE name = ?", [source.name])
    if complete:
        db.execute("UPDATE sources SET synced_at = ? WHERE name = ?", [utc(datetime.now(UTC)), source.name])

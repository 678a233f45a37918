"""Removing a source, a discussion or a person for good."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from ingest.items import BadInput
from kb.errors import KnowledgeBaseError, NotFound
from kb.pipeline import git, people, sources
from kb.pipeline.assembler import Assembler
from kb.pipeline.finalize import finalize
from kb.pipeline.report import Report
from kb.pipeline.tombstones import places
from kb.progress import Reporter
from kb.store import inputs, names, settings
from kb.store.connection import transaction
from kb.workers import Workers


@dataclass(frozen=True)
class Forgotten:
    """How many fewer the file now holds."""

    discussions: int
    messages: int


def forget(
    db: sqlite3.Connection, what: Callable[[sqlite3.Connection, Assembler], None], reporter: Reporter
) -> Forgotten:
    """Run one of the removals below, then clear its traces from indexes, vectors and free pages."""
    before = _counts(db)
    report = Report()
    with transaction(db):
        # The assembler starts no process of its own, so there is none to close.
        assembler = Assembler(db, report, Workers())
        corrected = _corrected(db)
        what(db, assembler)
        assembler.write()
        for failure in report.failures:
            raise KnowledgeBaseError(f"nothing was forgotten, as {failure.location} no longer parses: {failure.cause}")
        db.executemany("DELETE FROM corrections WHERE subject = ?1 OR value = ?1", corrected - _corrected(db))
        inputs.drop_loose_ties(db)
        assembler.repositories.prune()
        settings.put(db, "unsettled", 1)
        settings.put(db, "unswept", 1)
    finalize(db, reporter)
    after = _counts(db)
    return Forgotten(before[0] - after[0], before[1] - after[1])


def source(db: sqlite3.Connection, assembler: Assembler, name: str) -> None:
    """A whole source, or a file or folder within one. What another source also gave stays."""
    name = sources.name_of(name)
    origins = [
        (number, origin)
        for number, origin, location in db.execute("SELECT input, source, location FROM origins")
        if origin == name or (location.startswith(name) and name in places(location) and name not in places(origin))
    ]
    db.execute("DELETE FROM failures WHERE source = ?", [name])
    if not db.execute("DELETE FROM sources WHERE name = ?", [name]).rowcount and not origins:
        raise NotFound(f"no source {name!r}: `reviewkb status` lists them")
    git.forget_source(db, name)
    if any(origin != name for _, origin in origins):
        assembler.tombstones.bury_location(name)
    db.executemany("DELETE FROM origins WHERE input = ? AND source = ?", origins)
    orphans = db.execute("SELECT id, cluster FROM inputs WHERE id NOT IN (SELECT input FROM origins)").fetchall()
    inputs.delete(db, (number for number, _ in orphans))
    assembler.touch(cluster for _, cluster in orphans)


def discussion(db: sqlite3.Connection, assembler: Assembler, name: str) -> None:
    key = names.discussion(db, name)
    rows = db.execute(
        """WITH own(name) AS (SELECT ?1 UNION SELECT ref FROM messages WHERE discussion = ?1)
           SELECT name FROM own UNION SELECT alias FROM aliases WHERE target IN own""",
        [key],
    )
    assembler.tombstones.bury_discussion(found for (found,) in rows.fetchall())
    _redact(db, assembler, db.execute("SELECT cluster FROM discussions WHERE key = ?", [key]).fetchone())


def person(db: sqlite3.Connection, assembler: Assembler, name: str) -> None:
    found = people.stored_identities(db, names.person(db, name))
    assembler.tombstones.bury_person(
        found.values(), (p for n, p in people.stored_identities(db).items() if n not in found)
    )
    git.forget_people(db, assembler.tombstones)
    # An old snapshot may still hold a comment of theirs that has since been deleted.
    rows = db.execute(
        """WITH own AS (SELECT value FROM json_each(?))
           SELECT cluster FROM discussions WHERE author_identity IN own OR closer_identity IN own
               OR key IN (SELECT discussion FROM messages WHERE identity IN own)
           UNION SELECT cluster FROM inputs WHERE format != 'mail' GROUP BY cluster HAVING count(*) > 1
           UNION SELECT cluster FROM inputs WHERE NOT wanted""",
        [json.dumps(list(found))],
    )
    _redact(db, assembler, [cluster for (cluster,) in rows])


def _redact(db: sqlite3.Connection, assembler: Assembler, clusters: Iterable[int]) -> None:
    for cluster in clusters:
        members = inputs.in_cluster(db, cluster)
        with suppress(BadInput):  # the assembler has reported it
            before = [assembler.records(kept) for kept in members]
            for kept, records, left in zip(members, before, assembler.redactor.redacted(before), strict=True):
                if not left:
                    inputs.delete(db, [kept.id])
                elif left != records:
                    assembler.overwrite(kept, left)
                if left != records:
                    assembler.touch([cluster])


def _corrected(db: sqlite3.Connection) -> set[tuple[str]]:
    """The stored discussions, threads and people that have a correction."""
    return set(
        db.execute(
            """SELECT subject FROM corrections
               WHERE EXISTS (SELECT 1 FROM discussions WHERE key = subject)
                  OR EXISTS (SELECT 1 FROM threads WHERE ref = subject)
               UNION SELECT value FROM corrections
               WHERE kind = 'same_person' AND EXISTS (SELECT 1 FROM messages WHERE author = value)"""
        )
    )


def _counts(db: sqlite3.Connection) -> tuple[int, int]:
    discussions, messages = db.execute("SELECT (SELECT count(*) FROM discussions), count(*) FROM messages").fetchone()
    return discussions, messages

"""Removing a source, a discussion or a person for good."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec.structs import replace

from ingest.items import BadInput
from ingest.records import Person
from kb.errors import KnowledgeBaseError, NotFound
from kb.merge import identities, keys
from kb.pipeline import git, people, sources
from kb.pipeline.assembler import Assembler
from kb.pipeline.finalize import finalize
from kb.pipeline.redaction import distinctive_lines
from kb.pipeline.results import Forgotten, Report
from kb.pipeline.tombstones import places
from kb.progress import Reporter
from kb.store import inputs, names, settings
from kb.store.connection import transaction
from kb.workers import Workers

_COUNTS = "SELECT (SELECT count(*) FROM discussions), (SELECT count(*) FROM messages), count(*) FROM git_commits"


def forget(db: sqlite3.Connection, kind: str, name: str, dry_run: bool, reporter: Reporter) -> Forgotten:
    """Remove the `source`, `discussion` or `person` of this name, then its traces in indexes and free pages."""
    # A run that was killed has left this mark, since what it removed can no longer be found by its name.
    request = hashlib.sha256(f"{kind} {name}".encode(errors="replace")).hexdigest()[:8]
    unfinished = settings.get(db, settings.UNSWEPT)
    if unfinished and not dry_run:
        reporter.notice("Finishing a `forget` that was cut short.")
        finalize(db, reporter)
    if unfinished == request:
        return Forgotten()
    with transaction(db):
        db.execute("SAVEPOINT forgetting")
        gone = _remove(db, _REMOVALS[kind], name)
        settings.put(db, settings.UNSWEPT, request)
        if dry_run:
            db.execute("ROLLBACK TO forgetting")
    if not dry_run:
        finalize(db, reporter)
    return gone


def _remove(
    db: sqlite3.Connection, removal: Callable[[sqlite3.Connection, Assembler, str], list[str]], name: str
) -> Forgotten:
    before, corrected, report = db.execute(_COUNTS).fetchone(), _corrected(db), Report()
    digests = set(db.execute("SELECT key, digest FROM discussions"))
    # The assembler starts no process of its own, so there is none to close.
    assembler = Assembler(db, report, Workers())
    meant = removal(db, assembler, name)
    assembler.write()
    for failure in report.failures:
        raise KnowledgeBaseError(f"nothing was forgotten, as {failure.location} no longer parses: {failure.cause}")
    db.executemany("DELETE FROM corrections WHERE subject = ?1 OR value = ?1", corrected - _corrected(db))
    inputs.drop_loose_ties(db)
    assembler.repositories.prune()
    settings.put(db, settings.UNFINALIZED, 1)
    settings.put(db, settings.UNRESOLVED, 1)
    discussions, messages, commits = (old - new for old, new in zip(before, *db.execute(_COUNTS), strict=True))
    affected = sorted(key for key, _ in digests.difference(db.execute("SELECT key, digest FROM discussions")))
    return Forgotten(discussions, messages, commits, meant, affected)


def _source(db: sqlite3.Connection, assembler: Assembler, name: str) -> list[str]:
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
    return [name]


def _discussion(db: sqlite3.Connection, assembler: Assembler, name: str) -> list[str]:
    key = names.discussion(db, name)
    rows = db.execute(
        """WITH own(name) AS (SELECT ?1 UNION SELECT ref FROM messages WHERE discussion = ?1)
           SELECT name FROM own UNION SELECT alias FROM aliases WHERE target IN own""",
        [key],
    )
    own = {found for (found,) in rows}
    (cluster,) = db.execute("SELECT cluster FROM discussions WHERE key = ?", [key]).fetchone()
    with suppress(BadInput):  # the assembler has reported it
        records = [record for kept in inputs.in_cluster(db, cluster) for record in assembler.records(kept)]
        ids = {keys.platform_name(record) for record in records if record.key in own}
        lower = [each.lower() for each in own if keys.split(each)]
        assembler.tombstones.bury_discussion([*own, *lower, *filter(None, ids)])
    _redact(db, assembler, [cluster])
    return [key]


def _person(db: sqlite3.Connection, assembler: Assembler, name: str) -> list[str]:
    everybody = people.stored_identities(db)
    try:
        name = names.person(db, name)
        found = people.stored_identities(db, name)
        own = list(found.values())
    except NotFound:
        # Someone may only have committed.
        found, own = {}, git.authors_called(db, name)
        if not own:
            raise
    others = [person for number, person in everybody.items() if number not in found]
    assembler.tombstones.bury_person([*own, *_in_mailmap(db, own)], others)
    git.forget_people(db, assembler.tombstones)
    # Among several snapshots, an older one may hold words of theirs that no row shows.
    rows = db.execute(
        """WITH own AS (SELECT value FROM json_each(?))
           SELECT cluster FROM discussions WHERE author_identity IN own OR closer_identity IN own
               OR key IN (SELECT discussion FROM messages WHERE identity IN own)
           UNION SELECT cluster FROM inputs WHERE format != 'mail' GROUP BY cluster HAVING count(*) > 1
           UNION SELECT cluster FROM inputs WHERE NOT wanted""",
        [json.dumps(list(found))],
    )
    written = db.execute("SELECT text, created_at FROM messages WHERE author = ? ORDER BY created_at DESC", [name])
    lines = {line: time or "" for text, time in written for line in distinctive_lines(text)}
    _redact(db, assembler, {*(cluster for (cluster,) in rows), *_quoting(db, lines), *_naming(db, own)}, lines)
    return list(dict.fromkeys([name, *sorted(filter(None, (each for person in own for each in _spellings(person))))]))


def _quoting(db: sqlite3.Connection, lines: Mapping[bytes, str]) -> Iterator[int]:
    """The clusters in which a message has one of these lines beside its own words."""
    sql = "SELECT cluster, body FROM messages CROSS JOIN discussions ON key = discussion WHERE instr(body, '>')"
    return (cluster for cluster, body in db.execute(sql) if not lines.keys().isdisjoint(distinctive_lines(body)))


def _naming(db: sqlite3.Connection, own: list[Person]) -> Iterator[int]:
    """The clusters in which a mail has one of these names or addresses, as above a quote."""
    marks = {mark for person in own for mark in (person.name, person.address) if mark}
    rows = db.execute(
        """SELECT cluster FROM messages m CROSS JOIN discussions ON key = discussion
           WHERE m.kind IN ('mail', 'recovered') AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(body, value))""",
        [json.dumps(list(marks))],
    )
    return (cluster for (cluster,) in rows)


def _spellings(person: Person) -> tuple[str | None, ...]:
    login = f"{person.login} on {person.host}" if person.login and person.host else person.login
    return login, person.name, person.address


def _in_mailmap(db: sqlite3.Connection, own: list[Person]) -> list[Person]:
    """The other names and addresses that a mailmap gives someone, under which only commits may have come so far."""
    rules = people.mailmap_rules(db)
    proper = {(person.name, person.address) for person in identities.mapped(dict(enumerate(own)), rules).values()}
    return [
        replace(form, name=form.name or right.name)
        for right, found in rules
        if (right.name or found.name, right.address or found.address) in proper
        for form in (right, found)
    ]


_REMOVALS = {"source": _source, "discussion": _discussion, "person": _person}


def _redact(
    db: sqlite3.Connection, assembler: Assembler, clusters: Iterable[int], lines: Mapping[bytes, str] | None = None
) -> None:
    for cluster in clusters:
        members = inputs.in_cluster(db, cluster)
        with suppress(BadInput):  # the assembler has reported it
            before = [assembler.records(kept) for kept in members]
            for kept, records, left in zip(members, before, assembler.redactor.redacted(before, lines), strict=True):
                if left != records:
                    assembler.touch([cluster])
                    if left:
                        assembler.overwrite(kept, left)
                    else:
                        inputs.delete(db, [kept.id])


def _corrected(db: sqlite3.Connection) -> set[tuple[str]]:
    """The stored discussions, threads and people that have a correction."""
    return set(
        db.execute(
            """SELECT subject FROM corrections
               WHERE EXISTS (SELECT 1 FROM discussions WHERE key = subject)
                  OR EXISTS (SELECT 1 FROM threads WHERE ref = subject)
                  OR EXISTS (SELECT 1 FROM aliases WHERE alias = subject AND kind != 'person')
               UNION SELECT value FROM corrections
               WHERE kind = 'same_person' AND EXISTS (SELECT 1 FROM messages WHERE author = value)"""
        )
    )

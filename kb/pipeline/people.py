"""Keeping `people`, and every column that names one, in step with the identities."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec.structs import astuple, replace

from ingest import mailmap
from ingest.records import Person
from ingest.text.times import utc
from kb import derive
from kb.errors import NotFound, UsageError
from kb.merge import identities
from kb.merge.identities import ResolvedPerson
from kb.pipeline import bots
from kb.store import aliases, inputs, names, settings
from kb.store.connection import transaction


class Directory:
    """The identities in the file and who they are, held in memory while records are written."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._ids = {person: number for number, person in stored_identities(db).items()}
        self._people: dict[int, ResolvedPerson] = {}

    def meet(self, people: Iterable[Person | None]) -> None:
        """Make sure that these have identities. A new one may join or rename people already stored."""
        new = {known for person in set(people) if (known := _plain(person)) and known not in self._ids}
        for person in new:
            values = person.login or "", person.host or "", person.name or "", person.address or "", person.is_bot
            sql = "INSERT INTO identities (login, host, name, address, is_bot) VALUES (?, ?, ?, ?, ?) RETURNING id"
            self._ids[person] = self._db.execute(sql, values).fetchone()[0]
        if new or not self._people:
            self._people = refresh(self._db)

    def look_up(self, person: Person | None) -> tuple[int | None, str | None, bool]:
        """The identity, the name, and whether this is a bot."""
        known = person if person in self._ids else _plain(person)
        if known is None:
            return None, None, False
        someone = self._people[self._ids[known]]
        return self._ids[known], someone.name, someone.is_bot or known.is_bot


def _plain(person: Person | None) -> Person | None:
    if not person or not (person.login or person.name or person.address):
        return None
    login, host = (person.login, person.host or None) if person.login else (None, None)
    return replace(person, login=login, host=host, name=person.name or None, address=person.address or None)


def stored_identities(db: sqlite3.Connection, name: str | None = None) -> dict[int, Person]:
    """The identities of one person, or of all."""
    rows = db.execute(
        "SELECT id, login, host, name, address, is_bot FROM identities WHERE :name IS NULL OR person = :name",
        {"name": name},
    )
    return {
        number: Person(
            login=login or None, host=host or None, name=shown or None, address=address or None, is_bot=bool(is_bot)
        )
        for number, login, host, shown, address, is_bot in rows
    }


def refresh(db: sqlite3.Connection) -> dict[int, ResolvedPerson]:
    """Work out again who is who, and rewrite the rows of those whose name or nature has changed."""
    rules = [entry for data in inputs.of_format(db, "mailmap") for entry in mailmap.entries(data)]
    same = db.execute("SELECT subject, value FROM corrections WHERE kind = 'same_person' ORDER BY 1").fetchall()
    scripts = set(json.loads(settings.get(db, "bots") or "[]"))
    now = {
        number: replace(someone, is_bot=True) if someone.name in scripts else someone
        for number, someone in identities.resolve(stored_identities(db), rules, same).items()
    }
    stored = {
        row[0]: ResolvedPerson(*row) for row in db.execute("SELECT name, display_name, login, host, is_bot FROM people")
    }
    before = {number: stored.get(name) for number, name in db.execute("SELECT id, person FROM identities")}
    current = set(now.values())
    db.executemany("DELETE FROM people WHERE name = ?", [(s.name,) for s in set(stored.values()) - current])
    db.executemany(
        "INSERT INTO people (name, display_name, login, host, is_bot) VALUES (?, ?, ?, ?, ?)",
        map(astuple, current - set(stored.values())),
    )
    _rename(db, before, now)
    return now


def _rename(db: sqlite3.Connection, before: dict[int, ResolvedPerson | None], now: dict[int, ResolvedPerson]) -> None:
    current = {someone.name for someone in now.values()}
    changed = []
    for number, someone in now.items():
        old = before[number]
        if not old or (old.name, old.is_bot) != (someone.name, someone.is_bot):
            db.execute("UPDATE identities SET person = ? WHERE id = ?", [someone.name, number])
            changed += [number] if old else []
        if old and old.name not in current:
            aliases.redirect(db, "person", old.name, someone.name)
    if changed:
        _rewrite_names(db, json.dumps(changed))
        db.execute("DELETE FROM aliases WHERE kind = 'person' AND alias IN (SELECT name FROM people)")


def _rewrite_names(db: sqlite3.Connection, changed: str) -> None:
    rows = db.execute(
        """WITH changed AS (SELECT value FROM json_each(?))
           SELECT discussion FROM messages WHERE identity IN changed
           UNION SELECT key FROM discussions WHERE author_identity IN changed OR closer_identity IN changed""",
        [changed],
    )
    keys = [key for (key,) in rows]
    derive.clear(db, keys)
    listed = [json.dumps(keys)]
    db.execute("INSERT OR IGNORE INTO stale (discussion) SELECT value FROM json_each(?)", listed)
    db.execute(
        """UPDATE discussions SET author = (SELECT person FROM identities WHERE id = author_identity),
                                  closed_by = (SELECT person FROM identities WHERE id = closer_identity)
           WHERE key IN (SELECT value FROM json_each(?))""",
        listed,
    )
    db.execute(
        """UPDATE messages SET author = i.person, role = CASE
               WHEN i.is_bot OR p.is_bot THEN 'bot' WHEN i.person = d.author THEN 'author' ELSE 'reviewer' END
           FROM identities i, people p, discussions d
           WHERE messages.discussion IN (SELECT value FROM json_each(?))
             AND i.id = messages.identity AND p.name = i.person AND d.key = messages.discussion""",
        listed,
    )


def tidy(db: sqlite3.Connection) -> None:
    """After a run: drop the identities that nothing uses any more, and look for bots."""
    db.execute(
        """DELETE FROM identities
           WHERE NOT EXISTS (SELECT 1 FROM messages WHERE identity = identities.id)
             AND id NOT IN (SELECT author_identity FROM discussions WHERE author_identity IS NOT NULL)
             AND id NOT IN (SELECT closer_identity FROM discussions WHERE closer_identity IS NOT NULL)"""
    )
    refresh(db)
    scripts = json.dumps(bots.by_behaviour(db))
    if scripts != (settings.get(db, "bots") or "[]"):
        settings.put(db, "bots", scripts)
        refresh(db)
    db.execute("DELETE FROM aliases WHERE kind = 'person' AND target NOT IN (SELECT name FROM people)")


def merge(db: sqlite3.Connection, name: str, into: str, reason: str | None = None) -> None:
    """Declare that `name` is the person called `into`."""
    name, into = names.person(db, name), names.person(db, into)
    if name == into:
        raise UsageError(f"both are {name} already")
    with transaction(db):
        values = [name, into, reason, utc(datetime.now(UTC))]
        db.execute(
            """INSERT OR REPLACE INTO corrections (kind, subject, value, reason, created_at)
               VALUES ('same_person', ?, ?, ?, ?)""",
            values,
        )
        refresh(db)


def unmerge(db: sqlite3.Connection, name: str) -> None:
    """Take back a `merge` of `name` into someone else."""
    with transaction(db):
        if not db.execute("DELETE FROM corrections WHERE kind = 'same_person' AND subject = ?", [name]).rowcount:
            raise NotFound(f"{name!r} has not been declared to be someone else")
        refresh(db)

"""Keeping `people`, and every column that names one, in step with the identities."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import asdict, replace

from ingest import mailmap
from ingest.records import Person
from ingest.text.times import utc
from kb import derive
from kb.errors import NotFound, UsageError
from kb.merge import identities
from kb.merge.identities import Mailmap, ResolvedPerson
from kb.pipeline import bots
from kb.store import aliases, inputs, names, settings
from kb.store.connection import transaction
from kb.store.insert import insert

_BOTS = "bots"


class Directory:
    """The identities of those whose records are being written, and who they are."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._ids: dict[Person | None, int] = {}
        self._people: dict[int, ResolvedPerson] = {}

    def meet(self, people: Iterable[Person | None]) -> None:
        """Make sure that these have identities. A new one may join or rename people already stored."""
        present = set(people)
        new = {}
        for person in present - self._ids.keys():
            if person and (person.login or person.name or person.address):
                number, is_new = self._stored(person)
                self._ids[person] = number
                if is_new:
                    new[number] = person
        if new:
            _resolve(self._db, self._token_index.related(new), self._token_index.rules)
        numbers = {self._ids[person] for person in present if person in self._ids}
        self._people = _people_of(self._db, numbers)
        insert(self._db, "stale_identities", [{"identity": number} for number in numbers], on_conflict="IGNORE")

    def look_up(self, person: Person | None) -> tuple[int | None, str | None, bool]:
        """The identity, the name, and whether this is a bot, for one of those last met."""
        number = self._ids.get(person)
        if person is None or number is None:
            return None, None, False
        resolved = self._people[number]
        return number, resolved.name, resolved.is_bot or person.is_bot

    def _stored(self, person: Person) -> tuple[int, bool]:
        """The identity's id, and whether it was added just now."""
        host = person.host if person.login else None
        values = [*(value or "" for value in (person.login, host, person.name, person.address)), person.is_bot]
        columns = "(login, host, name, address, is_bot)"
        if row := self._db.execute(f"SELECT id FROM identities WHERE {columns} = (?, ?, ?, ?, ?)", values).fetchone():
            return row[0], False
        return self._db.execute(f"INSERT INTO identities {columns} VALUES (?, ?, ?, ?, ?)", values).lastrowid or 0, True

    @cached_property
    def _token_index(self) -> "_TokenIndex":
        return _TokenIndex(self._db)


class _TokenIndex:
    """Finds the identities that new ones could affect, so that no batch has to resolve everybody."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.rules = mailmap_rules(db)
        self._identities: dict[int, Person] = {}
        self._neighbours: dict[int | str, set[int | str]] = defaultdict(set)
        self._add(stored_identities(db))
        for pair, declared in enumerate(_declared_same(db), 1):
            self._connect(-pair, identities.tokens(*declared))

    def related(self, new: dict[int, Person]) -> dict[int, Person]:
        """These identities, and all that a chain of shared tokens leads to."""
        self._add(new)
        reached: set[int | str] = set(new)
        waiting = list(reached)
        while waiting:
            found = self._neighbours[waiting.pop()] - reached
            reached |= found
            waiting += found
        return {node: self._identities[node] for node in reached if isinstance(node, int) and node > 0}

    def _add(self, people: dict[int, Person]) -> None:
        self._identities |= people
        for number, person in identities.mapped(people, self.rules).items():
            self._connect(number, identities.tokens(person.login, person.name, person.address))

    def _connect(self, node: int, tokens: set[str]) -> None:
        self._neighbours[node].update(tokens)
        for token in tokens:
            self._neighbours[token].add(node)


def stored_identities(db: sqlite3.Connection, name: str | None = None) -> dict[int, Person]:
    """The identities of one person, or of all, by id."""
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


def mailmap_rules(db: sqlite3.Connection) -> Mailmap:
    """The entries of every mailmap that was ingested."""
    return [entry for data in inputs.of_format(db, "mailmap") for entry in mailmap.entries(data)]


def mark_stale(db: sqlite3.Connection, keys: Collection[str]) -> None:
    """Have `tidy` look again at those who took part in these discussions."""
    db.execute(
        """WITH listed AS (SELECT value FROM json_each(?))
           INSERT OR IGNORE INTO stale_identities (identity)
           SELECT identity FROM (
               SELECT identity FROM messages WHERE discussion IN listed
               UNION SELECT author_identity FROM discussions WHERE key IN listed
               UNION SELECT closer_identity FROM discussions WHERE key IN listed) WHERE identity NOT NULL""",
        [json.dumps(list(keys))],
    )


def tidy(db: sqlite3.Connection) -> None:
    """After a run: among the identities that it touched, drop those that nothing uses, and look for bots."""
    unused = db.execute(
        """DELETE FROM identities WHERE id IN stale_identities
             AND NOT EXISTS (SELECT 1 FROM messages WHERE identity = identities.id)
             AND NOT EXISTS (SELECT 1 FROM discussions WHERE author_identity = identities.id)
             AND NOT EXISTS (SELECT 1 FROM discussions WHERE closer_identity = identities.id)"""
    )
    if unused.rowcount or settings.get(db, settings.UNRESOLVED):
        refresh(db)
        settings.put(db, settings.UNRESOLVED, 0)
    touched = {name for (name,) in db.execute("SELECT person FROM identities WHERE id IN stale_identities")}
    before = _scripts(db)
    remaining = {name for name in before if db.execute("SELECT 1 FROM people WHERE name = ?", [name]).fetchone()}
    scripts = (remaining - touched) | {name for name in touched if bots.writes_from_templates(db, name)}
    if scripts != before:
        settings.put(db, _BOTS, json.dumps(sorted(scripts)))
        refresh(db)
    db.execute("DELETE FROM stale_identities")


def refresh(db: sqlite3.Connection) -> None:
    """Work out again who everybody is."""
    _resolve(db, stored_identities(db), mailmap_rules(db))
    db.execute("DELETE FROM people WHERE name NOT IN (SELECT person FROM identities)")
    db.execute("DELETE FROM aliases WHERE kind = 'person' AND target NOT IN (SELECT name FROM people)")


def merge(db: sqlite3.Connection, name: str, into: str, reason: str | None = None) -> None:
    """Declare that `name` is the person called `into`."""
    name, into = names.person(db, name), names.person(db, into)
    if name == into:
        raise UsageError(f"both are {name} already")
    with transaction(db):
        row = dict(kind="same_person", subject=name, value=into, reason=reason, created_at=utc(datetime.now(UTC)))
        insert(db, "corrections", [row], on_conflict="REPLACE")
        refresh(db)


def unmerge(db: sqlite3.Connection, name: str) -> None:
    """Take back a `merge` of `name` into someone else."""
    with transaction(db):
        if not db.execute("DELETE FROM corrections WHERE kind = 'same_person' AND subject = ?", [name]).rowcount:
            raise NotFound(f"{name!r} has not been declared to be someone else")
        refresh(db)


def _resolve(db: sqlite3.Connection, some: dict[int, Person], rules: Mailmap) -> None:
    """Work out who these are, and rewrite the rows of those whose name or nature has changed."""
    scripts = _scripts(db)
    now = {
        number: replace(person, is_bot=True) if person.name in scripts else person
        for number, person in identities.resolve(some, rules, _declared_same(db)).items()
    }
    before = _people_of(db, some)
    stored, current = set(before.values()), set(now.values())
    db.executemany("DELETE FROM people WHERE name = ?", [(person.name,) for person in stored - current])
    insert(db, "people", list(map(asdict, current - stored)), on_conflict="REPLACE")
    in_use = {person.name for person in current}
    changed = []
    for number, person in now.items():
        old = before.get(number)
        if not old or (old.name, old.is_bot) != (person.name, person.is_bot):
            db.execute("UPDATE identities SET person = ? WHERE id = ?", [person.name, number])
            changed += [number] if old else []
        if old and old.name not in in_use:
            aliases.redirect(db, "person", old.name, person.name)
    if changed:
        insert(db, "stale_identities", [{"identity": number} for number in changed], on_conflict="IGNORE")
        _rewrite_names(db, json.dumps(changed))
    db.executemany("DELETE FROM aliases WHERE kind = 'person' AND alias = ?", [(p.name,) for p in current - stored])


def _people_of(db: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, ResolvedPerson]:
    rows = db.execute(
        """SELECT i.id, p.name, p.display_name, p.login, p.host, p.is_bot
           FROM json_each(?) j CROSS JOIN identities i ON i.id = j.value CROSS JOIN people p ON p.name = i.person""",
        [json.dumps(list(numbers))],
    )
    return {number: ResolvedPerson(*row) for number, *row in rows}


def _declared_same(db: sqlite3.Connection) -> list[tuple[str, str]]:
    return db.execute("SELECT subject, value FROM corrections WHERE kind = 'same_person' ORDER BY 1").fetchall()


def _scripts(db: sqlite3.Connection) -> set[str]:
    return set(json.loads(settings.get(db, _BOTS) or "[]"))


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

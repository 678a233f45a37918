"""What was forgotten, and taking it out of records that still have it."""

import hashlib
import sqlite3
from collections.abc import Iterable

from msgspec.structs import replace

from ingest.records import Discussion, Message, Person
from kb.merge.identities import full_name
from kb.merge.mails import identifier
from kb.merge.threading import is_submission


class Tombstones:
    """Names are kept as hashes, so that the file does not list what it was told to forget."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._digests = {digest for (digest,) in db.execute("SELECT digest FROM tombstones")}

    def bury_discussion(self, keys_and_message_ids: Iterable[str]) -> None:
        self._bury(f"discussion {name}" for name in keys_and_message_ids)

    def bury_person(self, sightings: Iterable[Person]) -> None:
        self._bury(name for person in sightings for name in _handles(person, bury=True))

    def bury_location(self, location: str) -> None:
        self._bury([f"location {location}"])

    def covers_location(self, location: str) -> bool:
        """Whether this place, or a file or folder that it lies in, was forgotten."""
        return bool(self._digests) and any(self._has(f"location {place}") for place in places(location))

    def covers_discussion(self, key_or_message_id: str) -> bool:
        return bool(self._digests) and self._has(f"discussion {key_or_message_id}")

    def redacted(self, records: list[Discussion]) -> list[Discussion]:
        """These records without what was forgotten."""
        if not self._digests:
            return records
        return [kept for record in records if (kept := self._redacted(record))]

    def _redacted(self, record: Discussion) -> Discussion | None:
        if self._is_buried(record):
            return None
        messages = self._without_forgotten(record.messages)
        if record.envelope and record.messages and not messages:
            return None
        if self._covers(record.author):
            record = replace(record, author=None, commits=())
        return replace(
            record, messages=messages, closed_by=None if self._covers(record.closed_by) else record.closed_by
        )

    def _is_buried(self, record: Discussion) -> bool:
        if record.key and self.covers_discussion(record.key):
            return True
        envelope = record.envelope
        if not envelope:
            return False
        own = identifier(record, envelope)
        # A new version, sent in reply to a forgotten one, is a discussion of its own.
        follows = not record.key and not (is_submission(record, envelope) and (envelope.part or 0) <= 1)
        if follows and any(map(self.covers_discussion, envelope.references[-1:])):
            self.bury_discussion([own])  # so that the replies to this reply are known too
        return self.covers_discussion(own)

    def _without_forgotten(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        kept = [(old, message) for old, message in enumerate(messages) if not self._covers(message.author)]
        # A parent that is named by its place in the record has moved or gone.
        moved = {f"@{old}": None for old in range(len(messages))} | {
            f"@{old}": f"@{new}" for new, (old, _) in enumerate(kept)
        }
        return tuple(replace(m, parent=moved.get(m.parent or "", m.parent)) for _, m in kept)

    def _covers(self, person: Person | None) -> bool:
        return person is not None and any(map(self._has, _handles(person, bury=False)))

    def _has(self, name: str) -> bool:
        return _digest(name) in self._digests

    def _bury(self, names: Iterable[str]) -> None:
        digests = set(map(_digest, names))
        self._db.executemany("INSERT OR IGNORE INTO tombstones (digest) VALUES (?)", [(digest,) for digest in digests])
        self._digests |= digests


def places(location: str) -> list[str]:
    """A location, and each file and folder that it lies in."""
    return [location[:end] for end, mark in enumerate(location + "/") if mark in "/\\," and end]


def _handles(person: Person, bury: bool) -> list[str]:
    handles = [f"login {person.login.casefold()}"] if person.login else []
    handles += [f"address {person.address}"] if person.address else []
    name = full_name(person.name) or (None if handles else person.name)
    # A namesake who has another login is someone else.
    return handles + ([f"name {name}"] if name and (bury or not person.login) else [])


def _digest(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="replace")).digest()[:16]

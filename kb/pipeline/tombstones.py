"""What was forgotten, remembered as hashes so that the file does not list it."""

import hashlib
import sqlite3
from collections.abc import Iterable
from functools import lru_cache

from ingest.records import Person
from kb.merge.identities import full_name, with_noreply_login
from kb.store.insert import insert


class Tombstones:
    """Forgotten places, discussions, mails, titles and people."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._digests = {digest for (digest,) in db.execute("SELECT digest FROM tombstones")}

    def __bool__(self) -> bool:
        return bool(self._digests)

    def bury_discussion(self, names: Iterable[str]) -> None:
        """Remember a discussion by its keys, Message-IDs and platform's id."""
        self._bury(f"discussion {name}" for name in names)

    def bury_mails(self, message_ids: Iterable[str]) -> None:
        """Remember a forgotten person's mails, so that a later reply's quotes of them are known."""
        self._bury(f"mail {name}" for name in message_ids)

    def bury_title(self, title: str, names: Iterable[str]) -> None:
        """Remember the title that a forgotten person gave the discussion or mail of these names."""
        self._bury(f"title {name} {title}" for name in names)

    def bury_person(self, own: Iterable[Person], others: Iterable[Person]) -> None:
        """Remember someone by every mark of their identities that none of the `others` bears."""
        taken = {mark for person in others for mark in _marks(person)}
        self._bury(mark for person in own for mark in _marks_to_bury(person) if mark not in taken)

    def bury_location(self, location: str) -> None:
        self._bury([f"location {location}"])

    def covers_location(self, location: str) -> bool:
        """Whether this place, or a file or folder that it lies in, was forgotten."""
        return bool(self) and any(self._has(f"location {place}") for place in places(location))

    def covers_discussion(self, name: str) -> bool:
        return self._has(f"discussion {name}")

    def covers_mail(self, message_id: str) -> bool:
        return self._has(f"mail {message_id}")

    def covers_title(self, title: str, names: Iterable[str]) -> bool:
        return any(self._has(f"title {name} {title}") for name in names)

    def covers_person(self, person: Person | None) -> bool:
        return bool(self) and person is not None and not self._digests.isdisjoint(_mark_digests(person))

    def _has(self, name: str) -> bool:
        return bool(self) and _digest(name) in self._digests

    def _bury(self, names: Iterable[str]) -> None:
        digests = set(map(_digest, names))
        insert(self._db, "tombstones", [{"digest": digest} for digest in digests], on_conflict="IGNORE")
        self._digests |= digests


def places(location: str) -> list[str]:
    """A location, and each file and folder that it lies in."""
    return [location[:end] for end, mark in enumerate(location + "/") if mark in "/\\," and end]


@lru_cache(maxsize=1 << 14)
def _mark_digests(person: Person) -> tuple[bytes, ...]:
    return tuple(map(_digest, _marks(person)))


def _marks(person: Person) -> list[str]:
    """The marks of which any one, if buried, shows this to be a forgotten person."""
    person = with_noreply_login(person)
    name, login = full_name(person.name), (person.login or "").casefold()
    marks = [_exact(person)]
    if login:
        # Format 1 knew no hosts, and its tombstones hold on all of them.
        marks += [f"login {login}", f"account {login} {person.host or ''}"]
    if person.address:
        marks += [f"address {person.address}", *(f"sender {person.address} {word}" for word in (name or "").split(" "))]
    # A namesake who has another login is someone else.
    if not login and (name or not person.address):
        marks.append(f"name {name or person.name}")
    return marks


def _marks_to_bury(person: Person) -> list[str]:
    person = with_noreply_login(person)
    name, login = full_name(person.name), (person.login or "").casefold()
    marks = [_exact(person), *([f"name {name}"] if name else [])]
    if login:
        marks += [f"account {login} {person.host or ''}", f"account {login} "]
    if person.address:
        words = [word for word in (name or "").split() if len(word) > 2]
        # Under another full name, whoever writes from an address such as a team's is someone else.
        is_personal = not words or any(word in person.address.partition("@")[0] for word in words)
        senders = [f"sender {person.address} {word}" for word in ("", *words)]
        marks += [*senders, f"address {person.address}"] if is_personal else senders
    return marks


def _exact(person: Person) -> str:
    return f"identity {[value or '' for value in (person.login, person.host, person.name, person.address)]}"


def _digest(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="replace")).digest()[:16]

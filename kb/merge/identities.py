"""Which sightings of people are one person, and what to call them. Pure."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ingest.records import Person

# An address that this many unrelated names write from belongs to a robot or a list.
SHARED_ADDRESS_NAMES = 3

_NOREPLY = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")

Mailmap = list[tuple[Person, Person]]


class Someone(Struct, frozen=True):
    name: str
    display_name: str | None
    login: str | None
    is_bot: bool


def resolve(seen: dict[int, Person], mailmap: Mailmap, same: list[tuple[str, str]]) -> dict[int, Someone]:
    """The person behind each sighting. `same` holds pairs of names that a user has declared to be one."""
    people = _mapped(seen, mailmap)
    groups = _Groups(people)
    groups.unite(lambda person: (person.login or "").casefold())
    shared = _shared_addresses(people.values())
    groups.unite(lambda person: person.address if person.address not in shared else None)
    groups.unite(lambda person: full_name(person.name))
    proper = {name.name for name, _ in mailmap}
    named = _named([[(number, people[number]) for number in group] for group in groups.all()], proper)
    for name, into in same:
        source, target = _called(name, named, people), _called(into, named, people)
        if source and target:
            named = {number: target if someone == source else someone for number, someone in named.items()}
    return named


@lru_cache(maxsize=1 << 17)
def full_name(name: str | None) -> str | None:
    """A name of two words or more, without case and accents; None for a lone first name."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name or "") if not unicodedata.combining(c))
    words = re.findall(r"\w+", plain.casefold())
    return " ".join(words) if sum(len(word) > 1 for word in words) > 1 and " " in plain.strip() else None


def _mapped(seen: dict[int, Person], mailmap: Mailmap) -> dict[int, Person]:
    rules: dict[tuple[str | None, str], list[Person]] = defaultdict(list)
    for proper, found in mailmap:
        rules[found.address, (found.name or "").casefold()].append(proper)
    people = {}
    for number, person in seen.items():
        exact = rules.get((person.address, (person.name or "").casefold()))
        for proper in (exact or rules.get((person.address, ""), [])) if person.address else ():
            person = replace(person, name=proper.name or person.name, address=proper.address or person.address)
        if not person.login and (match := _NOREPLY.fullmatch(person.address or "")):
            person = replace(person, login=match[1])
        people[number] = person
    return people


def _shared_addresses(people: Iterable[Person]) -> set[str]:
    names: dict[str, set[str]] = defaultdict(set)
    for person in people:
        if person.address and (name := full_name(person.name)):
            names[person.address].add(name)
    return {address for address, found in names.items() if _unrelated(found) >= SHARED_ADDRESS_NAMES}


def _unrelated(names: set[str]) -> int:
    words: set[str] = set()
    count = 0
    for name in sorted(names):
        count += words.isdisjoint(name.split())
        words.update(name.split())
    return count


class _Groups:
    """Union-find over sightings, which never puts two logins together."""

    def __init__(self, people: dict[int, Person]) -> None:
        self._people = people
        self._above = {number: number for number in people}
        self._login = {number: (person.login or "").casefold() for number, person in people.items()}

    def unite(self, by: Callable[[Person], str | None]) -> None:
        sharing: dict[str, list[int]] = defaultdict(list)
        for number, person in self._people.items():
            if value := by(person):
                sharing[value].append(number)
        for value in sorted(value for value, numbers in sharing.items() if len(numbers) > 1):
            roots = {self._root(number) for number in sharing[value]}
            logins = {self._login[root] for root in roots} - {""}
            if len(logins) > 1:
                # Those without a login could be either, and so stay apart from both.
                roots = {root for root in roots if not self._login[root]}
            top = max(roots, key=self._login.__getitem__, default=0)
            for root in roots:
                self._above[root] = top

    def all(self) -> list[list[int]]:
        groups = defaultdict(list)
        for number in self._people:
            groups[self._root(number)].append(number)
        return list(groups.values())

    def _root(self, number: int) -> int:
        while self._above[number] != number:
            self._above[number] = self._above[self._above[number]]
            number = self._above[number]
        return number


def _named(groups: list[list[tuple[int, Person]]], proper: set[str | None]) -> dict[int, Someone]:
    described = [(_described([person for _, person in group], proper), group) for group in groups]
    # On a clash a login keeps the bare name. Addresses only make the order repeatable.
    described.sort(key=lambda pair: (not pair[0].login, pair[0].name, min(p.address or "" for _, p in pair[1])))
    taken = Counter[str]()
    named = {}
    for someone, group in described:
        name = someone.name
        while taken[name.casefold()]:
            taken[someone.name.casefold()] += 1
            name = f"{someone.name} ({taken[someone.name.casefold()]})"
        taken[name.casefold()] += 1
        named.update(dict.fromkeys((number for number, _ in group), replace(someone, name=name)))
    return named


def _described(people: list[Person], proper: set[str | None]) -> Someone:
    def merit(name: str) -> tuple[object, ...]:
        cased = name not in (name.lower(), name.upper())
        return (
            name in proper,
            bool(full_name(name)),
            "?" not in name,
            cased,
            not name.isascii(),
            -len(name),
            name,
        )

    login = min((person.login for person in people if person.login), default=None)
    display_name = max((person.name for person in people if person.name), key=merit, default=None)
    address = min((person.address for person in people if person.address), default="")
    # One automatic reply from someone's address does not make them a bot; an account's type does.
    is_bot = all(p.is_bot for p in people) or any(p.is_bot and p.login for p in people)
    return Someone(login or display_name or address, display_name, login, is_bot)


def _called(name: str, named: dict[int, Someone], people: dict[int, Person]) -> Someone | None:
    """Who has this name now, or had it before a login or a fuller name became known."""
    now = [someone for someone in named.values() if someone.name == name]
    before = [named[n] for n, person in people.items() if name in (person.login, person.name, person.address)]
    return min(now or before, key=lambda someone: someone.name, default=None)

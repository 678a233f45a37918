"""Which identities (a login, a name and an address, as one input gave them) are one person, and what to call them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ingest.records import Person
from kb.merge.keys import GITHUB

_NOREPLY = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")
_CLASH_SUFFIX = re.compile(r"(?: \([^()]*+\))++$")

Mailmap = list[tuple[Person, Person]]


class ResolvedPerson(Struct, frozen=True):
    """A row of `people`."""

    name: str
    display_name: str | None
    login: str | None
    host: str | None
    is_bot: bool


def resolve(seen: dict[int, Person], mailmap: Mailmap, same: list[tuple[str, str]]) -> dict[int, ResolvedPerson]:
    """The person behind each identity. `same` holds pairs of names that a user has declared to be one."""
    people = _with_sole_hosts(mapped(seen, mailmap))
    groups = _UnionFind(people)
    groups.unite(lambda person: person.login and (person.login.casefold(), person.host))
    owners = _owners_of_shared_addresses(people)
    groups.unite(lambda person: person.address and _at_address(person, owners.get(person.address)), any_login=True)
    groups.unite(lambda person: full_name(person.name))
    proper = {name.name for name, _ in mailmap}
    named = _named([[(number, people[number]) for number in group] for group in groups.all()], proper)
    for name, into in same:
        source, target = _called(name, named, people), _called(into, named, people)
        if source and target:
            named = {number: target if person == source else person for number, person in named.items()}
    return named


def tokens(*names: str | None) -> set[str]:
    """The forms in which these logins, names and addresses could equal another's.

    Identities that no chain of shared tokens connects have no effect on each other.
    """
    plain = [_CLASH_SUFFIX.sub("", name).casefold() for name in names if name]
    return {*plain, *filter(None, map(full_name, names))}


@lru_cache(maxsize=1 << 17)
def full_name(name: str | None) -> str | None:
    """A name of two words or more, without case and accents; None for a lone first name."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name or "") if not unicodedata.combining(c))
    words = re.findall(r"\w+", plain.casefold())
    return " ".join(words) if sum(len(word) > 1 for word in words) > 1 and " " in plain.strip() else None


def mapped(seen: dict[int, Person], mailmap: Mailmap) -> dict[int, Person]:
    """These identities as the mailmap spells them, and with the login that a private GitHub address holds."""
    rules: dict[tuple[str | None, str], list[Person]] = defaultdict(list)
    for proper, found in mailmap:
        rules[found.address, (found.name or "").casefold()].append(proper)
    people = {}
    for number, person in seen.items():
        exact = rules.get((person.address, (person.name or "").casefold()))
        for proper in (exact or rules.get((person.address, ""), [])) if person.address else ():
            person = replace(person, name=proper.name or person.name, address=proper.address or person.address)
        people[number] = with_noreply_login(person)
    return people


def with_noreply_login(person: Person) -> Person:
    """The identity, with the login that its private GitHub address holds."""
    match = None if person.login else _NOREPLY.fullmatch(person.address or "")
    return replace(person, login=match[1], host=GITHUB) if match else person


def _with_sole_hosts(people: dict[int, Person]) -> dict[int, Person]:
    """These identities, where a login from an input that names no host has the only host on which it is known."""
    hosts: dict[str, set[str]] = defaultdict(set)
    for person in people.values():
        if person.login and person.host:
            hosts[person.login.casefold()].add(person.host)
    sole = {login: min(found) for login, found in hosts.items() if len(found) == 1}
    return {
        number: replace(person, host=sole.get(person.login.casefold())) if person.login and not person.host else person
        for number, person in people.items()
    }


def _owners_of_shared_addresses(people: dict[int, Person]) -> dict[str, dict[str, str]]:
    """For each address that several people write from: each full name, and the first spelling of that person's."""
    names: dict[str, set[str]] = defaultdict(set)
    for person in people.values():
        if person.address and (name := full_name(person.name)):
            names[person.address].add(name)
    shared = {}
    for address, found in names.items():
        mailbox = address.partition("@")[0]
        owners: dict[str, str] = {}
        for name in sorted(found):
            owners[name] = next((owners[other] for other in owners if _is_variant(name, other, mailbox)), name)
        # A mailbox that spells out a whole name is that person's, who may also go by another.
        is_personal = any(all(word in mailbox for word in name.split()) for name in found)
        if len(set(owners.values())) > 1 + is_personal:
            shared[address] = owners
    return shared


def _is_variant(name: str, other: str, mailbox: str) -> bool:
    """Whether two full names at one address could be one person's, as with "Bob Lind" and "Robert Lind"."""
    if _is_latin(name) != _is_latin(other):
        return True  # they cannot be compared
    words, others = name.split(), other.split()
    common = {word for word in words if len(word) > 1 and word in others}
    same_initials = (name[0], words[-1][0]) == (other[0], others[-1][0])
    return len(common) > 1 or (bool(common) and (same_initials or any(w in mailbox for w in words + others if w[2:])))


def _is_latin(name: str) -> bool:
    return any("a" <= letter <= "z" for letter in name)


def _at_address(person: Person, owners: dict[str, str] | None) -> Hashable:
    return (person.address, owners.get(full_name(person.name) or "", person.name)) if owners else person.address


class _UnionFind:
    """Sets of identities. No set has two logins on one host."""

    def __init__(self, people: dict[int, Person]) -> None:
        self._people = people
        self._above = {number: number for number in people}
        self._logins = {n: {(p.host, p.login.casefold())} if p.login else set() for n, p in people.items()}

    def unite(self, by: Callable[[Person], Hashable], any_login: bool = False) -> None:
        """Join those for whom `by` gives one value; with `any_login`, also if they have other logins on other hosts."""
        sharing: dict[Hashable, list[int]] = defaultdict(list)
        for number, person in self._people.items():
            if value := by(person):
                sharing[value].append(number)
        for value in sorted((value for value, numbers in sharing.items() if len(numbers) > 1), key=repr):
            roots = {self._root(number) for number in sharing[value]}
            logins = {login for root in roots for login in self._logins[root]}
            hosts = {host for host, _ in logins}
            apart = not any_login or None in hosts or len(hosts) < len(logins)
            if apart and len({login for _, login in logins}) > 1 and sum(bool(self._logins[r]) for r in roots) > 1:
                # Those without a login could be either, and so stay apart from both.
                roots, logins = {root for root in roots if not self._logins[root]}, set()
            top = min(roots, default=0)
            for root in roots:
                self._above[root], self._logins[root] = top, logins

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


def _named(groups: list[list[tuple[int, Person]]], proper: set[str | None]) -> dict[int, ResolvedPerson]:
    def precedence(pair: tuple[ResolvedPerson, list[tuple[int, Person]]]) -> tuple[object, ...]:
        # On a clash a login keeps the bare name, GitHub's first. Addresses only make the order repeatable.
        person, group = pair
        address = min(identity.address or "" for _, identity in group)
        return not person.login, person.host != GITHUB, person.host or "~", person.name, address

    described = [(_described([identity for _, identity in group], proper), group) for group in groups]
    taken = Counter[str]()
    named = {}
    for person, group in sorted(described, key=precedence):
        name = f"{person.name} ({person.host})" if taken[person.name.casefold()] and person.host else person.name
        while taken[name.casefold()]:
            taken[person.name.casefold()] += 1
            name = f"{person.name} ({taken[person.name.casefold()]})"
        taken[name.casefold()] += 1
        named.update(dict.fromkeys((number for number, _ in group), replace(person, name=name)))
    return named


def _described(people: list[Person], proper: set[str | None]) -> ResolvedPerson:
    def merit(name: str) -> tuple[object, ...]:
        cased = name not in (name.lower(), name.upper())
        return name in proper, bool(full_name(name)), "?" not in name, cased, not name.isascii(), -len(name), name

    accounts = (person for person in people if person.login)
    account = min(accounts, key=lambda p: (p.host != GITHUB, p.login, p.host or "~"), default=Person())
    display_name = max((person.name for person in people if person.name), key=merit, default=None)
    address = min((person.address for person in people if person.address), default="")
    # One automatic reply from someone's address does not make them a bot; an account's type does.
    is_bot = all(p.is_bot for p in people) or any(p.is_bot and p.login for p in people)
    return ResolvedPerson(account.login or display_name or address, display_name, account.login, account.host, is_bot)


def _called(name: str, named: dict[int, ResolvedPerson], people: dict[int, Person]) -> ResolvedPerson | None:
    """Who has this name now, or had it before a login or a fuller name became known, or a clash ended."""
    now = [person for person in named.values() if person.name == name]
    before = [named[n] for n, p in people.items() if name in (p.login, p.name, p.address, f"{p.login} ({p.host})")]
    return min(now or before, key=lambda person: person.name, default=None)

"""Who wrote a mail that has no header, from what the rest of the page shows. Where it does not, nobody."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from ingest.pages.threads.copies import MailCopy
from ingest.records import Person

_OPENING = 40
_SHORTEST_NAME = 3


def _name_words(person: Person) -> list[str]:
    return re.findall(r"\w++", (person.name or "").lower())


def differ(one: Person, other: Person) -> bool:
    """Whether these are plainly two people. A first name alone agrees with any full name that holds it."""
    first, second = set(_name_words(one)), set(_name_words(other))
    same_address = one.address is not None and one.address == other.address
    return bool(first and second) and not same_address and not (first <= second or second <= first)


class Participants:
    """Everyone whom the page's quoted headers name."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._by_name: dict[str, Person] = {}
        self._by_address: dict[str, Person] = {}
        for person in people:
            if person.name and (person.name not in self._by_name or not self._by_name[person.name].address):
                self._by_name[person.name] = person
            if person.name and person.address:
                self._by_address.setdefault(person.address, person)
        self._by_short_name: dict[str, list[Person]] = {}
        for person in self._by_name.values():
            parts = _name_words(person)
            initials = "".join(part[0] for part in parts)
            nicknames = [parts[0][:end] for end in range(_SHORTEST_NAME, 8)] if parts else []
            for short in dict.fromkeys([*parts, *nicknames, initials]):
                self._by_short_name.setdefault(short, []).append(person)

    def __contains__(self, person: Person) -> bool:
        return person.name in self._by_name

    def completed(self, person: Person) -> Person:
        """The person, with the address or the name that another header gives."""
        if not person.name:
            return self._by_address.get(person.address or "", person)
        return replace(person, address=person.address or self._by_name.get(person.name, person).address)

    def signed(self, name: str) -> Person | None:
        """The person whom a signature means: "-Ada" is the page's only Ada, if it has just one."""
        matches = self._by_short_name.get(name.lower().replace(".", ""), [])
        if len(matches) == 1:
            return matches[0]
        # Initials alone name nobody, but "Bo" does.
        return self.completed(Person(name=name)) if len(name) > 1 and not name.isupper() else None


def addressee(copy: MailCopy, habits: dict[str | None, list[MailCopy]]) -> Person | None:
    """The one to whom the quoted mail was sent, if this unsigned reply is in their manner.

    Anyone in Cc or on the list may have replied instead, so the address alone proves nothing. `habits`
    has the other mails of each writer, by name.
    """
    head = copy.answers.head if copy.answers else None
    if not head or len(head.to) != 1:
        return None
    person = head.to[0]
    opening = copy.paragraphs[0].text[:_OPENING].lower() if copy.paragraphs else ""
    if set(_name_words(person)) & set(re.findall(r"\w++", opening)):
        return None
    others = habits.get(person.name, [])
    if any(other.signer for other in others):
        return None
    manners = [other.answers.head.is_block for other in others if other.answers and other.answers.head]
    return person if (all(manners) if manners else not head.cc) else None

"""Git's `.mailmap`: which names and addresses are one person."""

import re

from ingest.records import Discussion, Person
from ingest.text.decoding import decode

_ENTRY = re.compile(r"([^<>#]*+)<([^<>]*+)>(?:([^<>#]*+)<([^<>]*+)>)?")


def entries(data: bytes) -> list[tuple[Person, Person]]:
    """Each line as (proper, as seen). Where it gives one address, that is the address of both."""
    found = []
    for line in decode(data).split("\n"):
        if entry := _ENTRY.match(line):
            name, address, seen_name, seen_address = entry.groups(default="")
            proper, seen = _person(name, address), _person(seen_name, seen_address or address)
            if seen.address:
                found.append((proper, seen))
    return found


def _person(name: str, address: str) -> Person:
    return Person(name=" ".join(name.split()) or None, address=address.strip().lower() or None)


def parse(data: bytes) -> list[Discussion]:
    """A mailmap holds no review: the store keeps it, and reads its `entries` when it names people."""
    return []

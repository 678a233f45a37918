"""Which messages a query's filters allow. This is known before anything is ranked."""

import re
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from kb.errors import KnowledgeBaseError, UsageError
from kb.fields import FIELDS, Field
from kb.search.arrays import Ints, Mask, gathered
from kb.search.catalog.tables import Catalog
from kb.store import names
from kb.text import dates

Filters = dict[str, list[str]]

YEAR = 10**10


@dataclass(frozen=True)
class Selection:
    """What the filters allow.

    `threads` marks the rows of `Catalog.threads` that satisfy every filter on threads at once.
    """

    messages: Mask
    threads: Mask
    # For each filter on threads, the stored values that were asked for.
    of_threads: dict[str, set[str]]


def gather(inline: Filters, given: Mapping[str, object]) -> Filters:
    """Inline filters and keyword arguments as one. Empty values are no filter."""
    filters: Filters = {}
    for name, value in [*inline.items(), *given.items()]:
        if name not in FIELDS:
            raise UsageError(f"there is no filter {name!r}; there are {', '.join(FIELDS)}")
        values = value if isinstance(value, list | tuple | set | frozenset) else [value]
        for each in values:
            if each is not None and (text := names.storable(str(each)).strip()):
                filters.setdefault(name, []).append(text)
    return filters


def resolved(db: sqlite3.Connection, catalog: Catalog, filters: Filters) -> Filters:
    """The same filters, each value once and spelled as facets spell it. Dates and globs stay as they are."""

    def spelled(field: Field, value: str) -> str:
        if field.takes == "date" or (field.takes == "part" and field.name != "project"):
            return value
        stored = _stored(db, catalog, field, value)
        return stored[0] if len(stored) == 1 else value

    return {name: list(dict.fromkeys(spelled(FIELDS[name], v) for v in values)) for name, values in filters.items()}


def is_name(db: sqlite3.Connection, catalog: Catalog, name: str, value: str) -> bool:
    """Whether the file has this value, of several words, for the filter."""
    field = FIELDS[name]
    if field.takes == "person":
        return bool(names.people(db, value))
    if field.takes == "part":
        return any(value.lower() in each.lower() for each in catalog.names[name] if " " in each)
    try:
        return field.takes != "key" and bool(
            _span(name, value) if field.takes == "date" else _stored(db, catalog, field, value)
        )
    except KnowledgeBaseError:
        return False


def select(
    db: sqlite3.Connection, catalog: Catalog, filters: Filters, *, bots: bool, by_proposal: bool = False
) -> Selection:
    """The messages that satisfy every filter. With `by_proposal`, each version has its proposal's ending."""
    messages = (catalog.messages["used"] if bots or "role" in filters else catalog.humans).copy()
    threads = np.ones(len(catalog.threads["message"]), bool)
    of_threads = {}
    for name in sorted(filters, key=lambda name: name != "reviewer"):
        field = FIELDS[name]
        if field.takes == "date":
            messages &= _in_time(catalog.messages["time"], name, filters[name])
            continue
        wanted = {stored for value in filters[name] for stored in _stored(db, catalog, field, value)}
        if field.of == "thread":
            of_threads[name] = wanted
            threads &= gathered(_among(catalog, name, wanted), catalog.threads[name])
        elif name == "reviewer":
            messages = _written_by(catalog, wanted, messages)
        elif field.of == "message":
            messages &= gathered(_among(catalog, name, wanted), catalog.messages[name])
        else:
            messages &= gathered(_discussions(db, catalog, field, wanted, by_proposal), catalog.messages["discussion"])
    if of_threads:
        speaking = np.zeros(catalog.size, bool)
        speaking[catalog.threads["message"][threads]] = True
        messages &= speaking
    return Selection(messages, threads, of_threads)


def values_of(catalog: Catalog, field: Field, by_proposal: bool) -> Ints:
    """The field's code for each discussion."""
    codes: Ints = catalog.discussions[field.name]
    return codes[catalog.proposals] if by_proposal and field.of == "proposal" else codes


def _written_by(catalog: Catalog, people: set[str], allowed: Mask) -> Mask:
    """The allowed messages of these people. To name a bot is to ask for its messages."""
    mask = np.zeros(catalog.size, bool)
    for person in people:
        theirs = catalog.messages["reviewer"] == catalog.code("reviewer", person)
        mask |= usual if (usual := theirs & allowed).any() else theirs
    return mask


def _in_time(time: Ints, name: str, values: list[str]) -> Mask:
    firsts, lasts = zip(*(_span(name, value) for value in values), strict=True)
    mask: Mask
    if name == "since":
        mask = time >= max(firsts)
    elif name == "until":
        mask = (time > 0) & (time <= min(lasts))
    else:
        mask = np.isin(time // YEAR, [first // YEAR for first in firsts])
    return mask


def _span(name: str, value: str) -> tuple[int, int]:
    """The first and last moment of a user's date, as the catalog writes times."""
    first, last = (int(re.sub(r"\D", "", end).ljust(14, "0")) for end in dates.period(value, name))
    return first, last


def _discussions(db: sqlite3.Connection, catalog: Catalog, field: Field, wanted: set[str], by_proposal: bool) -> Mask:
    if field.column:
        having: Mask = _among(catalog, field.name, wanted).take(values_of(catalog, field, by_proposal))
        return having
    counts = np.zeros(len(catalog.proposals), np.int32)
    for value in wanted:
        if field.takes == "key":
            counts[db.execute("SELECT id FROM discussions WHERE key = ?", [value]).fetchone()[0]] += 1
        else:
            counts[catalog.topics["discussion"][catalog.topics["topic"] == catalog.code("topic", value)]] += 1
    return counts >= (len(wanted) if field.all_required else 1)


def _among(catalog: Catalog, column: str, wanted: Iterable[str]) -> Mask:
    return np.isin(np.arange(len(catalog.names[column])), [catalog.code(column, name) for name in wanted])


def _stored(db: sqlite3.Connection, catalog: Catalog, field: Field, value: str) -> list[str]:
    """The stored names that a typed value stands for."""
    match field.takes:
        case "person":
            return [names.person(db, value)]
        case "key":
            return [names.discussion(db, value)]
        case "topic":
            # Slow to import, and few searches need it.
            from kb.derive import topics

            return [value if catalog.code("topic", value) > 0 else topics.resolve(db, value)]
        case "choice":
            choice = re.sub("[ -]", "_", value.lower())
            if choice not in field.choices:
                raise UsageError(f"there is no {field.name} {value!r}; choose from {', '.join(field.choices)}")
            return [choice]
        case _:
            return names.matching(field.name, value, catalog.names[field.name][1:])

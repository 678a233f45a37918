"""Which messages a query's filters allow. This is settled before anything is ranked."""

import difflib
import fnmatch
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np

from kb.derive import topics
from kb.errors import NotFound, UsageError
from kb.model import DECISIONS, OUTCOMES, ROLES
from kb.search.arrays import Mask
from kb.search.catalog.tables import Catalog
from kb.search.query import FILTERS, well_formed
from kb.store import names

Filters = dict[str, list[str]]

YEAR = 10**10
OF_THREADS = ("outcome", "path", "function")
_CHOICES = {
    "decision": DECISIONS,
    "outcome": OUTCOMES,
    "kind": ("description", "comment", "review", "inline", "mail", "recovered"),
    "role": ROLES,
}  # fmt: skip
_PERIOD = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")


@dataclass(frozen=True)
class Selection:
    """`spots` marks the rows of `Catalog.spots` that satisfy every filter on threads at once."""

    messages: Mask
    spots: Mask
    # The outcomes, paths and functions that were asked for.
    names: dict[str, set[str]]

    def fits(self, *thread: str | None) -> bool:
        """Whether a thread with this outcome, path and function was asked for."""
        pairs = zip(OF_THREADS, thread, strict=True)
        return all(value in self.names[column] for column, value in pairs if column in self.names)


def gather(inline: Filters, given: Mapping[str, object]) -> Filters:
    """Inline filters and keyword arguments as one. Empty values are no filter."""
    filters: Filters = {}
    for name, value in [*inline.items(), *given.items()]:
        if name not in FILTERS:
            raise UsageError(f"there is no filter {name!r}; there are {', '.join(FILTERS)}")
        values = value if isinstance(value, list | tuple | set | frozenset) else [value]
        for each in values:
            if each is not None and (text := well_formed(str(each)).strip()):
                filters.setdefault(name, []).append(text)
    return filters


def select(db: sqlite3.Connection, catalog: Catalog, filters: Filters, *, bots: bool) -> Selection:
    """Of several values of a filter any will do, but every topic is required."""
    asks_for_bots = bots or "reviewer" in filters or "role" in filters
    messages = (catalog.messages["used"] if asks_for_bots else catalog.humans).copy()
    spots = np.ones(len(catalog.spots["message"]), bool)
    of_threads = {}
    for name, values in filters.items():
        if name in OF_THREADS:
            of_threads[name] = set(_names(db, catalog, name, values))
            spots &= _among(catalog, name, of_threads[name])[catalog.spots[name]]
        else:
            messages &= _mask(db, catalog, name, values)
    if of_threads:
        speaking = np.zeros(catalog.size, bool)
        speaking[catalog.spots["message"][spots]] = True
        messages &= speaking
    return Selection(messages, spots, of_threads)


def _mask(db: sqlite3.Connection, catalog: Catalog, name: str, values: list[str]) -> Mask:
    time = catalog.messages["time"]
    mask: Mask
    match name:
        case "since":
            mask = time >= max(period(name, value)[0] for value in values)
        case "until":
            mask = (time > 0) & (time <= min(period(name, value)[1] for value in values))
        case "year":
            mask = np.isin(time // YEAR, [period(name, value)[0] // YEAR for value in values])
        case "reviewer" | "kind" | "role":
            column = "person" if name == "reviewer" else name
            mask = _among(catalog, column, _names(db, catalog, name, values))[catalog.messages[column]]
        case _:
            mask = _discussions(db, catalog, name, values)[catalog.messages["discussion"]]
    return mask


def _discussions(db: sqlite3.Connection, catalog: Catalog, name: str, values: list[str]) -> Mask:
    ids = np.arange(len(catalog.discussions["decision"]))
    wanted = _names(db, catalog, name, values)
    if name == "discussion":
        sql = "SELECT id FROM discussions WHERE key = ?"
        return np.isin(ids, [db.execute(sql, [key]).fetchone()[0] for key in wanted])
    if name == "topic":
        having = (catalog.topics["topic"] == catalog.code("topic", topic) for topic in wanted)
        return np.asarray(np.all([np.isin(ids, catalog.topics["discussion"][rows]) for rows in having], axis=0))
    column = "person" if name == "author" else name
    mask: Mask = _among(catalog, column, wanted)[catalog.discussions[column]]
    return mask


def _among(catalog: Catalog, column: str, wanted: Iterable[str]) -> Mask:
    return np.isin(np.arange(len(catalog.names[column])), [catalog.code(column, name) for name in wanted])


def _names(db: sqlite3.Connection, catalog: Catalog, name: str, values: list[str]) -> list[str]:
    """The stored names that the user's values stand for."""
    resolvers: dict[str, Callable[[sqlite3.Connection, str], str]] = {
        "reviewer": names.person,
        "author": names.person,
        "discussion": names.discussion,
        "topic": topics.resolve,
    }
    if name in resolvers:
        return [resolvers[name](db, value) for value in values]
    if name in _CHOICES:
        return [_choice(name, value) for value in values]
    return [found for value in values for found in _matching(catalog, name, value)]


def _choice(name: str, value: str) -> str:
    choice = re.sub("[ -]", "_", value.lower())
    if choice not in _CHOICES[name]:
        raise UsageError(f"there is no {name} {value!r}; choose from {', '.join(_CHOICES[name])}")
    return choice


def _matching(catalog: Catalog, name: str, value: str) -> list[str]:
    """The project, path or function of that name; else those that have it as a part, or fit it as a glob."""
    if catalog.code(name, value) > 0:
        return [value]
    known = catalog.names[name][1:]
    joint = "::" if name == "function" else "/"

    def framed(text: str) -> str:
        parts = text.lower().replace("\\", "/").replace("." if name == "function" else joint, joint)
        return joint + parts.removeprefix("./").strip(joint) + joint

    fits = re.compile(fnmatch.translate(f"*{framed(value)}*")).match
    found = [each for each in known if fits(framed(each))]
    if not found and name == "project":
        near = difflib.get_close_matches(value, known, 1, 0.4)
        raise NotFound(f"no project {value!r}" + (f"; did you mean {near[0]!r}?" if near else ""))
    return found


def period(name: str, value: str) -> tuple[int, int]:
    """The first and last moment of a year, month, day or instant, as the catalog writes times."""
    try:
        if found := _PERIOD.fullmatch(value):
            year, month, day = (int(part or 1) for part in found.groups())
            date(year, month, day)
            digits = "".join(part.zfill(2) for part in found.groups() if part)
            return int(digits.ljust(14, "0")), int(digits.ljust(14, "9"))
        moment = datetime.fromisoformat(value)
        instant = int((moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y%m%d%H%M%S"))
    except (ValueError, OverflowError):
        raise UsageError(f"{name} takes a date such as 2024, 2024-03 or 2024-03-31, not {value!r}") from None
    return instant, instant

"""Pages through a list by time, for services whose offsets shift as they change and fail when they are deep."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from ingest.forges import sync
from ingest.items import BadInput


class TimedEntries(NamedTuple):
    """One answer of the service: each entry with the time that it is sorted by, latest first."""

    entries: list[tuple[str, sync.ListEntry]]
    has_more: bool
    total: int | None = None


def page(after: str | None, answers: Callable[[datetime | None], Iterator[TimedEntries]]) -> sync.ListPage:
    """The page at this position. `answers` gives the service's successive pages of what is no later than a time.

    A position is a second and the numbers already seen in it, since any number of entries may share one.
    """
    second, seen = msgspec.json.decode(after, type=tuple[str, list[int]]) if after else ("", [])
    # Services keep fractions of a second, which the records' times drop.
    until = datetime.fromisoformat(second) + timedelta(seconds=1) if second else None
    earlier = None
    for answer in answers(until):
        entries = []
        for at, entry in answer.entries:
            if not second or at < second or (at == second and entry.number not in seen):
                second, seen = at, [*(seen if at == second else ()), entry.number]
                entries.append(replace(entry, after=msgspec.json.encode([second, seen]).decode()))
        if entries or not answer.has_more:
            return sync.ListPage(entries, entries[-1].after if answer.has_more else None, answer.total)
        if answer.entries == earlier:
            break
        earlier = answer.entries
    raise BadInput("the server's pages do not advance")

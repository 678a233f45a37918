"""Reads an archive that can be asked for a span of days: newest first, and never the same span twice.

The cursor says on which day the archive was last `checked`, the date of the `newest` mail seen, how far
back the reading has `reached`, and which spans `failed`.
"""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from ingest.items import Checkpoint, Event, Item, Progress, Request
from ingest.sources import downloads
from ingest.text import dates

# The first day, and the day after the last.
Span = tuple[date, date]

BEGINNING = date(1970, 1, 1)
# Mail can be held up, for moderation or by a mirror, and then appear under an earlier date.
_OVERLAP = timedelta(days=7)
_DATE = re.compile(rb"^Date:[ \t]*+(.{1,80})", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Archive:
    project: str | None
    # Gives None for a span without mail.
    fetch: Callable[[Span], AbstractContextManager[downloads.Download | None]]
    # Where the next span starts, given where it ends and how many mails each span so far has held.
    start_before: Callable[[date, list[int]], date]
    # Where the archive seems to begin, to tell how much is left.
    first_day: date | None = None


def today() -> date:
    return datetime.now(UTC).date()


def day(time: str | None) -> date | None:
    return date.fromisoformat(time[:10]) if time else None


def month_before(end: date) -> date:
    """The first of the month that holds the day before `end`."""
    return (end - timedelta(days=1)).replace(day=1)


class Reading:
    """One run over an archive."""

    def __init__(self, archive: Archive, request: Request) -> None:
        self._archive = archive
        self._parts = downloads.Parts(archive.project)
        self._today = today()
        # Somewhere it is tomorrow already.
        self._end = self._today + timedelta(days=2)
        self._first = max(day(request.since) or BEGINNING, BEGINNING)
        cursor = request.cursor
        self._checked = day(cursor.get("checked"))
        self._newest = day(cursor.get("newest"))
        self._reached = day(cursor.get("reached")) or self._end
        self._failed: list[Span] = [
            (date.fromisoformat(start), date.fromisoformat(end)) for start, end in cursor.get("failed", [])
        ]
        # Neighbouring spans may share the mail at their border.
        self._previous: set[int] = set()
        self.mails = 0

    def events(self) -> Iterator[Event]:
        for span in list(self._failed):
            self._failed.remove(span)
            yield from self._read(span)
            yield self._checkpoint()
        if self._checked:
            yield from self._catch_up(self._checked)
        self._checked = self._today
        yield from self._go_back()
        yield self._checkpoint()

    def _catch_up(self, checked: date) -> Iterator[Event]:
        """Oldest first, so that an interruption leaves no gap."""
        recent = max(checked - _OVERLAP, self._first)
        # The archive may lag behind the clock by any time, so the first span goes back to its last mail.
        start = max(min(recent, self._newest or self._reached), self._first)
        while start < self._end:
            end = min(max(start, recent) + timedelta(days=31), self._end)
            yield from self._read((start, end))
            self._checked, start = min(end, self._today), end
            yield self._checkpoint()

    def _go_back(self) -> Iterator[Event]:
        counts: list[int] = []
        latest, earliest = self._reached, max(self._first, self._archive.first_day or BEGINNING)
        while self._reached > self._first:
            start = max(self._archive.start_before(self._reached, counts), self._first)
            if start >= self._reached:
                self._reached = self._first
                break
            counts.append((yield from self._read((start, self._reached))))
            self._reached = start
            yield self._checkpoint()
            if BEGINNING < earliest <= start:
                yield Progress((latest - start).days, (latest - earliest).days, "days")
            else:
                yield Progress(self.mails, None, "mails")

    def _read(self, span: Span) -> Generator[Event, None, int]:
        seen: set[int] = set()
        with self._archive.fetch(span) as download:
            if download and not (yield from self._new(self._parts.read(download), seen)):
                self._failed.append(span)
        self._previous = seen
        return len(seen)

    def _new(self, events: Generator[Event, None, bool], seen: set[int]) -> Generator[Event, None, bool]:
        while True:
            try:
                event = next(events)
            except StopIteration as stop:
                return bool(stop.value)
            if isinstance(event, Item):
                seen.add(hash(event.data))
                if hash(event.data) in self._previous:
                    continue
                self._note(event.data)
            yield event

    def _note(self, mail: bytes) -> None:
        self.mails += 1
        header = _DATE.search(mail)
        sent = day(dates.parse(header[1].decode("latin-1"))) if header else None
        if sent and sent <= self._end:
            self._newest = max(sent, self._newest or sent)

    def _checkpoint(self) -> Checkpoint:
        days = {"checked": self._checked, "newest": self._newest, "reached": self._reached}
        failed = [[start.isoformat(), end.isoformat()] for start, end in self._failed]
        return Checkpoint({name: value.isoformat() for name, value in days.items() if value} | {"failed": failed})

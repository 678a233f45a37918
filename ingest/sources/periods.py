"""Reads an archive that can be asked for a span of days: newest first, and never the same span twice.

The cursor says on which day the archive was last `checked`, the date of the `newest` mail seen, how far
back the reading has `reached`, and which spans `failed`.
"""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from ingest import http
from ingest.items import BadInput, Checkpoint, Event, Failure, Item, Progress, Request
from ingest.sources import downloads
from ingest.text import dates

# The first day, and the day after the last.
Span = tuple[date, date]

BEGINNING = date(1970, 1, 1)
# Mail can be held up, for moderation or by a mirror, and then appear under an earlier date.
_OVERLAP = timedelta(days=7)
_DAMAGED_DAYS_IN_A_ROW = 5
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
        self._damaged_days = 0
        self.mails = 0

    def events(self) -> Iterator[Event]:
        for span in list(self._failed):
            self._failed.remove(span)
            yield from self._read(span)
            # Days that are known to be bad say nothing of the server.
            self._damaged_days = 0
            yield self._checkpoint()
        if self._checked:
            yield from self._catch_up(self._checked)
        self._checked = self._today
        yield from self._go_back()
        yield self._checkpoint()

    def _catch_up(self, checked: date) -> Iterator[Event]:
        """Read the periods since the last sync, oldest first, so that an interruption leaves no gap."""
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
        yield from self._read_around_damage(span, seen)
        self._previous = seen
        return len(seen)

    def _read_around_damage(self, span: Span, seen: set[int]) -> Iterator[Event]:
        """A server that streams its answer breaks off at a mail that it cannot write. Halving finds that mail's day."""
        failures: list[Failure] = []
        try:
            with self._archive.fetch(span) as download:
                for event in self._parts.read(download) if download else ():
                    if isinstance(event, Failure) and download and event.location == download.location:
                        failures.append(event)
                    elif not isinstance(event, Item) or self._is_new(event.data, seen):
                        yield event
                is_damaged = bool(failures and download and download.response.is_success)
        except http.BrokenOff as error:
            failures, is_damaged = [Failure(f"the mail of {span[0]}", str(error))], True
        start, end = span
        if is_damaged and (end - start).days > 1:
            middle = start + (end - start) // 2
            yield from self._read_around_damage((middle, end), seen)
            yield from self._read_around_damage((start, middle), seen)
            return
        yield from failures
        self._failed += [span] if failures else []
        self._damaged_days = self._damaged_days + 1 if is_damaged else 0
        if self._damaged_days >= _DAMAGED_DAYS_IN_A_ROW:
            raise BadInput(f"every answer is damaged: {failures[0].cause}")

    def _is_new(self, mail: bytes, seen: set[int]) -> bool:
        is_new = hash(mail) not in seen and hash(mail) not in self._previous
        seen.add(hash(mail))
        if is_new:
            self._note(mail)
        return is_new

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

"""Keeps up with a repository: once through all its pull requests, then through those that changed."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import msgspec

from ingest.forges.github.client import index, queries, rest
from ingest.forges.github.client.api import Api
from ingest.forges.github.client.details import Details
from ingest.items import Checkpoint, Event, Failure, Progress, Request
from ingest.text import times

# GitHub's lists lag a little behind its writes.
_OVERLAP = timedelta(minutes=10)
_UNIT = "pull requests"
_GROWTH = 2


class Mark(msgspec.Struct):
    """How the repository stood as a walk began: its latest change, and the changes just before that."""

    latest: str | None = None
    recent: dict[str, str] = {}


class Walk(msgspec.Struct):
    """One pass down the list, to its end or to the first pull request last changed before `floor`."""

    mark: Mark
    floor: str | None
    total: int | None
    after: str | None = None
    done: int = 0

    @property
    def order(self) -> index.Order:
        # The order of creation does not shift under a long backfill.
        return "UPDATED_AT" if self.floor else "CREATED_AT"


class State(msgspec.Struct):
    """The cursor. All that changed before `mark` is stored, apart from the pull requests in `failed`."""

    mark: Mark | None = None
    walk: Walk | None = None
    edits_until: str | None = None
    failed: list[int] = []


class Repository:
    def __init__(self, api: Api, request: Request) -> None:
        self._api = api
        self._request = request
        self._details = Details(api)
        self._state = msgspec.convert(request.cursor, State)
        self._met: set[int] = set()
        self._size = queries.PAGE

    def read(self) -> Iterator[Event]:
        state = self._state
        is_first_run = state.mark is None and state.walk is None
        failed_before = list(state.failed)
        if state.walk:
            yield from self._walk(state.walk, None)
        top = self._page("UPDATED_AT", None)
        state.walk = self._plan(top)
        yield from self._walk(state.walk, top if state.walk.floor else None)
        if not is_first_run:
            yield from self._stragglers(failed_before)

    def _plan(self, top: index.Page) -> Walk:
        changes = {str(entry.number): entry.updated_at for entry in top.entries.values()}
        latest = max(changes.values(), default=None)
        recent = {number: at for number, at in changes.items() if at >= (_before(latest) or "")}
        self._state.edits_until = self._state.edits_until or latest
        before = _before(self._state.mark.latest) if self._state.mark else None
        floor = max(filter(None, [before, self._request.since]), default=None)
        if floor is None:
            total: int | None = top.total
        elif top.next is None or min(changes.values(), default="") < floor:
            total = sum(at >= floor for at in changes.values())
        else:
            total = index.count(self._api, floor)
        return Walk(Mark(latest, recent), floor, total)

    def _walk(self, walk: Walk, page: index.Page | None) -> Iterator[Event]:
        yield Progress(walk.done, walk.total, _UNIT)
        while True:
            page = page or self._page(walk.order, walk.after)
            entries = {at: each for at, each in page.entries.items() if each.updated_at >= (walk.floor or "")}
            yield from self._take(walk, entries)
            if page.next is None or len(entries) < len(page.entries):
                break
            walk.after, page = page.next, None
            yield self._checkpoint()
        self._state.mark, self._state.walk = walk.mark, None
        yield Progress(walk.done, walk.done, _UNIT)
        yield self._checkpoint()

    def _take(self, walk: Walk, entries: dict[str, index.Entry]) -> Iterator[Event]:
        """Fetches what is wanted of one page of the list, with a checkpoint after each call."""
        known = self._state.mark.recent if self._state.mark else {}
        changed = [each for each in entries.values() if known.get(str(each.number)) != each.updated_at]
        self._met.update(each.number for each in changed)
        places = {each.number: (count, at) for count, (at, each) in enumerate(entries.items(), walk.done + 1)}
        end = walk.done + len(entries)
        for numbers, events in self._fetch([each.number for each in changed if index.is_wanted(each, self._request)]):
            yield from events
            walk.done, walk.after = places[numbers[-1]]
            yield self._checkpoint()
            yield self._progress(walk)
        walk.done = end
        yield self._progress(walk)

    def _stragglers(self, failed_before: list[int]) -> Iterator[Event]:
        """What failed last time, and pull requests whose comments were edited without touching them."""
        edited, until = rest.edited(self._api, self._state.edits_until, self._request.notify)
        for _, events in self._fetch(sorted({*failed_before, *edited} - self._met, reverse=True)):
            yield from events
            yield self._checkpoint()
        self._state.edits_until = until
        yield self._checkpoint()

    def _fetch(self, numbers: Sequence[int]) -> Iterator[tuple[list[int], list[Event]]]:
        for batch in self._details.batches(numbers):
            failed = [number for number, events in batch.items() if isinstance(events[-1], Failure)]
            self._state.failed = [number for number in self._state.failed if number not in batch] + failed
            yield list(batch), [event for events in batch.values() for event in events]

    def _page(self, order: index.Order, after: str | None) -> index.Page:
        page = index.page(self._api, order, after, self._size, described=self._request.wants is not None)
        # A size that was too much for GitHub is approached again slowly.
        self._size = min(queries.PAGE, page.size + _GROWTH)
        return page

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(msgspec.to_builtins(self._state))

    def _progress(self, walk: Walk) -> Progress:
        return Progress(walk.done, walk.total and max(walk.total, walk.done), _UNIT)


def _before(moment: str | None) -> str | None:
    valid = times.utc(moment)
    return times.utc(datetime.fromisoformat(valid) - _OVERLAP) if valid else None

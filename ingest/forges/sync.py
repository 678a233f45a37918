"""Keeps up with a project: once through all its discussions, newest first, then through those that changed.

A client provides a `Listing`. The cursor, the watermark, progress and the retrying of failures are here.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial

import msgspec

from ingest.forges.base import ReadResult
from ingest.items import BadInput, Checkpoint, Event, Failure, Progress, Request, Withdrawn
from ingest.text import times

# A service's lists lag a little behind its writes.
_OVERLAP = timedelta(minutes=10)


@dataclass(frozen=True)
class ListEntry:
    """One discussion in a list. `updated_at` is in the records' form of time."""

    number: int
    updated_at: str
    # The position that goes on just after this entry. Without one, an interrupted page is read again.
    after: str | None = None
    # False where the list shows that `Request.wants` would leave it out.
    is_wanted: bool = True


@dataclass(frozen=True)
class ListPage:
    """`next` is the position of the next page, and None on the last. `total` counts the whole list."""

    entries: list[ListEntry]
    next: str | None
    total: int | None = None


class Listing(ABC):
    """A project's changes, or its issues."""

    # What progress is counted in, such as "pull requests".
    unit: str

    @abstractmethod
    def page(self, after: str | None, *, by_creation: bool) -> ListPage:
        """The page at this position, or the first; the last updated first.

        With `by_creation` the last created should be first if the service can, as that order does not shift.
        """

    @abstractmethod
    def fetch(self, numbers: Sequence[int]) -> Iterator[dict[int, list[ReadResult]]]:
        """What became of each, in order, a call's worth at a time. One with a Failure is tried at each sync."""

    def count(self, since: str) -> int | None:
        """How many changed since then, if the service will say."""
        return None

    def edited(self, since: str) -> tuple[set[int], str]:
        """Those edited since then with no change to `updated_at`, and the time up to which that is known."""
        return set(), since


class Watermark(msgspec.Struct):
    """How the list stood as a walk began: its latest change, and the changes just before that."""

    latest: str | None = None
    recent: dict[str, str] = {}


class Walk(msgspec.Struct):
    """One pass down the list, to its end or to the first entry last changed before `floor`."""

    mark: Watermark
    floor: str | None
    total: int | None
    after: str | None = None
    done: int = 0


class SyncState(msgspec.Struct):
    """The cursor. All that changed before `mark` is stored, apart from the numbers in `failed`."""

    mark: Watermark | None = None
    walk: Walk | None = None
    edits_until: str | None = None
    failed: list[int] = []
    issues: "SyncState | None" = None


def follow(request: Request, changes: Listing | None, issues: Listing | None = None) -> Iterator[Event]:
    """All that is new since `request.cursor`: the changes, then the issues if they are asked for."""
    state = msgspec.convert(request.cursor, SyncState)

    def checkpoint() -> Checkpoint:
        return Checkpoint(msgspec.to_builtins(state))

    if changes:
        yield from _Follower(changes, state, request.since, checkpoint, partial(request.stored, False)).read()
    if issues and request.issues:
        state.issues = state.issues or SyncState()
        yield from _Follower(issues, state.issues, request.since, checkpoint, partial(request.stored, True)).read()


def gone(request: Request, withdrawn: Withdrawn, error: BadInput) -> Iterator[Event]:
    """Withdraws a source's one discussion, which its forge no longer shows. Raises `error` if it was never read."""
    is_issue = bool(request.stored(True))
    if not (request.cursor or is_issue or request.stored(False)):
        raise error
    yield replace(withdrawn, is_issue=is_issue)
    yield Checkpoint({"gone": True})


@dataclass
class _Follower:
    listing: Listing
    state: SyncState
    since: str | None
    checkpoint: Callable[[], Checkpoint]
    stored: Callable[[], Collection[int]]
    listed: set[int] = field(default_factory=set)

    def read(self) -> Iterator[Event]:
        state = self.state
        is_first_run = state.mark is None and state.walk is None
        failed_before = list(state.failed)
        met: set[int] = set()
        if state.walk:
            yield from self._walk(state.walk, None, met)
        top = self.listing.page(None, by_creation=False)
        state.walk = self._plan(top)
        yield from self._walk(state.walk, top if state.walk.floor else None, met)
        yield from self._unlisted() if is_first_run else self._catch_up(failed_before, met)

    def _plan(self, top: ListPage) -> Walk:
        changes = {str(entry.number): entry.updated_at for entry in top.entries}
        latest = max(changes.values(), default=None)
        # One that has only just changed may change again under the same time: GitLab moves it once a minute at most.
        stable_before = times.utc(datetime.now(UTC) - _OVERLAP) or ""
        recent = {number: at for number, at in changes.items() if (_before(latest) or "") <= at < stable_before}
        self.state.edits_until = self.state.edits_until or latest
        before = _before(self.state.mark.latest) if self.state.mark else None
        floor = max(filter(None, [before, self.since]), default=None)
        if floor is None:
            total = top.total
        elif top.next is None or min(changes.values(), default="") < floor:
            total = sum(at >= floor for at in changes.values())
        else:
            total = self.listing.count(floor)
        return Walk(Watermark(latest, recent), floor, total)

    def _walk(self, walk: Walk, page: ListPage | None, met: set[int]) -> Iterator[Event]:
        yield self._progress(walk)
        while True:
            page = page or self.listing.page(walk.after, by_creation=walk.floor is None)
            entries = [each for each in page.entries if each.updated_at >= (walk.floor or "")]
            yield from self._take(walk, entries, met)
            if page.next is None or len(entries) < len(page.entries):
                break
            walk.after, page = page.next, None
            yield self.checkpoint()
        self.state.mark, self.state.walk = walk.mark, None
        yield Progress(walk.done, walk.done, self.listing.unit)
        yield self.checkpoint()

    def _take(self, walk: Walk, entries: list[ListEntry], met: set[int]) -> Iterator[Event]:
        """Fetches what is wanted of one page of the list, with a checkpoint after each call."""
        known = self.state.mark.recent if self.state.mark else {}
        changed = [each for each in entries if known.get(str(each.number)) != each.updated_at]
        met.update(each.number for each in changed)
        self.listed.update(each.number for each in entries)
        places = {each.number: (count, each.after) for count, each in enumerate(entries, walk.done + 1)}
        end = walk.done + len(entries)
        for numbers, results in self._fetch([each.number for each in changed if each.is_wanted]):
            yield from results
            walk.done, after = places[numbers[-1]]
            walk.after = after or walk.after
            yield self.checkpoint()
            yield self._progress(walk)
        walk.done = end
        yield self._progress(walk)

    def _catch_up(self, failed_before: list[int], met: set[int]) -> Iterator[Event]:
        """Fetches what failed last time, and what was edited without moving up the list."""
        since = self.state.edits_until
        edited, until = self.listing.edited(since) if since else (set(), None)
        for _, results in self._fetch(sorted({*failed_before, *edited} - met, reverse=True)):
            yield from results
            yield self.checkpoint()
        self.state.edits_until = until
        yield self.checkpoint()

    def _unlisted(self) -> Iterator[Event]:
        """Asks for each stored one that the whole list lacked, since no service announces a deletion."""
        # With an empty list, it is rather the tracker that was turned off, and the file may be all that is left of it.
        missing = set(self.stored()) - self.listed if self.listed else ()
        for _, results in self._fetch(sorted(missing, reverse=True)):
            yield from results
            yield self.checkpoint()

    def _fetch(self, numbers: Sequence[int]) -> Iterator[tuple[list[int], list[ReadResult]]]:
        for batch in self.listing.fetch(numbers):
            failed = [number for number, results in batch.items() if any(isinstance(o, Failure) for o in results)]
            self.state.failed = [number for number in self.state.failed if number not in batch] + failed
            yield list(batch), [result for results in batch.values() for result in results]

    def _progress(self, walk: Walk) -> Progress:
        return Progress(walk.done, walk.total and max(walk.total, walk.done), self.listing.unit)


def _before(moment: str | None) -> str | None:
    valid = times.utc(moment)
    return times.utc(datetime.fromisoformat(valid) - _OVERLAP) if valid else None

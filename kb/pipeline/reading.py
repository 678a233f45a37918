"""Reading sources from start to end: `ingest` and `sync`."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import PurePath

from ingest.items import BadInput, Checkpoint, Event, Failure, Ignored, Item, Progress, Request, Withdrawn
from ingest.sources import is_remote, read
from kb import derive
from kb.derive.judges import Judges
from kb.errors import UsageError
from kb.pipeline import git, sources
from kb.pipeline.finalize import finalize
from kb.pipeline.intake import Intake
from kb.pipeline.results import Report
from kb.pipeline.scope import Scope, widest
from kb.pipeline.sources import Options, Source
from kb.pipeline.withdrawals import Holdings
from kb.progress import Reporter
from kb.store.names import storable
from kb.text import dates
from kb.workers import Workers

# During a backfill, decisions and topics are derived this often, so that the file is useful meanwhile.
DERIVE_EVERY_SECONDS = 60


def options(
    project: str | None,
    since: str | None,
    topics: Sequence[str],
    paths: Sequence[str],
    issues: bool,
    internal: bool,
    link_pattern: str | None,
) -> Options:
    """What a user typed, checked and fit to be stored."""
    if link_pattern and not link_pattern.startswith(("https://", "http://")):
        raise UsageError(f"a link pattern is a URL such as https://lists.example.org/{{id}}, not {link_pattern!r}")
    first = dates.period(since, "since").first if since else None
    scope = Scope(first, tuple(map(storable, topics)), tuple(map(storable, paths)))
    return Options(project and storable(project), (scope,), issues, internal, link_pattern and storable(link_pattern))


def ingest(db: sqlite3.Connection, addresses: Sequence[str], options: Options, reporter: Reporter) -> Report:
    """Read these sources, and return what that did."""
    return _read_all(db, [sources.prepare(db, address, options) for address in addresses], reporter)


def sync(db: sqlite3.Connection, full: bool, reporter: Reporter) -> Report:
    """Read what is new in the remembered sources, or with `full` all of them, and return what that did."""
    remembered = sources.remembered(db)
    return _read_all(db, [replace(source, cursor={}) for source in remembered] if full else remembered, reporter)


def all_missing(addresses: Sequence[str]) -> Report | None:
    """The report of a run whose every source is a mistyped path, which should leave no file behind."""
    for address in addresses:
        path = os.path.expanduser(address.removeprefix(git.PREFIX))
        if address == sources.STDIN or is_remote(address) or os.path.lexists(path):
            return None
    return Report(failures=[Failure(storable(address), "no such file or folder") for address in addresses])


def _read_all(db: sqlite3.Connection, wanted: Sequence[Source], reporter: Reporter) -> Report:
    report = Report()
    progress = _ReadingProgress(wanted, reporter)
    with closing(Judges(db)) as judges:
        with closing(Workers()) as workers:
            intake = Intake(db, workers, report)
            for source in wanted:
                try:
                    if git.is_source(source.name):
                        since = widest(list(source.options.scopes)).since
                        report.commits += git.read(db, source.name, source.options.project, since, reporter)
                        intake.checkpoint(source)
                    else:
                        held = Holdings(db, source.name)
                        events = progress.measured(source, _events(source, held, reporter))
                        _read(source, held, _deriving_meanwhile(db, events, judges), intake, report)
                    complete = True
                except BadInput as error:  # what came before the fault is stored
                    intake.fail(source, source.name, str(error))
                    complete = False
                intake.end(source, complete)
            intake.close()
        finalize(db, reporter, judges)
    return report


def _deriving_meanwhile(db: sqlite3.Connection, events: Iterable[Event], judges: Judges) -> Iterator[Event]:
    """These events. After a checkpoint that is not the source's last, what is stored may be derived."""
    derive_at = time.monotonic() + DERIVE_EVERY_SECONDS
    is_due = False
    for event in events:
        if is_due and isinstance(event, Item):
            began = time.monotonic()
            derive.refresh(db, Reporter(), judges)
            is_due, derive_at = False, time.monotonic() + max(DERIVE_EVERY_SECONDS, 10 * (time.monotonic() - began))
        yield event
        judges.begin()
        is_due |= isinstance(event, Checkpoint) and time.monotonic() > derive_at


def _read(source: Source, held: Holdings, events: Iterable[Event], intake: Intake, report: Report) -> None:
    items = not_understood = 0
    for event in events:
        match event:
            case Item():
                items += 1
                intake.take(source, event)
            case Failure(location, cause):
                intake.fail(source, location, cause)
            case Withdrawn() if cluster := held.cluster(event):
                intake.withdraw(source, cluster)
            case Ignored():
                not_understood += not event.understood
                report.ignore(event)
            case Checkpoint(cursor):
                intake.checkpoint(replace(source, cursor=cursor))
    if not_understood and not items and not source.cursor:
        intake.fail(source, source.name, "nothing in it was understood")


class _ReadingProgress:
    """Shows the files of a run as one task, however many sources name them. A service counts in its own unit."""

    def __init__(self, wanted: Sequence[Source], reporter: Reporter) -> None:
        self._reporter = reporter
        local = [source.name for source in wanted if os.path.exists(source.name) and source.name != sources.STDIN]
        self._sizes = {name: _size(name) for name in local} if len(local) > 1 else {}
        self._total = sum(self._sizes.values())
        self._done = 0

    def measured(self, source: Source, events: Iterable[Event]) -> Iterator[Event]:
        """These events, with each `Progress` shown."""
        task = f"Reading {source.name if is_remote(source.name) else PurePath(source.name).name}"
        size = self._sizes.get(source.name)
        for event in events:
            if not isinstance(event, Progress):
                yield event
            elif size is None:
                self._reporter.progress(task, event.done, event.total, event.unit)
            else:
                done = self._done + (size * event.done // event.total if event.total else 0)
                self._reporter.progress(f"Reading {len(self._sizes):,} sources", done, self._total, "bytes")
        self._done += size or 0


def _size(path: str) -> int:
    """The bytes in a file, or in all files of a folder."""
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names] or [path]
    return sum(os.path.getsize(file) for file in files if os.path.isfile(file))


def _events(source: Source, held: Holdings, reporter: Reporter) -> Iterator[Event]:
    scopes = source.options.scopes
    scope = widest(list(scopes))

    def wants(title: str | None, labels: Sequence[str], files: Sequence[str]) -> bool:
        return any(one.wants(title, labels, files) for one in scopes)

    return read(
        Request(
            source=source.address,
            since=scope.since,
            topics=scope.topics,
            paths=scope.paths,
            wants=wants if all(one.is_selective for one in scopes) else None,
            issues=source.options.issues,
            internal=source.options.internal,
            cursor=source.cursor,
            stored=held.numbers,
            notify=reporter.notice,
        )
    )

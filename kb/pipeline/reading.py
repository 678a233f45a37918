"""Reading sources from start to end: `ingest` and `sync`."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import PurePath

from ingest.items import BadInput, Checkpoint, Event, Failure, Ignored, Item, Progress, Request
from ingest.sources import is_remote, read
from kb import derive
from kb.errors import UsageError
from kb.pipeline import git, sources
from kb.pipeline.finalize import finalize
from kb.pipeline.forecast import Forecast
from kb.pipeline.intake import Intake
from kb.pipeline.report import Report
from kb.pipeline.scope import Scope, widest
from kb.pipeline.sources import Options, Source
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
    return _read_all(db, (sources.prepare(db, address, options) for address in addresses), reporter)


def sync(db: sqlite3.Connection, full: bool, reporter: Reporter) -> Report:
    remembered = sources.remembered(db)
    return _read_all(db, [replace(source, cursor={}) for source in remembered] if full else remembered, reporter)


def all_missing(addresses: Sequence[str]) -> Report | None:
    """The report of a run whose every source is a mistyped path, which should leave no file behind."""
    for address in addresses:
        path = os.path.expanduser(address.removeprefix(git.PREFIX))
        if address == sources.STDIN or is_remote(address) or os.path.lexists(path):
            return None
    return Report(failures=[Failure(storable(address), "no such file or folder") for address in addresses])


def _read_all(db: sqlite3.Connection, wanted: Iterable[Source], reporter: Reporter) -> Report:
    report = Report()
    with closing(Workers()) as workers:
        intake = Intake(db, workers, report)
        for source in wanted:
            intake.end(source, complete=_read(db, source, intake, report, reporter))
        intake.close()
    finalize(db, reporter)
    return report


def _read(db: sqlite3.Connection, source: Source, intake: Intake, report: Report, reporter: Reporter) -> bool:
    """Whether the source was read to its end. If not, what came before the fault is stored."""
    forecast = Forecast(db)
    task = f"Reading {source.name if is_remote(source.name) else PurePath(source.name).name}"
    derive_at = time.monotonic() + DERIVE_EVERY_SECONDS
    try:
        if git.is_source(source.name):
            since = widest(list(source.options.scopes)).since
            report.commits += git.read(db, source.name, source.options.project, since, reporter)
            intake.checkpoint(source)
            return True
        for event in _events(source, reporter):
            match event:
                case Item():
                    intake.take(source, event)
                case Failure(location, cause):
                    intake.fail(source, location, cause)
                case Ignored():
                    report.ignored += 1
                case Progress(done, total, unit):
                    reporter.progress(task, done, total, unit)
                    if line := forecast.line(event):
                        reporter.notice(line)
                case Checkpoint(cursor):
                    intake.checkpoint(replace(source, cursor=cursor))
                    if (began := time.monotonic()) > derive_at:
                        derive.refresh(db, Reporter())
                        derive_at = time.monotonic() + max(DERIVE_EVERY_SECONDS, 10 * (time.monotonic() - began))
    except BadInput as error:
        intake.fail(source, source.name, str(error))
        return False
    return True


def _events(source: Source, reporter: Reporter) -> Iterator[Event]:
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
            notify=reporter.notice,
        )
    )

"""Reading sources from start to end: `ingest` and `sync`."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import PurePath

from ingest.items import BadInput, Checkpoint, Event, Failure, Ignored, Item, Progress, Request
from ingest.sources import is_remote, read
from kb import derive
from kb.pipeline import sources
from kb.pipeline.forecast import Forecast
from kb.pipeline.intake import Intake
from kb.pipeline.report import Report
from kb.pipeline.scope import widest
from kb.pipeline.settling import settle
from kb.pipeline.sources import Source, printable
from kb.pipeline.workers import Workers
from kb.progress import Reporter
from kb.store.connection import transaction

# During a backfill, decisions and topics are derived this often, so that the file is useful meanwhile.
DERIVE_EVERY_SECONDS = 60


def read_all(db: sqlite3.Connection, wanted: list[Source], reporter: Reporter) -> Report:
    report = Report()
    with closing(Workers()) as workers:
        for source in wanted:
            earlier = len(report.failures)
            complete = _read(db, source, Intake(db, source, workers, report), report, reporter)
            with transaction(db):
                sources.finish(db, source, report.failures[earlier:], complete)
    settle(db, reporter)
    return report


def _read(db: sqlite3.Connection, source: Source, intake: Intake, report: Report, reporter: Reporter) -> bool:
    """Whether the source was read to its end. If not, what came before the fault is stored."""
    forecast = Forecast(db)
    task = f"Reading {source.name if is_remote(source.name) else PurePath(source.name).name}"
    derive_at = time.monotonic() + DERIVE_EVERY_SECONDS
    complete = True
    try:
        for event in _events(source, reporter):
            match event:
                case Item():
                    intake.take(event)
                case Failure(location, cause):
                    report.failures.append(Failure(printable(location), printable(cause)))
                case Ignored():
                    report.ignored += 1
                case Progress(done, total, unit):
                    reporter.progress(task, done, total, unit)
                    if line := forecast.line(event):
                        reporter.notice(line)
                case Checkpoint(cursor):
                    intake.commit(cursor)
                    if (began := time.monotonic()) > derive_at:
                        derive.refresh(db, Reporter())
                        derive_at = time.monotonic() + max(
                            DERIVE_EVERY_SECONDS, 10 * (time.monotonic() - began)
                        )
    except BadInput as error:
        report.failures.append(Failure(source.name, printable(str(error))))
        complete = False
    intake.close(complete)
    return complete


def _events(source: Source, reporter: Reporter) -> Iterator[Event]:
    scope = widest(list(source.options.scopes))
    return read(
        Request(
            source=source.address,
            since=scope.since,
            topics=scope.topics,
            paths=scope.paths,
            cursor=source.cursor,
            notify=reporter.notice,
        )
    )

"""Parsing and deriving everything again from the kept inputs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

from kb.pipeline import git
from kb.pipeline.assembler import Assembler
from kb.pipeline.finalize import finalize
from kb.pipeline.forecast import Forecast
from kb.pipeline.parsing import Parsed, parse_all
from kb.pipeline.results import Report
from kb.progress import Reporter
from kb.store import compaction, inputs, settings
from kb.store.connection import transaction
from kb.store.format import OUTDATED, VERSION
from kb.workers import Workers

BATCH_INPUTS = 400


def upgrade(db: sqlite3.Connection, reporter: Reporter) -> None:
    """Fill what a migration added from the kept inputs. A run that is cut short starts again."""
    reporter.notice(f"Upgrading the file to format {VERSION}. This is done once, and takes as long as `rebuild`.")
    for failure in rebuild(db, Forecast(db, reporter, embeds=False)).failures:
        reporter.notice(f"Left as it was: {failure.location}: {failure.cause}")
    with transaction(db):
        settings.put(db, OUTDATED, 0)
    try:
        compaction.shrink(db)
    except sqlite3.OperationalError as error:
        reporter.notice(f"The file is upgraded, but keeps its free room ({error}). A `snapshot` leaves that out.")


def rebuild(db: sqlite3.Connection, reporter: Reporter) -> Report:
    """Parse and derive everything again, and return what that changed.

    Cluster by cluster, in place: readers see each discussion either as it was or as it will be.
    """
    report = Report()
    total = db.execute("SELECT count(*) FROM inputs WHERE cluster IS NOT NULL").fetchone()[0]
    done = 0
    with closing(Workers()) as workers:
        assembler = Assembler(db, report, workers)

        def start(numbers: list[int]) -> Iterator[tuple[int, Parsed]]:
            batch = [inputs.get(db, number) for number in numbers]
            tasks = [(kept.format, assembler.packs.get(kept.id), kept.project) for kept in batch]
            wait = workers.hand_in(parse_all, tasks, worth_a_process=total > BATCH_INPUTS)
            return (pair for _ in tasks[:1] for pair in zip(numbers, wait(), strict=True))

        # `pairwise` starts the next batch's parsing before this one is written.
        for batch, _ in pairwise(map(start, [*_batches(db), []])):
            parsed = list(batch)
            _rewrite(db, assembler, parsed)
            done += len(parsed)
            reporter.progress("Parsing again", done, total, "inputs")
    with transaction(db):
        git.derive_again(db)
        settings.put(db, settings.UNFINALIZED, 1)
        settings.put(db, settings.UNRESOLVED, 1)
    finalize(db, reporter)
    stored = db.execute("SELECT count(*) FROM messages").fetchone()[0]
    report.already_there = max(stored - report.added - report.updated, 0)
    return report


def _batches(db: sqlite3.Connection) -> Iterator[list[int]]:
    batch: list[int] = []
    sql = "SELECT group_concat(id) FROM inputs WHERE cluster IS NOT NULL GROUP BY cluster"
    for (numbers,) in db.execute(sql).fetchall():
        batch += map(int, numbers.split(","))
        if len(batch) >= BATCH_INPUTS:
            yield batch
            batch = []
    yield batch


def _rewrite(db: sqlite3.Connection, assembler: Assembler, batch: list[tuple[int, Parsed]]) -> None:
    with transaction(db):
        for number, parsed in batch:
            kept = inputs.get(db, number)
            if parsed.error:
                inputs.drop_parsed(db, number)
                assembler.touch([kept.cluster])  # which reports it, and leaves its rows alone
            else:
                assembler.place_again(kept, parsed)
        assembler.write(force=True)

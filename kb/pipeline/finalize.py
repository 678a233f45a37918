"""What follows every change to the records."""

import sqlite3
from contextlib import nullcontext

from kb import derive
from kb.derive.judges import Judges
from kb.errors import KnowledgeBaseError
from kb.pipeline import people
from kb.progress import Reporter
from kb.search import index
from kb.store import packs, settings
from kb.store.compaction import compacting
from kb.store.connection import empty_log, transaction


def finalize(db: sqlite3.Connection, reporter: Reporter, judges: Judges | None = None) -> None:
    """Bring people, derived rows and the index up to date. It also finishes a run that was cut short."""
    packs.repack(db)
    has_changed = settings.get(db, settings.UNFINALIZED)
    if has_changed:
        with transaction(db):
            people.tidy(db)
    with compacting(db) if has_changed else nullcontext():
        derive.refresh(db, reporter, judges)
    if has_changed:
        with transaction(db):
            index.finish(db)
            settings.put(db, settings.UNFINALIZED, 0)
        db.execute("PRAGMA analysis_limit = 400")
        db.execute("ANALYZE")
    if settings.get(db, settings.UNPURGED) or settings.get(db, settings.UNSWEPT):
        # Purging and sweeping make temporary copies that grow with the file.
        db.execute("PRAGMA temp_store = FILE")
        with transaction(db):
            index.purge(db)
            settings.put(db, settings.UNPURGED, 0)
    if settings.get(db, settings.UNSWEPT):
        _sweep(db, reporter)


def _sweep(db: sqlite3.Connection, reporter: Reporter) -> None:
    """Rewrite the file, since forgotten text lingers in the unused parts of pages and in the write-ahead log."""
    db.execute("VACUUM")
    if not empty_log(db, wait=False):
        reporter.notice("Waiting for a program that is reading the file, and so keeps the forgotten text in it.")
        if not empty_log(db, wait=True):
            raise KnowledgeBaseError(
                "the forgotten text is out of the tables, but stays in the file while another program reads it: "
                "end that program, and run this command again"
            )
    with transaction(db):
        settings.put(db, settings.UNSWEPT, 0)

"""What follows every change to the records."""

import sqlite3

from kb import derive
from kb.pipeline import people
from kb.progress import Reporter
from kb.search import index
from kb.store import settings
from kb.store.connection import transaction


def settle(db: sqlite3.Connection, reporter: Reporter) -> None:
    """Bring people, derived rows and the index up to date. It also finishes a run that was cut short."""
    if settings.get(db, "unsettled"):
        with transaction(db):
            people.settle(db)
    derive.refresh(db, reporter)
    if settings.get(db, "unsettled"):
        with transaction(db):
            index.finish(db)
            settings.put(db, "unsettled", 0)
        db.execute("PRAGMA analysis_limit = 400")
        db.execute("ANALYZE")
    if settings.get(db, "unswept"):
        _sweep(db)


def _sweep(db: sqlite3.Connection) -> None:
    """After `forget`: deleted text lingers in old index segments, in vectors and in free pages."""
    # Both steps make temporary copies that grow with the file.
    db.execute("PRAGMA temp_store = FILE")
    with transaction(db):
        index.purge(db)
    db.execute("VACUUM")
    with transaction(db):
        settings.put(db, "unswept", 0)

"""Giving back the room that a large ingest leaves unused."""

import sqlite3

from kb.store import settings
from kb.store.connection import transaction

WORTH_IT_BYTES = 256 << 20
# A table without a rowid is an index too.
_INDEXES = """SELECT printf('"%w"', i.name) FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table'"""


def compact(db: sqlite3.Connection) -> None:
    """Pack the indexes and cut free pages off the file, if it is large and has doubled since that was last done.

    An index that grew row by row is an eighth empty. VACUUM would do too, but needs twice the file's size beside it.
    """
    pages, page_size = db.execute("SELECT * FROM pragma_page_count, pragma_page_size").fetchone()
    if pages * page_size < WORTH_IT_BYTES or pages < 2 * int(settings.get(db, settings.COMPACTED) or 0):
        return
    for (index,) in db.execute(_INDEXES).fetchall():
        # One at a time, so that the write-ahead log stays small.
        with transaction(db):
            db.execute(f"REINDEX {index}")
    with transaction(db):
        settings.put(db, settings.COMPACTED, pages)
    # `execute` would stop after the first page.
    db.executescript("PRAGMA incremental_vacuum")

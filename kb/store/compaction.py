"""Giving back the room that a large ingest leaves unused.

An index that grew row by row is an eighth empty. VACUUM would pack it too, but needs twice the file's size beside it.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kb.store import settings
from kb.store.connection import transaction

WORTH_IT_BYTES = 256 << 20


@contextmanager
def compacting(db: sqlite3.Connection) -> Iterator[None]:
    """Pack the indexes and cut free pages off the file, if it is large and has doubled since that was last done.

    Tables that have rows are done before the block, while other processes still have work, and the rest after it.
    """
    pages, page_size = db.execute("SELECT * FROM pragma_page_count, pragma_page_size").fetchone()
    if pages * page_size < WORTH_IT_BYTES or pages < 2 * (settings.get(db, settings.COMPACTED) or 0):
        yield
        return
    early = _filled_tables(db)
    _reindex(db, early)
    yield
    _reindex(db, [table for table in _filled_tables(db) if table not in early])
    with transaction(db):
        settings.put(db, settings.COMPACTED, pages)
    # `execute` would stop after the first page.
    db.executescript("PRAGMA incremental_vacuum")


def shrink(db: sqlite3.Connection) -> None:
    """Rewrite an upgraded file, a third of which is free, so that it can give pages back from then on."""
    db.execute("PRAGMA auto_vacuum = INCREMENTAL")
    db.execute("PRAGMA temp_store = FILE")
    try:
        db.execute("VACUUM")
    finally:
        db.execute("PRAGMA temp_store = MEMORY")


def _filled_tables(db: sqlite3.Connection) -> list[str]:
    # Users may add tables of their own, under any name.
    tables = db.execute("""SELECT name, printf('"%w"', name) FROM sqlite_master WHERE type = 'table' AND rootpage""")
    return [name for name, quoted in tables.fetchall() if db.execute(f"SELECT 1 FROM {quoted} LIMIT 1").fetchall()]


def _reindex(db: sqlite3.Connection, tables: Iterable[str]) -> None:
    for table in tables:
        # A table without a rowid is listed as an index too.
        for (index,) in db.execute("""SELECT printf('"%w"', name) FROM pragma_index_list(?)""", [table]).fetchall():
            # One at a time, so that the write-ahead log stays small.
            with transaction(db):
                db.execute(f"REINDEX {index}")

"""How a file says that it is a knowledge base, and of which release."""

import sqlite3
from pathlib import Path

from kb.errors import KnowledgeBaseError

APPLICATION_ID = int.from_bytes(b"RvKB")
VERSION = 2
# The setting that is on from a migration until the records have been rebuilt.
OUTDATED = "outdated"


def is_ours(db: sqlite3.Connection) -> bool:
    """Whether this is a knowledge base in this release's format."""
    return _marks(db) == (APPLICATION_ID, VERSION)


def version(db: sqlite3.Connection, path: Path) -> int:
    """The file's format; 0 if it is blank. Refuses what is not ours or is too new, without writing."""
    application, found = _marks(db)
    if application != APPLICATION_ID:
        if application or db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone():
            raise KnowledgeBaseError(f"{path} is not a reviewkb database; name another file with --db")
        return 0
    if found > VERSION:
        raise KnowledgeBaseError(
            f"{path} was made by a newer reviewkb (format {found}; this one reads up to {VERSION}): upgrade reviewkb"
        )
    return found


def _marks(db: sqlite3.Connection) -> tuple[int, int]:
    return db.execute("PRAGMA application_id").fetchone()[0], db.execute("PRAGMA user_version").fetchone()[0]

"""A consistent copy of the file, also while it is being written."""

import sqlite3
import tempfile
from pathlib import Path

from kb.errors import KnowledgeBaseError
from kb.store.connection import explained


def snapshot(db: sqlite3.Connection, target: Path) -> None:
    """The copy appears whole or not at all, and never in place of another file."""
    if target.exists():
        raise KnowledgeBaseError(f"{target} exists already: remove it, or name another file")
    try:
        with explained(target), tempfile.TemporaryDirectory(dir=target.parent, prefix=".reviewkb-") as folder:
            partial = Path(folder, "copy.db")
            db.execute("VACUUM INTO ?", [str(partial)])
            partial.replace(target)
    except OSError as error:
        raise KnowledgeBaseError(f"{target} cannot be written: {error.strerror}") from error

"""A consistent copy of the file, also while it is being written."""

import shutil
import sqlite3
import stat
import tempfile
from pathlib import Path

from kb.errors import KnowledgeBaseError
from kb.store.connection import explained


def snapshot(db: sqlite3.Connection, source: Path, target: Path) -> None:
    """Copy `source` with its permissions. The copy appears whole or not at all, and replaces no file."""
    if target.exists():
        raise KnowledgeBaseError(f"{target} exists already: remove it, or name another file")
    try:
        with explained(target), tempfile.TemporaryDirectory(dir=target.parent, prefix=".reviewkb-") as folder:
            partial = Path(folder, "copy.db")
            db.execute("VACUUM INTO ?", [str(partial)])
            shutil.copymode(source, partial)
            # The copy of a read-only file must still take an upgrade.
            partial.chmod(partial.stat().st_mode | stat.S_IWUSR)
            partial.replace(target)
    except OSError as error:
        raise KnowledgeBaseError(f"{target} cannot be written: {error.strerror}") from error

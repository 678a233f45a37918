"""Where the disposable caches are kept."""

import os
import sqlite3
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("REVIEWKB_CACHE") or platformdirs.user_cache_dir("reviewkb"))


def name_for(text: str) -> str:
    """A file name that stands for `text`."""
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def catalog_file(db: sqlite3.Connection) -> Path | None:
    """Where this database's catalog is cached. One that is in memory has no such place."""
    path = db.execute("PRAGMA database_list").fetchone()[2]
    return cache_folder() / "catalogs" / f"{name_for(os.path.realpath(path))}.npz" if path else None


def discard_catalog(db: sqlite3.Connection) -> None:
    if file := catalog_file(db):
        with suppress(OSError):
            file.unlink()

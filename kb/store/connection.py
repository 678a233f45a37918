"""Opening the file, and writing to it in transactions."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath

from kb.errors import KnowledgeBaseError
from kb.store import settings
from kb.store.format import OUTDATED, VERSION, is_ours, version

BUSY_SECONDS = 120
OLDEST_SQLITE = (3, 35)


def open_reader(path: Path | str) -> sqlite3.Connection:
    """A connection that cannot write, to a file that holds something."""
    path = Path(path)
    if not path.exists():
        raise KnowledgeBaseError(f"{path} does not exist: make it with `reviewkb ingest`, or name another")
    with explained(path):
        db, found = _open_read_only(path)
    if not found:
        db.close()
        raise KnowledgeBaseError(f"{path} holds nothing yet: fill it with `reviewkb ingest`")
    return db


def require_contents(path: Path) -> None:
    """Raise unless this is a knowledge base that something was ingested into."""
    open_reader(path).close()


def is_outdated(path: Path) -> bool:
    """Whether the file must be upgraded before it is read. Raises if it must, and cannot be written."""
    with closing(open_reader(path)) as db, explained(path):
        if is_ours(db) and not settings.get(db, OUTDATED):
            return False
    if not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)):
        raise KnowledgeBaseError(
            f"{path} was made by an earlier reviewkb and is read-only, so it cannot be upgraded in place: "
            "`reviewkb snapshot COPY` writes an upgraded copy"
        )
    return True


def _open_read_only(path: Path) -> tuple[sqlite3.Connection, int]:
    try:
        return _open(path, "mode=ro")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK":
            # A writer died, and its journal must be played back before anyone can read.
            _open(path, "mode=rw")[0].close()
            return _open(path, "mode=ro")
        if error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            # A file left in WAL mode needs side files, which a read-only medium cannot hold.
            return _open(path, "mode=ro&immutable=1")
        raise


def _open(path: Path, options: str) -> tuple[sqlite3.Connection, int]:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise KnowledgeBaseError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and reviewkb needs {'.'.join(map(str, OLDEST_SQLITE))} "
            "or later: use a Python that brings its own, such as uv's or conda's"
        )
    if path.is_dir():
        raise KnowledgeBaseError(f"{path} is a folder, not a database file")
    db = sqlite3.connect(
        f"{file_uri(path.resolve())}?{options}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        return db, version(db, path)
    except BaseException:
        db.close()
        raise


def file_uri(path: PurePath) -> str:
    """An absolute path as SQLite takes it: the server of a UNC path goes in the path, not the authority."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def open_writer(path: Path | str) -> sqlite3.Connection:
    """A connection to a file that is made or migrated if need be, in WAL mode so that readers go on."""
    path = Path(path)
    with explained(path):
        db, found = _open(path, "mode=rwc")
        try:
            if not found:
                # Mails, hunks and kept inputs would overflow the default page, and be slower to write.
                db.execute("PRAGMA page_size = 16384")
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            # What was deleted must not linger in free pages.
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA cache_size = -98304")
            db.execute("PRAGMA wal_autocheckpoint = 8192")
            if found < VERSION:
                from kb.store.migrations import migrate  # sqlite-utils is slow to import

                with transaction(db):
                    migrate(db)
            # A statement with a trigger copies each page that it changes, and would do so to a temporary file.
            # Not before the migration, whose statements change whole tables.
            db.execute("PRAGMA temp_store = MEMORY")
        except BaseException:
            db.close()
            raise
        return db


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """A writer that leaves a single self-contained file behind, unless a reader still has it open."""
    with explained(path), closing(open_writer(path)) as db:
        try:
            yield db
        finally:
            with suppress(sqlite3.Error):
                empty_log(db, wait=False)
                db.execute("PRAGMA busy_timeout = 0")
                db.execute("PRAGMA journal_mode = DELETE")


def empty_log(db: sqlite3.Connection, wait: bool) -> bool:
    """Move the write-ahead log into the file. False if a reader still needs the file as it was."""
    db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000 * wait}")
    is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    return not is_busy


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. The outermost one raises `settings.generation` if it changed a row."""
    nested = db.in_transaction
    changes = db.total_changes
    db.execute("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
    try:
        yield
        if not nested and db.total_changes != changes:
            db.execute(
                """INSERT INTO settings (name, value)
                   VALUES ('generation', 1) ON CONFLICT DO UPDATE SET value = value + 1"""
            )
        db.execute("RELEASE nested" if nested else "COMMIT")
    except BaseException:
        # On a full disk SQLite has rolled back already.
        if db.in_transaction:
            for statement in ("ROLLBACK TO nested", "RELEASE nested") if nested else ("ROLLBACK",):
                db.execute(statement)
        raise


_CAUSES = {
    "SQLITE_NOTADB": "is not a reviewkb database (not SQLite at all); name another file with --db",
    "SQLITE_CORRUPT": "is damaged: restore a copy, or ingest into a new file",
    "SQLITE_FULL": "cannot grow, as the disk is full: free some space and run the command again",
    "SQLITE_IOERR": "met a disk error (is the disk full?): mend that and run the command again",
    "SQLITE_READONLY": "is read-only",
    "SQLITE_CANTOPEN": "cannot be opened: check that its folder exists and may be written to",
    "SQLITE_BUSY": "is locked by another program: try again when that has finished",
    "SQLITE_ERROR_MISSING_COLLSEQ": "has an index that only another program can sort: drop it, and run this again",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about the file or the disk into errors that say what to do."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        code = name if name in _CAUSES else "_".join(name.split("_")[:2])
        if code not in _CAUSES:
            raise
        raise KnowledgeBaseError(f"{path} {_CAUSES[code]}") from error

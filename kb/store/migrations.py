"""The steps that bring a file to this release's format. A released step is never edited."""

import sqlite3
from collections.abc import Iterator
from importlib.resources import files

from sqlite_utils import Database, Migrations

from kb.store.format import APPLICATION_ID, OUTDATED

migrations = Migrations("reviewkb")


@migrations()
def m0001_first_format(db: Database) -> None:
    _run_folder(db, "0001")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


@migrations()
def m0002_revisions_and_standing(db: Database) -> None:
    _run_folder(db, "0002")
    # What is new is filled from the kept inputs, by whoever opens the file next.
    db.execute("INSERT INTO settings (name, value) SELECT ?, 1 WHERE EXISTS (SELECT 1 FROM inputs)", [OUTDATED])
    db.execute("PRAGMA user_version = 2")


def migrate(connection: sqlite3.Connection) -> None:
    """Apply the missing steps, inside the caller's transaction."""
    migrations.apply(Database(connection, execute_plugins=False, recursive_triggers=False))


def _run_folder(db: Database, name: str) -> None:
    folder = files("kb.store") / "schema" / name
    for script in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if script.name.endswith(".sql"):
            for statement in _statements(script.read_text(encoding="utf-8")):
                db.execute(statement)


def _statements(script: str) -> Iterator[str]:
    # `executescript` would commit first, and a crash could then leave half a schema.
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""

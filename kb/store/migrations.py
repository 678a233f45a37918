"""The steps that bring a file to this release's format. A released step is never edited."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from sqlite_utils import Database, Migrations

from kb.store.format import APPLICATION_ID, OUTDATED

migrations = Migrations("reviewkb")
_VIEWS_OF_FORMAT_1 = ("follow_ups", "dropped_proposals", "open_objections", "reviewers_by_topic", "review_times")


@migrations()
def m0001_first_format(db: Database) -> None:
    _run_folder(db, "0001")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


@migrations()
def m0002_revisions_and_standing(db: Database) -> None:
    with _users_views_aside(db):
        _run_folder(db, "0002")
    # What is new is filled from the kept inputs, by whoever opens the file next.
    db.execute("INSERT INTO settings (name, value) SELECT ?, 1 WHERE EXISTS (SELECT 1 FROM inputs)", [OUTDATED])
    db.execute("PRAGMA user_version = 2")


def migrate(connection: sqlite3.Connection) -> None:
    """Apply the missing steps, inside the caller's transaction."""
    migrations.apply(Database(connection, execute_plugins=False, recursive_triggers=False))


@contextmanager
def _users_views_aside(db: Database) -> Iterator[None]:
    """Keep them as they were written: renaming a table would point them at its new name, or fail on a broken one."""
    views = [view for view in db.views if view.name not in _VIEWS_OF_FORMAT_1]
    triggers = "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    written = [view.schema for view in views] + [sql for view in views for (sql,) in db.execute(triggers, [view.name])]
    for view in views:
        view.drop()
    yield
    for sql in written:
        db.execute(sql)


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

"""The functions that SQL can call, and why one failed."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kb.store import names

_latest = threading.local()


def register(db: sqlite3.Connection, searching: list[tuple[str, int, Callable[..., Any]]]) -> None:
    """Give `db` the `searching` functions, each with its number of arguments, and `person_name(text)`."""

    def person_name(text: object) -> str | None:
        return names.person(db, str(text)) if text else None

    for name, arguments, function in searching:
        db.create_function(name, arguments, _remembering_failure(function))
    # So that SQLite calls it once for a query, and uses the index of the column that it is compared with.
    db.create_function("person_name", 1, _remembering_failure(person_name), deterministic=True)


@contextmanager
def with_causes() -> Iterator[None]:
    """Raise what a function said in place of SQLite's "user-defined function raised exception"."""
    _latest.failure = None
    try:
        yield
    except sqlite3.OperationalError:
        if _latest.failure is None:
            raise
        raise sqlite3.OperationalError(str(_latest.failure)) from _latest.failure


def _remembering_failure(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: object) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            _latest.failure = error
            raise

    return call

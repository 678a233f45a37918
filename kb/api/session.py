"""The connections, locks and caches that the methods of `KnowledgeBase` share."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kb.api import functions
from kb.progress import Reporter
from kb.store import settings
from kb.store.connection import explained, is_outdated, open_reader, require_contents, writing
from kb.store.format import APPLICATION_ID, OUTDATED, is_ours

if TYPE_CHECKING:
    from sqlite_utils import Database

    from kb.search.engine import Searcher

PathLike = str | os.PathLike[str]


class Table(list[dict[str, Any]]):
    """The rows of a query, and its `columns`. The last of a name keeps it, and an earlier one is `NAME:1`, ..."""

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        names = [column[0] for column in cursor.description or ()]
        self.columns = [
            f"{name}:{names[: at + 1].count(name)}" if name in names[at + 1 :] else name
            for at, name in enumerate(names)
        ]
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in cursor)


class Session:
    """One file, with a reader that stays open and a writer that is opened for each job."""

    def __init__(self, path: PathLike = "reviews.db", *, reporter: Reporter | None = None) -> None:
        self.path = Path(path).expanduser()
        self._reporter = reporter or Reporter()
        self._db: sqlite3.Connection | None = None
        self._borrowed = False
        self._searcher: Searcher | None = None
        self._lock = threading.RLock()

    @classmethod
    def over(cls, connection: sqlite3.Connection) -> Self:
        """Read through a connection that stays the caller's."""
        base = cls(connection.execute("PRAGMA database_list").fetchone()[2])
        base._db, base._borrowed = connection, True
        if not is_ours(connection):
            base._upgrade()
        return base

    def through(self, connection: sqlite3.Connection) -> Self:
        """Return one that reads this file through `connection` and shares this one's caches, for a server's threads."""
        base = type(self)(self.path, reporter=self._reporter)
        base._db, base._borrowed, base._searcher = connection, True, self._engine
        return base

    @staticmethod
    def recognises(connection: sqlite3.Connection) -> bool:
        """Whether the file is a knowledge base, of any release."""
        return bool(connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)

    @staticmethod
    def is_current(connection: sqlite3.Connection) -> bool:
        """Whether the file is a knowledge base in this release's format."""
        return is_ours(connection)

    def connect(self) -> sqlite3.Connection:
        """Return a new read-only connection to the file as it is, for the caller to close."""
        return open_reader(self.path)

    def register(self, connection: sqlite3.Connection) -> None:
        """Give a connection to this file the search functions."""
        functions.register(connection, self._engine.functions(connection))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._db and not self._borrowed:
                self._db.close()
                self._db = None

    @property
    def connection(self) -> sqlite3.Connection:
        """A read-only connection that has the search functions. It is closed by any method that writes."""
        with self._lock:
            if not self._db:
                self._upgrade()
                self._db = self.connect()
                self.register(self._db)
            return self._db

    @property
    def database(self) -> Database:
        """A `sqlite_utils.Database` over `connection`."""
        from sqlite_utils import Database

        return Database(self.connection, execute_plugins=False)

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Table:
        """The rows of a read-only query, as dicts."""
        with self._reading() as db, functions.with_causes():
            cursor = db.execute(query, parameters)
            return Table(cursor)

    def snapshot(self, path: PathLike) -> None:
        """Write a compact, consistent copy to a new file, in the present format."""
        from kb.store.snapshot import snapshot

        copy = Session(path, reporter=self._reporter)
        with self._lock, closing(open_reader(self.path)) as db:
            snapshot(db, self.path, copy.path)
        copy._upgrade()

    @property
    def _engine(self) -> Searcher:
        from kb.search.engine import Searcher

        self._searcher = self._searcher or Searcher(self._reporter)
        return self._searcher

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees one state of the file, whatever a writer does meanwhile."""
        with self._lock, explained(self.path):
            db = self.connection
            outermost, row_factory = not db.in_transaction, db.row_factory
            db.row_factory = None
            if outermost:
                db.execute("BEGIN")
            try:
                yield db
            finally:
                db.row_factory = row_factory
                if outermost:
                    db.rollback()

    @contextmanager
    def _writing(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create:
            require_contents(self.path)
        # Our own reader would keep the file from leaving WAL mode afterwards.
        self.close()
        with writing(self.path) as db:
            yield db

    @contextmanager
    def _changing(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        from kb.store.locking import only_writer

        with only_writer(self.path, self._reporter), self._writing(create) as db:
            if settings.get(db, OUTDATED):
                from kb.pipeline.rebuilding import upgrade

                upgrade(db, self._reporter)
            yield db

    def _upgrade(self) -> None:
        """Bring a file of an earlier format up to date, or finish doing so."""
        if is_outdated(self.path):
            with self._changing():
                pass

"""A knowledge base as Datasette sees it: its public tables, and nothing else."""

import re
import sqlite3
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from datasette.app import Datasette
from datasette.database import Database, QueryInterrupted, Results
from datasette.utils import escape_sqlite, sqlite_timelimit
from datasette.views.base import DatasetteError

from kb.api import KnowledgeBase
from kb.api.functions import with_causes
from kb.errors import KnowledgeBaseError
from kb.web import metadata
from kb.web.allow_list import AllowList

T = TypeVar("T")

MANY_ROWS = 1000
LARGEST_EXPORT = 100_000
# Set while a query's result is exported, which has no way to say that it was cut short.
exporting = ContextVar("exporting", default=False)

_FULL_TEXT = ("messages_fts", "discussions_fts")
# Views whose rows each have an address, as a table's do.
_KEYED_VIEWS = ("remarks", "threads")
# Datasette counts a view on each visit, and SQLite would make all of this one's joins for that.
_QUICKER = {"select count(*) from remarks": "select count(*) from remark_rows"}
_SEMANTIC = re.compile(r"\b(search_messages|similarity)\s*\(", re.IGNORECASE)
_SORTED_PAGE = re.compile(r"select .+? from (?P<table>\w+) .*order by \S+( desc)?(?= limit \d+\Z)", re.DOTALL)


class ServedDatabase(Database):  # type: ignore[misc]
    """A knowledge base that shows Datasette only its public tables.

    It counts as mutable even if it is not, since Datasette offers an immutable file for download.
    """

    # Datasette 1.0 would stop counting at "10,000+ rows".
    count_limit = sys.maxsize - 1

    def __init__(
        self, datasette: Datasette, base: KnowledgeBase, path: str, connect: Callable[[bool], sqlite3.Connection]
    ) -> None:
        super().__init__(datasette, path, is_mutable=True)
        self.base = base
        self.public = {*metadata.packaged()["tables"], *_FULL_TEXT}
        self._connect = connect
        self._local = threading.local()

    def connect(self, write: bool = False) -> sqlite3.Connection:
        return self._connect(write)

    async def read(self, reading: Callable[[KnowledgeBase], T]) -> T:
        """Return what `reading` makes of one state of the file, in a worker thread."""

        def in_thread(db: sqlite3.Connection) -> T:
            if not KnowledgeBase.is_current(db):
                raise KnowledgeBaseError(
                    "This file was made by another release of reviewkb, and cannot be upgraded in place. "
                    "`reviewkb snapshot COPY` writes a copy to serve, or says why it cannot."
                )
            text_factory, db.text_factory = db.text_factory, str
            db.execute("BEGIN")
            try:
                return reading(self.base.through(db))
            finally:
                db.rollback()
                db.text_factory = text_factory

        answer: T = await self.execute_fn(in_thread)
        return answer

    def warm(self, db: sqlite3.Connection) -> None:
        """Load what a first search would wait for. If that fails, the search will say why."""
        with suppress(KnowledgeBaseError):
            self.base.through(db).search("review", limit=1)

    async def execute(
        self,
        sql: str,
        params: Any = None,
        truncate: bool = False,
        custom_time_limit: int | None = None,
        page_size: int | None = None,
        log_sql_errors: bool = True,
    ) -> Results:
        """Return the rows of a query that reads only public tables. All SQL of Datasette's pages comes this way."""
        parameters = {} if params is None else params
        limit = min(custom_time_limit or self.ds.sql_time_limit_ms, self.ds.sql_time_limit_ms)
        whole = truncate and exporting.get()
        # A table's page asks for one row more than it shows, to learn whether another page follows.
        most = LARGEST_EXPORT if whole else self.ds.max_returned_rows + (page_size == self.ds.max_returned_rows)
        if page_size:
            sql = await self._without_ties(sql)

        def in_thread(db: sqlite3.Connection) -> Results:
            self._allow_list(db).check(sql, parameters)
            if _SEMANTIC.search(sql):
                # Within the time limit a large catalog would be interrupted each time, and never finish loading.
                self.warm(db)
            quickest = _QUICKER.get(sql.strip(), sql)
            try:
                with sqlite_timelimit(db, limit), with_causes(), closing(db.execute(quickest, parameters)) as cursor:
                    rows = cursor.fetchmany(most + 1) if truncate else cursor.fetchall()
                    description = cursor.description
            except sqlite3.OperationalError as error:
                if error.args == ("interrupted",):
                    raise QueryInterrupted(error, sql, params) from error
                raise
            if not truncate or len(rows) <= most:
                return Results(rows, False, description)
            if whole:
                raise sqlite3.OperationalError(f"an export has at most {most:,} rows: use `reviewkb sql --csv`")
            return Results(rows[:most], True, description)

        try:
            return await self.execute_fn(in_thread)
        except sqlite3.Error as error:
            if whole:
                # Datasette 0.65 would answer with an empty CSV file.
                raise DatasetteError(str(error), title="Invalid SQL", status=400) from error
            raise

    def _allow_list(self, db: sqlite3.Connection) -> AllowList:
        """This thread's, made anew when the schema or the public tables have changed."""
        state = db.execute("PRAGMA schema_version").fetchone()[0], len(self.public)
        if getattr(self._local, "state", None) != state:
            self._local.allow_list, self._local.state = AllowList(db, self.public), state
        allow_list: AllowList = self._local.allow_list
        return allow_list

    async def _without_ties(self, sql: str) -> str:
        """The query of a sorted page, ordered by the key as well.

        Datasette breaks ties by the key on every page but the first, and so loses rows between the two.
        """
        found = _SORTED_PAGE.match(sql)
        if not found or not await self.table_exists(found["table"]):
            return sql
        keys = ", ".join(map(escape_sqlite, await self.primary_keys(found["table"]))) or "rowid"
        return f"{found[0]}, {keys}{sql[found.end() :]}"

    async def table_exists(self, table: str) -> bool:
        return table in self.public and await super().table_exists(table)

    async def primary_keys(self, table: str) -> list[str]:
        return ["ref"] if table in _KEYED_VIEWS else await super().primary_keys(table)

    async def view_exists(self, table: str) -> bool:
        return await self.get_view_definition(table) is not None

    async def get_view_definition(self, view: str) -> str | None:
        return await super().get_view_definition(view) if view in self.public else None

    async def table_names(self) -> list[str]:
        return [name for name in await super().table_names() if name in self.public]

    async def view_names(self) -> list[str]:
        return [name for name in await super().view_names() if name in self.public]

    async def foreign_keys_for_table(self, table: str) -> list[dict[str, str]]:
        return self._public_keys(await super().foreign_keys_for_table(table))

    async def get_all_foreign_keys(self) -> dict[str, dict[str, list[dict[str, str]]]]:
        of_views: dict[str, Any] = {view: {"incoming": [], "outgoing": []} for view in _KEYED_VIEWS}
        return {
            table: {direction: self._public_keys(keys) for direction, keys in found.items()}
            for table, found in (of_views | await super().get_all_foreign_keys()).items()
        }

    def _public_keys(self, keys: list[dict[str, str]]) -> list[dict[str, str]]:
        return [key for key in keys if key["other_table"] in self.public]

    async def table_counts(self, limit: int | None = None) -> dict[str, int | None]:
        """Each table's count of rows.

        None stands for many. SQLite counts a table by reading all of it, and cannot be stopped meanwhile.
        """
        counts = {}
        for table in await self.table_names():
            sql = f"SELECT count(*) FROM (SELECT 1 FROM {escape_sqlite(table)} LIMIT {MANY_ROWS})"
            count = (await self.execute(sql)).single_value()
            counts[table] = count if count < MANY_ROWS else None
        return counts

    @property
    def size(self) -> int:
        return self.base.path.stat().st_size

    @property
    def mtime_ns(self) -> int:
        return self.base.path.stat().st_mtime_ns


def served(datasette: Datasette, name: str) -> ServedDatabase:
    """Return the knowledge base of this name, which from now on stands in for Datasette's own object."""
    plain = datasette.databases[name]
    if isinstance(plain, ServedDatabase):
        return plain
    base = KnowledgeBase(plain.path)
    ours = datasette.databases[name] = ServedDatabase(datasette, base, plain.path, plain.connect)
    ours.name, ours.route = plain.name, plain.route
    with closing(plain.connect()) as db:
        is_current = KnowledgeBase.is_current(db)
    if plain.is_mutable and not is_current:
        print(f"Upgrading {plain.path}, which takes about as long as `reviewkb rebuild`", file=sys.stderr)
        try:
            with base:
                base.sql("SELECT 1")
        except KnowledgeBaseError as error:
            print(error, file=sys.stderr)
    return ours

"""Refuses SQL that reads anything but the public tables.

SQLite's authorizer cannot do this: it is not asked about the columns of a natural join, and takes a common table
expression for the view of the same name. So each query is first compiled against an empty database that has only
the public tables, with each view as a plain table. What is not there cannot be named.
"""

import re
import sqlite3
from collections.abc import Collection
from typing import Any

from datasette.utils import escape_sqlite

# Of the tables that every database has. The others tell of pages, of other visitors' queries, or of the file's path.
_BUILT_IN = (
    "sqlite_master", "json_each", "json_tree", "pragma_foreign_key_list", "pragma_function_list", "pragma_index_info",
    "pragma_index_list", "pragma_index_xinfo", "pragma_table_info", "pragma_table_xinfo", "pragma_table_list",
    "pragma_page_count", "pragma_max_page_count", "pragma_page_size", "pragma_schema_version",
)  # fmt: skip
_EXPLAIN = re.compile(r"\A\s*explain\s+(query\s+plan\s+)?", re.IGNORECASE)


class AllowList:
    """The public part of one connection's schema, as it was when this was made."""

    def __init__(self, db: sqlite3.Connection, tables: Collection[str]) -> None:
        self._empty = sqlite3.connect(":memory:", check_same_thread=False)
        for name, arguments in db.execute("SELECT name, narg FROM pragma_function_list WHERE NOT builtin").fetchall():
            self._empty.create_function(name, arguments, lambda *_: None)
        for name, definition in db.execute("SELECT name, sql FROM sqlite_master WHERE type != 'index'").fetchall():
            if name in tables and definition.startswith("CREATE VIRTUAL"):
                self._empty.execute(definition)
            elif name in tables:
                columns = db.execute("SELECT name FROM pragma_table_xinfo(?)", [name])
                listed = ", ".join(escape_sqlite(column) for (column,) in columns)
                self._empty.execute(f"CREATE TABLE {escape_sqlite(name)} ({listed})")
        self._allowed: set[object] = set()
        for name in (*tables, *_BUILT_IN):
            try:
                self._allowed |= self._opened(f"SELECT * FROM {escape_sqlite(name)}", ())
            except sqlite3.OperationalError:
                # This file or this SQLite has no such table.
                continue

    def check(self, sql: str, parameters: Any) -> None:
        """Raise sqlite3.OperationalError unless the query reads only what is public."""
        if not self._opened(_EXPLAIN.sub("", sql), parameters) <= self._allowed:
            raise sqlite3.OperationalError("the query reads a table that this site does not serve")

    def _opened(self, sql: str, parameters: Any) -> set[object]:
        """The root page of each table that the query would read, and the address of each virtual one."""
        program = self._empty.execute(f"EXPLAIN {sql}", parameters)
        return {
            virtual if opcode == "VOpen" else page
            for _, opcode, _, page, _, virtual, *_ in program
            if opcode in ("OpenRead", "ReopenIdx", "VOpen")
        }

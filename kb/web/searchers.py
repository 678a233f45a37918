"""One searcher for each database, so that all its connections share a model and a catalog."""

import sqlite3
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from datasette.app import Datasette
from datasette.database import Database

from kb.api import KnowledgeBase
from kb.errors import KnowledgeBaseError
from kb.search.engine import Searcher
from kb.web.databases import knowledge_bases

_SEMANTIC_SQL = (b"search_messages", b"similarity", b"semantic_search")

_searchers: WeakKeyDictionary[Database, Searcher] = WeakKeyDictionary()


def searcher(database: Database) -> Searcher:
    return _searchers.setdefault(database, Searcher())


def warm(database: Database, db: sqlite3.Connection) -> None:
    """Loads what a first search would wait for. If that fails, the search will say why."""
    with suppress(KnowledgeBaseError):
        KnowledgeBase.over(db, searcher(database)).search("review", limit=1)


def warming_for_sql(datasette: Datasette, app: Any) -> Any:
    """Within SQL's time limit a large catalog would be interrupted each time, and never finish loading."""
    databases = {
        datasette.urls.database(name).encode(): datasette.databases[name] for name in knowledge_bases(datasette)
    }

    async def wrapped(scope: dict[str, Any], receive: Any, send: Any) -> None:
        address = (scope.get("raw_path") or b"") + scope.get("query_string", b"")
        if any(word in address for word in _SEMANTIC_SQL):
            for prefix, database in databases.items():
                if address.startswith(prefix):
                    await database.execute_fn(partial(warm, database))
        await app(scope, receive, send)

    return wrapped

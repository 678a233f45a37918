"""The way into search. Importing this is cheap: numpy and the models wait for the first query."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from kb.errors import NotFound, UsageError, check_counts
from kb.progress import Reporter
from kb.search.ranking.weights import Weights
from kb.search.results import Mode, ResultPage, Similar, Sort

if TYPE_CHECKING:
    from kb.search.catalog.tables import Catalog
    from kb.search.model_cache import ModelCache
    from kb.search.reader import Reader

_SQL_LIMIT = 20


class Searcher:
    """Holds the models and the catalog of one file. Threads may share it, each with its own connection."""

    def __init__(self, reporter: Reporter | None = None, weights: Weights | None = None) -> None:
        self._notify = (reporter or Reporter()).notice
        self._weights = weights or Weights()
        self._lock = threading.Lock()
        self._catalog: Catalog | None = None
        self._loaded: ModelCache | None = None

    @contextmanager
    def reader(self, db: sqlite3.Connection) -> Iterator[Reader]:
        """The file as it is now. Within the block `db` goes on reading that state, whatever is written."""
        from kb.search.catalog.cache import current
        from kb.search.model_cache import ModelCache
        from kb.search.reader import Reader

        with closing(db.cursor()) as pin:
            # An unfinished statement holds a read transaction, which also works inside an SQL function.
            # It starts under the lock, so that no thread has an older state than the shared catalog.
            with self._lock:
                pin.execute("SELECT 1 FROM search_changes UNION ALL SELECT 2")
                catalog = self._catalog = current(db, self._catalog)
                loaded = self._loaded = self._loaded or ModelCache(self._notify)
            yield Reader(db, catalog, loaded, self._weights)

    def search(
        self,
        db: sqlite3.Connection,
        query: str = "",
        *,
        by_proposal: bool = False,
        limit: int = 10,
        offset: int = 0,
        mode: Mode = "hybrid",
        sort: Sort = "relevance",
        rerank: bool = False,
        facets: bool = False,
        facet_size: int = 20,
        bots: bool = False,
        **filters: object,
    ) -> ResultPage[Any]:
        """The messages or proposals that match, best first; with no words to look for, newest first."""
        from kb.search.searching import SearchOptions, search

        check_counts(limit=limit, offset=offset, facet_size=facet_size)
        for name, value, choices in ("mode", mode, get_args(Mode)), ("sort", sort, get_args(Sort)):
            if value not in choices:
                raise UsageError(f"there is no {name} {value!r}; choose from {', '.join(choices)}")
        with self.reader(db) as reader:
            limit = min(limit, reader.catalog.size)
            options = SearchOptions(by_proposal, limit, offset, mode, sort, rerank, facet_size if facets else 0, bots)
            return search(reader, query or "", filters, options)

    def similar(self, db: sqlite3.Connection, key: str, limit: int = 10, **filters: object) -> list[Similar]:
        """Other discussions about the same thing, most alike first."""
        from kb.search.similar import similar

        check_counts(limit=limit)
        with self.reader(db) as reader:
            return similar(reader, key, limit, filters)

    def functions(self, db: sqlite3.Connection) -> list[tuple[str, int, Callable[..., str | float | None]]]:
        """The SQL functions `search_messages(query[, limit])` and `similarity(text, text)`: name, arity, function."""
        search = partial(self._search_messages, db)
        return [
            ("search_messages", 1, search),
            ("search_messages", 2, search),
            ("similarity", 2, partial(self._similarity, db)),
        ]

    def _search_messages(self, db: sqlite3.Connection, query: object, limit: int | str = _SQL_LIMIT) -> str:
        try:
            hits = self.search(db, str(query), limit=int(limit)) if query else ()
        except NotFound:
            # As in the rest of SQL, a name that is not stored matches nothing.
            hits = ()
        return json.dumps([hit.ref for hit in hits])

    def _similarity(self, db: sqlite3.Connection, first: object, second: object) -> float | None:
        if first is None or second is None:
            return None
        with self.reader(db) as reader:
            vectors = reader.encode([str(first), str(second)])
        return None if vectors is None else float(vectors[0] @ vectors[1])

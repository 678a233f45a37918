"""The way into search. Importing this is cheap: numpy and the models wait for the first query."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, get_args

from kb.errors import KnowledgeBaseError, UsageError
from kb.progress import Reporter
from kb.search.ranking.weights import Weights
from kb.search.results import Hit, Mode, Results, Similar

if TYPE_CHECKING:
    from kb.search.catalog.tables import Catalog
    from kb.search.model_cache import ModelCache
    from kb.search.reader import Reader

__all__ = ["Hit", "Mode", "Results", "Searcher", "Similar"]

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
        limit: int = 10,
        offset: int = 0,
        mode: Mode = "hybrid",
        rerank: bool = False,
        facets: bool = False,
        bots: bool = False,
        **filters: object,
    ) -> Results:
        """The messages that match, best first; with no words to look for, newest first."""
        from kb.search.searching import Options, search

        _check_counts(limit=limit, offset=offset)
        if mode not in get_args(Mode):
            raise UsageError(f"there is no mode {mode!r}; choose from {', '.join(get_args(Mode))}")
        with self.reader(db) as reader:
            options = Options(min(limit, reader.catalog.size), offset, mode, rerank, facets, bots)
            return search(reader, query or "", filters, options)

    def similar(self, db: sqlite3.Connection, key: str, limit: int = 10, **filters: object) -> list[Similar]:
        """Other discussions about the same thing, most alike first."""
        from kb.search.similar import similar

        _check_counts(limit=limit)
        with self.reader(db) as reader:
            return similar(reader, key, limit, filters)

    def register(self, db: sqlite3.Connection) -> None:
        """Give `db` the functions `search_messages(query[, limit])` and `similarity(text, text)`."""
        for count in (1, 2):
            db.create_function("search_messages", count, partial(self._search_messages, db))
        db.create_function("similarity", 2, partial(self._similarity, db))

    def _search_messages(self, db: sqlite3.Connection, query: object, limit: int | str = _SQL_LIMIT) -> str:
        # SQLite hides what an exception says, so a filter with an unknown name just finds nothing.
        try:
            hits = self.search(db, str(query), limit=int(limit)) if query else ()
        except KnowledgeBaseError:
            hits = ()
        return json.dumps([hit.ref for hit in hits])

    def _similarity(self, db: sqlite3.Connection, first: object, second: object) -> float | None:
        if first is None or second is None:
            return None
        with self.reader(db) as reader:
            vectors = reader.encode([str(first), str(second)])
        return None if vectors is None else float(vectors[0] @ vectors[1])


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int) or count < 0:
            raise UsageError(f"{name} must be a whole number, 0 or more, not {count!r}")

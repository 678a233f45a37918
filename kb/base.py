"""The one class behind the command line, the web pages and MCP.

Its methods import what they need when called, so that a search does not wait for the parsers to load.
"""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kb.errors import ModelUnavailable, UsageError
from kb.progress import Reporter
from kb.store.connection import explained, open_reader, writing

if TYPE_CHECKING:
    from kb.advice.results import Precedents, Reviewers, Why
    from kb.derive.corrections import Correction
    from kb.pipeline.forgetting import Forgotten
    from kb.pipeline.report import Report
    from kb.search.embedding import EmbedReport
    from kb.search.engine import Searcher
    from kb.search.results import Mode, Results, Similar
    from kb.show import DiscussionView
    from kb.status import Status

PathLike = str | os.PathLike[str]


class KnowledgeBase:
    """A review history in one file. Only `ingest` makes the file; reading never changes it.

    `reporter` hears of progress and warnings; by default nothing is printed. Threads may share an instance.
    """

    def __init__(self, path: PathLike = "reviews.db", *, reporter: Reporter | None = None) -> None:
        self.path = Path(path).expanduser()
        self._reporter = reporter or Reporter()
        self._db: sqlite3.Connection | None = None
        self._borrowed = False
        self._searcher: Searcher | None = None
        self._lock = threading.RLock()

    @classmethod
    def over(cls, connection: sqlite3.Connection, searcher: Searcher | None = None) -> Self:
        """Read through a connection that stays the caller's. Sharing a `searcher` shares its caches."""
        base = cls(connection.execute("PRAGMA database_list").fetchone()[2])
        base._db, base._borrowed, base._searcher = connection, True, searcher
        return base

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
                self._db = open_reader(self.path)
                self._engine.register(self._db)
            return self._db

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[dict[str, Any]]:
        """The rows of a read-only query."""
        with self._reading() as db:
            cursor = db.execute(query, parameters)
            columns = [column[0] for column in cursor.description or ()]
            return [dict(zip(columns, row, strict=True)) for row in cursor]

    def search(
        self,
        query: str = "",
        limit: int = 10,
        *,
        offset: int = 0,
        mode: Mode = "hybrid",
        rerank: bool = False,
        facets: bool = False,
        **filters: Any,
    ) -> Results:
        """The messages that best match, by meaning and by keywords. Filters alone browse, newest first."""
        with self._reading() as db:
            return self._engine.search(
                db, query, limit=limit, offset=offset, mode=mode, rerank=rerank, facets=facets, **filters
            )

    def similar(self, key: str, limit: int = 10, **filters: Any) -> list[Similar]:
        """Discussions like this one, such as earlier attempts at the same thing."""
        with self._reading() as db:
            return self._engine.similar(db, key, limit, **filters)

    def show(self, key: str) -> DiscussionView:
        """A discussion with its digest, messages and threads. A former key, a URL or a ref will do."""
        from kb import show
        from kb.store import names

        with self._reading() as db:
            return show.load(db, names.discussion(db, key))

    def precedents(
        self, change: str, limit: int = 3, *, until: str | None = None, project: str | None = None
    ) -> Precedents:
        """For each hunk of a diff, or of a stored discussion, up to `limit` points raised before on that code.

        `change` is the diff's text or the key, never a file's name. `until` shows history as it stood then.
        """
        from kb.advice.precedents.finding import precedents

        with self._reading() as db, self._engine.view(db) as view:
            return precedents(view, change, limit, until, project)

    def reviewers(
        self,
        change: str,
        limit: int = 5,
        *,
        author: str | None = None,
        until: str | None = None,
        project: str | None = None,
    ) -> Reviewers:
        """Who should look at a change, given as a diff, a key, paths or a description. `author` is left out."""
        from kb.advice.reviewers.ranking import reviewers

        with self._reading() as db, self._engine.view(db) as view:
            return reviewers(view, change, limit, author, until, project)

    def why(self, path: PathLike, line: int, limit: int = 5) -> Why:
        """For a line of a file in a git checkout: its commit, its review, and up to `limit` threads near it."""
        from kb.advice.why.explaining import why

        with self._reading() as db:
            return why(db, Path(path).expanduser(), line, limit)

    def status(self, *, check: bool = False) -> Status:
        """Contents, sources and failures. `check` also tests the file's integrity, which reads all of it."""
        from kb.status import status

        with self._reading() as db:
            return status(db, check)

    def snapshot(self, path: PathLike) -> None:
        """Write a compact, consistent copy to a new file."""
        from kb.store.snapshot import snapshot

        with self._lock:
            snapshot(self.connection, Path(path).expanduser())

    def ingest(
        self,
        sources: PathLike | Iterable[PathLike],
        *,
        project: str | None = None,
        since: str | None = None,
        topics: str | Iterable[str] = (),
        paths: str | Iterable[str] = (),
        embed: bool = True,
    ) -> Report:
        """Read files, folders, archives, `-`, URLs or `github:OWNER/REPO`, and remember them for `sync`.

        What cannot be read is listed in the report's `failures`; it raises nothing and stops nothing.
        """
        from kb.pipeline import reading
        from kb.pipeline.scope import Scope, parse_since

        addresses = _strings(sources)
        scope = Scope(parse_since(since) if since else None, _strings(topics), _strings(paths))
        if not self.path.exists() and (report := reading.all_missing(addresses)):
            return report
        with self._changing(create=True) as db:
            report = reading.ingest(db, addresses, project, scope, self._reporter)
        return self._embedded(report) if embed else report

    def sync(self, *, full: bool = False, embed: bool = True) -> Report:
        """Fetch what is new in every remembered source; with `full`, fetch everything again."""
        from kb.pipeline import reading

        with self._changing() as db:
            report = reading.sync(db, full, self._reporter)
        return self._embedded(report) if embed else report

    def rebuild(self, *, embed: bool = True) -> Report:
        """Parse and derive again from the kept inputs. Unchanged text keeps its vectors."""
        from kb.pipeline.rebuilding import rebuild

        with self._changing() as db:
            report = rebuild(db, self._reporter)
        return self._embedded(report) if embed else report

    def embed(self, *, model: str | None = None, ray: str | None = None) -> EmbedReport:
        """Embed what has no vector yet. Another `model` takes over once it has embedded everything."""
        from kb.search.embedding import embed

        with self._writing() as db:
            return embed(db, model=model, ray=ray, reporter=self._reporter)

    def correct(self, kind: str, subject: str, value: str, *, reason: str | None = None) -> Correction:
        """Overrule a `decision`, `outcome` or `topic`, or declare a `same_topic` or `same_person`."""
        from kb.derive import corrections

        with self._changing() as db:
            return corrections.correct(db, kind, subject, value, reason)

    def undo_correction(self, kind: str, subject: str) -> Correction:
        """Let the rules decide again."""
        from kb.derive import corrections

        with self._changing() as db:
            return corrections.undo(db, kind, subject)

    def corrections(self) -> list[Correction]:
        """All corrections, oldest first."""
        from kb.derive import corrections

        with self._reading() as db:
            return corrections.listing(db)

    def forget(
        self, *, source: PathLike | None = None, discussion: str | None = None, person: str | None = None
    ) -> Forgotten:
        """Remove one source, one discussion or one person's messages, for good."""
        from kb.pipeline import forgetting

        removals = {forgetting.source: source, forgetting.discussion: discussion, forgetting.person: person}
        chosen = [partial(remove, name=os.fspath(name)) for remove, name in removals.items() if name]
        if len(chosen) != 1:
            raise UsageError("name exactly one source, discussion or person to forget")
        with self._changing() as db:
            return forgetting.forget(db, chosen[0], self._reporter)

    @property
    def _engine(self) -> Searcher:
        from kb.search.engine import Searcher

        self._searcher = self._searcher or Searcher(self._reporter)
        return self._searcher

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """One state of the file, however many queries it takes and whatever a writer does meanwhile."""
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
            open_reader(self.path).close()
        # Our own reader would keep the file from leaving WAL mode afterwards.
        self.close()
        with writing(self.path) as db:
            yield db

    @contextmanager
    def _changing(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        from kb.store.locking import only_writer

        with only_writer(self.path, self._reporter), self._writing(create) as db:
            yield db

    def _embedded(self, report: Report) -> Report:
        try:
            report.embedded = self.embed().embedded
        except ModelUnavailable as error:
            report.notices.append(
                f"Everything is stored, and keyword search works, but {error}. "
                f"To search by meaning too, run `reviewkb embed --db {self.path}` when the model can be had."
            )
        return report


def _strings(values: PathLike | Iterable[PathLike]) -> tuple[str, ...]:
    return tuple(os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values))

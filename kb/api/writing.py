"""The methods of `KnowledgeBase` that change the records."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable
from typing import TYPE_CHECKING

from kb.api.search import SearchMethods
from kb.api.session import PathLike
from kb.errors import ModelUnavailable, UsageError
from kb.progress import Reporter

if TYPE_CHECKING:
    from kb.model import Correction
    from kb.pipeline.results import Forgotten, Report


class WritingMethods(SearchMethods):
    """Ingest, sync, rebuild, correct and forget."""

    def ingest(
        self,
        sources: PathLike | Iterable[PathLike],
        *,
        project: str | None = None,
        since: str | None = None,
        topics: str | Iterable[str] = (),
        paths: str | Iterable[str] = (),
        issues: bool = True,
        internal: bool = False,
        link_pattern: str | None = None,
        embed: bool = True,
    ) -> Report:
        """Read files, folders, archives, `-`, URLs, `github:OWNER/REPO` or `git:PATH`, and remember them for `sync`.

        What cannot be read is listed in the report's `failures`; it raises nothing and stops nothing.
        """
        from kb.pipeline import reading

        addresses = _strings(sources)
        options = reading.options(project, since, _strings(topics), _strings(paths), issues, internal, link_pattern)
        if not self.path.exists() and (report := reading.all_missing(addresses)):
            return report
        with self._changing(create=True) as db:
            forecast = self._forecast(db, embed)
            report = reading.ingest(db, addresses, options, forecast)
        return self._embedded(report, forecast) if embed else report

    def sync(self, *, full: bool = False, embed: bool = True) -> Report:
        """Fetch what is new in every remembered source; with `full`, fetch everything again."""
        from kb.pipeline import reading

        with self._changing() as db:
            forecast = self._forecast(db, embed)
            report = reading.sync(db, full, forecast)
        return self._embedded(report, forecast) if embed else report

    def rebuild(self, *, embed: bool = True) -> Report:
        """Parse and derive again from the kept inputs. Unchanged text keeps its vectors."""
        from kb.pipeline.rebuilding import rebuild

        with self._changing() as db:
            forecast = self._forecast(db, embed)
            report = rebuild(db, forecast)
        return self._embedded(report, forecast) if embed else report

    def correct(self, kind: str, subject: str, value: str, *, reason: str | None = None) -> Correction:
        """Overrule a `decision`, `outcome` or `topic`, or declare a `same_topic` or `same_person`."""
        from kb.pipeline import correcting

        with self._changing() as db:
            return correcting.correct(db, kind, subject, value, reason)

    def undo_correction(self, kind: str, subject: str) -> Correction:
        """Let the rules decide again."""
        from kb.pipeline import correcting

        with self._changing() as db:
            return correcting.undo(db, kind, subject)

    def corrections(self) -> list[Correction]:
        """All corrections, oldest first."""
        from kb.derive import corrections

        with self._reading() as db:
            return corrections.listing(db)

    def forget(
        self,
        *,
        source: PathLike | None = None,
        discussion: str | None = None,
        person: str | None = None,
        dry_run: bool = False,
    ) -> Forgotten:
        """Remove one source, one discussion or one person's words, for good. A `dry_run` only tells what would go."""
        from kb.pipeline import forgetting

        given = {"source": source, "discussion": discussion, "person": person}
        chosen = [(kind, os.fspath(name)) for kind, name in given.items() if name]
        if len(chosen) != 1:
            raise UsageError("name exactly one source, discussion or person to forget")
        with self._changing() as db:
            return forgetting.forget(db, *chosen[0], dry_run, self._reporter)

    def _forecast(self, db: sqlite3.Connection, embeds: bool) -> Reporter:
        from kb.pipeline.forecast import Forecast

        return Forecast(db, self._reporter, embeds)

    def _embedded(self, report: Report, reporter: Reporter) -> Report:
        from kb.search.embedding import embed

        try:
            with self._writing() as db:
                report.embedded = embed(db, reporter=reporter).embedded
        except ModelUnavailable as error:
            report.notices.append(
                f"Everything is stored, and keyword search works, but {error}. "
                f"To search by meaning too, run `reviewkb embed --db {self.path}` when the model can be had."
            )
        return report


def _strings(values: PathLike | Iterable[PathLike]) -> tuple[str, ...]:
    return tuple(os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values))

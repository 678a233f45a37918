"""The methods of `KnowledgeBase` that bring past review to a change."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from kb.api.session import PathLike, Session

if TYPE_CHECKING:
    from kb.advice.results import Precedents, Reviewers, Why


class AdviceMethods(Session):
    """Precedents, reviewers and why."""

    def precedents(
        self, change: str, limit: int = 3, *, until: str | None = None, project: str | None = None
    ) -> Precedents:
        """For each hunk of a diff, or of a stored discussion, up to `limit` points raised before on that code.

        `change` is the diff's text or the key, never a file's name. `until` shows history as it stood then.
        """
        from kb.advice.precedents.finding import precedents

        with self._reading() as db, self._engine.reader(db) as reader:
            return precedents(reader, change, limit, until, project)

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

        with self._reading() as db, self._engine.reader(db) as reader:
            return reviewers(reader, change, limit, author, until, project)

    def why(self, path: PathLike, line: int, limit: int = 5) -> Why:
        """For a line of a file in a git checkout: its commit, its review, and up to `limit` threads near it."""
        from kb.advice.why.explaining import why

        with self._reading() as db:
            return why(db, Path(path).expanduser(), line, limit)

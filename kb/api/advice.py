"""The methods of `KnowledgeBase` that bring past review to a change."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from kb.api.session import PathLike, Session
from kb.errors import KnowledgeBaseError

if TYPE_CHECKING:
    from kb.advice.results import Conventions, Precedents, Reviewers, Why


class AdviceMethods(Session):
    """Conventions, precedents, reviewers and why."""

    def conventions(
        self,
        limit: int = 20,
        *,
        examples: int | None = 3,
        path: str | None = None,
        topic: str | None = None,
        reviewer: str | None = None,
        since: str | None = None,
        project: str | None = None,
    ) -> Conventions:
        """Return what reviewers keep asking for and authors accept, the most asked for first.

        The filters narrow the requests that are counted and quoted. `path` is a file, a folder or a glob.
        With `examples=None` every request is quoted.
        """
        from kb.advice.conventions.grouping import conventions

        with self._reading() as db:
            return conventions(db, limit, examples, path, topic, reviewer, since, project)

    def precedents(
        self,
        change: str,
        limit: int = 3,
        *,
        until: str | None = None,
        project: str | None = None,
        checkout: PathLike | None = None,
    ) -> Precedents:
        """Return, for each hunk of a diff or a stored discussion, up to `limit` points raised before on that code.

        `change` is the diff's text or the key, never a file's name. `until` shows history as it stood then.
        With a `checkout` it may be a revision or a range, and the changed lines are blamed. Without, git is not run.
        """
        from kb.advice.precedents.selection import precedents

        with self._reading() as db, self._engine.reader(db) as reader:
            return precedents(reader, change, limit, until, project, _folder(checkout))

    def reviewers(
        self,
        change: str,
        limit: int = 5,
        *,
        author: str | None = None,
        until: str | None = None,
        project: str | None = None,
        checkout: PathLike | None = None,
    ) -> Reviewers:
        """Return who should look at a change, given as a diff, a key, paths or a description. `author` is left out.

        With a `checkout`, `change` may also be a revision or a range.
        """
        from kb.advice.reviewers.ranking import reviewers

        with self._reading() as db, self._engine.reader(db) as reader:
            return reviewers(reader, change, limit, author, until, project, _folder(checkout))

    def why(
        self,
        path: PathLike = ".",
        line: int | None = None,
        limit: int = 5,
        *,
        end_line: int | None = None,
        function: str | None = None,
        commit: str | None = None,
    ) -> Why:
        """Return the commits and reviews behind some code in a git checkout, with up to `limit` in each list.

        Give a file's `line`, with `end_line` for a range; or a `function`; or a `commit`. For those two, `path` may
        be any folder of the checkout.
        """
        from kb.advice.why.explaining import why

        with self._reading() as db:
            return why(db, Path(path).expanduser(), line, end_line, function, commit, limit)


def current_checkout() -> Path | None:
    """Return the top of the git checkout that holds the working directory, if there is one that git will read."""
    from kb.advice.git.checkout import Checkout

    try:
        return Checkout(Path()).root
    except KnowledgeBaseError:
        return None


def _folder(checkout: PathLike | None) -> Path | None:
    return None if checkout is None else Path(checkout).expanduser()

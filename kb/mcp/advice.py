"""The tools that bring past review to a change. Their docstrings are what an assistant reads."""

import os

from kb.api import KnowledgeBase
from kb.api.advice import current_checkout
from kb.errors import UsageError
from kb.mcp import answers
from kb.mcp.arguments import Limit, Until
from kb.render import advice, conventions


class AdviceTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def conventions(
        self,
        limit: Limit = 10,
        path: str | None = None,
        topic: str | None = None,
        reviewer: str | None = None,
        since: str | None = None,
        project: str | None = None,
    ) -> str:
        """The project's unwritten rules: what reviewers keep asking for, and authors accept. Read before writing code.

        `path` is a file, a folder or a glob. `since` is a date, such as 2024-03.
        """
        found = self._base.conventions(limit, path=path, topic=topic, reviewer=reviewer, since=since, project=project)
        return answers.bounded(conventions.text(found))

    def precedents(self, diff: str, limit: Limit = 2, until: Until = None, project: str | None = None) -> str:
        """What reviewers said before about the code that a diff changes, and like changes that were turned down.

        `diff` is the text of a unified diff, a stored discussion's key, or a revision or range (`HEAD`, `main..`) of
        the checkout in which this server was started. `limit` is for each hunk.
        """
        found = self._base.precedents(diff, limit, until=until, project=project, checkout=current_checkout())
        return answers.bounded(advice.precedents(found), found.notices)

    def reviewers(
        self, change: str, limit: Limit = 5, author: str | None = None, until: Until = None, project: str | None = None
    ) -> str:
        """Who should review a change, with the earlier work that shows why.

        `change` is the text of a diff, a stored discussion's key, paths, a description, or a revision or range of the
        checkout in which this server was started. `author` is left out.
        """
        found = self._base.reviewers(
            change, limit, author=author, until=until, project=project, checkout=current_checkout()
        )
        return answers.bounded(advice.reviewers(found), found.notices)

    def why(
        self,
        path: str = ".",
        line: int | None = None,
        limit: Limit = 5,
        end_line: int | None = None,
        function: str | None = None,
        commit: str | None = None,
    ) -> str:
        """Why code is as it is: its commit, that commit's review, what was said of it, and its earlier changes.

        `path` is a file in a git checkout: absolute, or relative to where this server was started. Give a `line`
        (with `end_line` for a range) or a `function`. Or give only a `commit` of this server's checkout.
        """
        # A client may read a file that it names, but only this server's checkout is searched or resolved in.
        if path != "." and (commit or os.path.isdir(os.path.expanduser(path))):
            raise UsageError("a commit takes no path, and a line or a function takes a file's")
        found = self._base.why(path, line, limit, end_line=end_line, function=function, commit=commit)
        return answers.bounded(advice.why(found), found.notices)

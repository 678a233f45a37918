"""The tools that bring past review to a change. Their docstrings are what an assistant reads."""

from kb.api import KnowledgeBase
from kb.mcp import answers
from kb.mcp.arguments import Limit, Until
from kb.render import advice


class AdviceTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def precedents(self, diff: str, limit: Limit = 2, until: Until = None, project: str | None = None) -> str:
        """What reviewers said before about the code that a diff changes, and like changes that were turned down.

        `diff` is the text of a unified diff, or a stored discussion's key. `limit` is for each hunk.
        """
        found = self._base.precedents(diff, limit, until=until, project=project)
        return answers.bounded(advice.precedents(found), found.notices)

    def reviewers(
        self, change: str, limit: Limit = 5, author: str | None = None, until: Until = None, project: str | None = None
    ) -> str:
        """Who should review a change, with the earlier work that shows why.

        `change` is the text of a diff, a stored discussion's key, paths, or a description. `author` is left out.
        """
        found = self._base.reviewers(change, limit, author=author, until=until, project=project)
        return answers.bounded(advice.reviewers(found), found.notices)

    def why(self, path: str, line: int, limit: Limit = 5) -> str:
        """Why a line is as it is: its commit, that commit's review and decision, and the threads nearest the line.

        `path` is a file in a git checkout: absolute, or relative to where this server was started.
        """
        found = self._base.why(path, line, limit)
        return answers.bounded(advice.why(found), found.notices)

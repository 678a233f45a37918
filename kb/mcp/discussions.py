"""The tools that show discussions. Their docstrings are what an assistant reads."""

from kb.api import KnowledgeBase
from kb.mcp import answers
from kb.mcp.arguments import Place


class DiscussionTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def show(self, key: str, page: Place = 0) -> str:
        """One discussion, by key (owner/repo#12), URL or Message-ID.

        Page 0 is its digest: proposal, decision, reviewers, declined and open points. Later pages are its messages.
        """
        return answers.bounded(answers.discussion(self._base.show(key), page))

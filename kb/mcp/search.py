"""The tools that search. Their docstrings are what an assistant reads."""

from kb.api import KnowledgeBase
from kb.mcp import answers
from kb.mcp.arguments import Limit, Place


class SearchTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def search(self, query: str, limit: Limit = 8, offset: Place = 0) -> str:
        """Find review comments and proposals by meaning and by keywords.

        The query may hold "phrases", -words, and filters: reviewer: author: project: topic: path: function: since:
        until: decision:(merged, reverted, rejected, withdrawn...) outcome:(accepted, declined, deferred, open).
        """
        results = self._base.search(query, limit, offset=offset)
        return answers.bounded(answers.hits(results), results.notices)

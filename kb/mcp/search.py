"""The tools that search. Their docstrings are what an assistant reads."""

import inspect
from typing import Annotated, Any, Literal

from pydantic import Field

from kb.api import KnowledgeBase
from kb.fields import FIELDS
from kb.mcp import answers
from kb.mcp.arguments import Limit, Offset
from kb.render.search import Layout
from kb.search.results import ResultPage, Sort


class SearchTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def search(
        self,
        query: str,
        limit: Limit = 8,
        offset: Offset = 0,
        by: Literal["discussion", "message"] = "discussion",
        sort: Sort = "relevance",
        **filters: str | None,
    ) -> str:
        """Find proposals by meaning and by keywords, each with how it ended and the remarks that fit best.

        The query may hold "phrases", -words to leave out, a key, URL or commit id, and any filter as name:value.
        """
        find = self._base.search if by == "message" else self._base.search_discussions
        given: dict[str, Any] = filters
        results: ResultPage[Any] = find(query, limit, offset=offset, sort=sort, **given)
        lines = ["".join(text for text, _ in line) for line in Layout(brief=True).page(results)]
        if results.has_more:
            lines.append(f"{results.total:,} match; offset={results.offset + len(results)} gives more.")
        return answers.bounded(lines, results.notices)


def _with_filters(signature: inspect.Signature) -> inspect.Signature:
    """The signature with an argument for each field in place of `**filters`. The SDK makes its schema from it."""
    filters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, Field(description=field.description)],
        )
        for name, field in FIELDS.items()
    ]
    return signature.replace(parameters=[*list(signature.parameters.values())[:-1], *filters])


SearchTools.search.__signature__ = _with_filters(inspect.signature(SearchTools.search))  # type: ignore[attr-defined]

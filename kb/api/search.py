"""The methods of `KnowledgeBase` that search and embed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from kb.api.session import Session

if TYPE_CHECKING:
    from kb.search.embedding import EmbedReport
    from kb.search.results import DiscussionResults, Mode, Results, Similar, Sort


class SearchMethods(Session):
    """Search by keywords and by meaning."""

    def search(
        self,
        query: str = "",
        limit: int = 10,
        *,
        offset: int = 0,
        mode: Mode = "hybrid",
        sort: Sort = "relevance",
        rerank: bool = False,
        facets: bool = False,
        **filters: Any,
    ) -> Results:
        """The messages that best match, by meaning and by keywords. Filters alone browse, newest first."""
        options = dict(limit=limit, offset=offset, mode=mode, sort=sort, rerank=rerank, facets=facets, **filters)
        with self._reading() as db:
            return cast("Results", self._engine.search(db, query, by_proposal=False, **options))

    def search_discussions(
        self,
        query: str = "",
        limit: int = 10,
        *,
        offset: int = 0,
        mode: Mode = "hybrid",
        sort: Sort = "relevance",
        rerank: bool = False,
        facets: bool = False,
        **filters: Any,
    ) -> DiscussionResults:
        """The proposals that best match, each with its versions, its ending and its best remarks."""
        options = dict(limit=limit, offset=offset, mode=mode, sort=sort, rerank=rerank, facets=facets, **filters)
        with self._reading() as db:
            return cast("DiscussionResults", self._engine.search(db, query, by_proposal=True, **options))

    def similar(self, key: str, limit: int = 10, **filters: Any) -> list[Similar]:
        """Discussions like this one, such as earlier attempts at the same thing."""
        with self._reading() as db:
            return self._engine.similar(db, key, limit, **filters)

    def embed(self, *, model: str | None = None, ray: str | None = None) -> EmbedReport:
        """Embed what has no vector yet. Another `model` takes over once it has embedded everything."""
        from kb.search.embedding import embed

        self._upgrade()
        with self._writing() as db:
            return embed(db, model=model, ray=ray, reporter=self._reporter)

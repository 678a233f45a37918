"""The search page and its JSON. All of its state is in the address."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, cast, get_args

from kb.errors import NotFound, UsageError
from kb.search.query import FILTERS, parse
from kb.search.results import Mode, Results
from kb.web.pages import Data, Page, Visit, status_of
from kb.web.pages.templates import render
from kb.web.urls import Urls

PAGE_SIZE = 20
MODES = get_args(Mode)


@dataclass(frozen=True)
class State:
    """A search, and the addresses of those one click away."""

    urls: Urls
    query: str = ""
    filters: dict[str, list[str]] = field(default_factory=dict)
    mode: Mode = MODES[0]
    rerank: bool = False
    limit: int = PAGE_SIZE
    page: int = 1

    @classmethod
    def of(cls, visit: Visit) -> Self:
        return cls(
            visit.urls,
            query=visit.text("q"),
            filters={name: visit.arguments[name] for name in FILTERS if name in visit.arguments},
            # The search refuses one that it does not know.
            mode=cast(Mode, visit.text("mode") or MODES[0]),
            rerank=visit.text("rerank").lower() not in ("", "0", "false", "off"),
            limit=visit.number("limit", PAGE_SIZE, 100),
            page=visit.number("page", 1, 1_000_000),
        )

    def settings(self) -> dict[str, list[str]]:
        """The arguments that a new query keeps."""
        chosen = {
            "mode": self.mode != MODES[0] and self.mode,
            "rerank": self.rerank and "1",
            "limit": self.limit != PAGE_SIZE and str(self.limit),
        }
        return self.filters | {name: [value] for name, value in chosen.items() if value}

    def url(self, **changes: Any) -> str:
        """Any other change leads back to the first page."""
        state = replace(self, **{"page": 1, **changes})
        return self.urls.search(q=state.query, **state.settings(), page=state.page > 1 and state.page)

    def json_url(self) -> str:
        page = self.urls.search()
        return f"{page}.json{self.url(page=self.page).removeprefix(page)}"

    def toggled(self, name: str, value: str) -> str:
        chosen = self.filters.get(name, [])
        if value in chosen:
            values = [other for other in chosen if other != value]
        else:
            # A discussion has several topics, but one of everything else.
            values = [*chosen, value] if name == "topic" else [value]
        return self.url(filters=self.filters | {name: values})

    def with_inline_filters_apart(self) -> Self:
        """So that a filter typed into the query can be removed with a click, like any other."""
        query = parse(self.query)
        if not query.filters or query.phrases or query.excluded or query.excluded_filters:
            return self
        return replace(self, query=query.text, filters=self.filters | query.filters)


class Choice(NamedTuple):
    value: str
    number: int
    url: str
    chosen: bool


def data(visit: Visit) -> Data:
    return Data(_search(visit, State.of(visit)).as_dict())


def page(visit: Visit) -> Page:
    state = State(visit.urls, visit.text("q"))
    try:
        state = State.of(visit).with_inline_filters_apart()
        results = _search(visit, state)
    except (NotFound, UsageError) as error:
        body = render("search", visit.urls, state=state, modes=MODES, results=None, error=str(error))
        return Page("Search", body, "search", status_of(error))
    facets = {name: _choices(state, name, numbers) for name, numbers in results.facets.items()}
    body = render("search", visit.urls, state=state, modes=MODES, results=results, facets=facets, error=None)
    return Page(state.query or "Search", body, "search")


def _search(visit: Visit, state: State) -> Results:
    offset = (state.page - 1) * state.limit
    return visit.base.search(
        state.query, limit=state.limit, offset=offset, mode=state.mode, rerank=state.rerank, facets=True,
        **state.filters,
    )  # fmt: skip


def _choices(state: State, name: str, numbers: dict[str, int]) -> list[Choice]:
    chosen = state.filters.get(name, [])
    return [Choice(value, number, state.toggled(name, value), value in chosen) for value, number in numbers.items()]

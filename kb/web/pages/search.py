"""The search page, its JSON and its feed. All of their state is in the address."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, get_args

from kb.errors import NotFound, UsageError
from kb.fields import FIELDS
from kb.search.results import Mode, ResultPage, Sort
from kb.web.pages import Data, Feed, Page, Visit, status_of
from kb.web.pages.templates import render
from kb.web.render import atom
from kb.web.urls import Urls

PAGE_SIZE = 20
FACET_SIZE = 20
LARGEST_FACET = 1000
FEED_SIZE = 50
# The first of each is the page's default.
CHOICES = {"by": ("discussion", "message"), "mode": get_args(Mode), "sort": get_args(Sort)}


@dataclass(frozen=True)
class State:
    """A search, and the addresses of those one click away."""

    urls: Urls
    query: str = ""
    filters: dict[str, list[str]] = field(default_factory=dict)
    by: str = CHOICES["by"][0]
    mode: str = CHOICES["mode"][0]
    sort: str = CHOICES["sort"][0]
    rerank: bool = False
    limit: int = PAGE_SIZE
    facet_size: int = FACET_SIZE
    page: int = 1

    @classmethod
    def of(cls, visit: Visit, by: str) -> Self:
        """Return the search that the address asks for. `by` holds unless the address says otherwise."""
        chosen = {name: visit.text(name) for name in CHOICES if visit.text(name)}
        for name, value in chosen.items():
            if value not in CHOICES[name]:
                raise UsageError(f"there is no {name} {value!r}; choose from {', '.join(CHOICES[name])}")
        return cls(
            visit.urls,
            query=visit.text("q"),
            filters={name: visit.arguments[name] for name in FIELDS if name in visit.arguments},
            by=chosen.get("by", by),
            mode=chosen.get("mode", cls.mode),
            sort=chosen.get("sort", cls.sort),
            rerank=visit.text("rerank").lower() not in ("", "0", "false", "off"),
            limit=visit.number("limit", PAGE_SIZE, 100),
            facet_size=visit.number("facet_size", FACET_SIZE, LARGEST_FACET),
            page=visit.number("page", 1, 1_000_000),
        )

    def settings(self) -> dict[str, list[str]]:
        """Return the arguments that a new query keeps."""
        names = (*CHOICES, "rerank", "limit", "facet_size")
        changed = {name: value for name in names if (value := getattr(self, name)) != getattr(State, name)}
        return self.filters | {name: ["1" if value is True else str(value)] for name, value in changed.items()}

    def url(self, **changes: Any) -> str:
        """Return the address with these changes. Any but that of `page` leads back to the first page."""
        state = replace(self, **{"page": 1, **changes})
        return self.urls.search(q=state.query, **state.settings(), page=state.page > 1 and state.page)

    def json_url(self) -> str:
        return self.urls.search(
            ".json", q=self.query, **self.settings() | {"by": self.by}, page=self.page > 1 and self.page
        )

    def feed_url(self) -> str:
        return self.urls.search(".atom", q=self.query, **self.filters, mode=self.mode != State.mode and self.mode)

    def toggled(self, name: str, value: str) -> str:
        """Return the address with this filter taken away if it is set, else with it chosen."""
        chosen = self.filters.get(name, [])
        if value in chosen:
            values = [other for other in chosen if other != value]
        else:
            values = [*chosen, value] if FIELDS[name].all_required else [value]
        return self.url(filters=self.filters | {name: values})

    def run(self, visit: Visit) -> ResultPage[Any]:
        search: Any = visit.base.search if self.by == "message" else visit.base.search_discussions
        results: ResultPage[Any] = search(
            self.query, self.limit, offset=(self.page - 1) * self.limit, mode=self.mode, sort=self.sort,
            rerank=self.rerank, facets=True, facet_size=self.facet_size, **self.filters,
        )  # fmt: skip
        return results


class Choice(NamedTuple):
    value: str
    number: int
    url: str
    chosen: bool


def data(visit: Visit) -> Data:
    return Data(State.of(visit, by="message").run(visit).as_dict())


def feed(visit: Visit) -> Feed:
    """Return the newest messages that match."""
    state = replace(State.of(visit, by="message"), by="message", sort="newest", limit=FEED_SIZE, page=1)
    results = state.run(visit)
    filters = (f"{name}:{value}" for name, values in results.filters.items() for value in values)
    title = " ".join([results.query, *filters]).strip() or "All reviews"
    text = atom.feed(title, results.hits, visit.urls, visit.origin, state.url(limit=PAGE_SIZE), state.feed_url())
    return Feed(text, "application/atom+xml; charset=utf-8")


def page(visit: Visit) -> Page:
    state = State(visit.urls, visit.text("q"))
    try:
        state = State.of(visit, by=State.by)
        results = state.run(visit)
    except (NotFound, UsageError) as error:
        body = render("search", visit.urls, state=state, choices=CHOICES, results=None, error=str(error))
        return Page("Search", body, "search", status_of(error))
    # So that a filter typed into the query can be removed with a click, like any other.
    state = replace(state, query=results.query, filters=results.filters)
    facets = {name: _choices(state, name, numbers) for name, numbers in results.facets.items()}
    body = render(
        "search", visit.urls, state=state, choices=CHOICES, results=results, facets=facets, error=None,
        largest_facet=LARGEST_FACET,
    )  # fmt: skip
    return Page(state.query or "Search", body, "search", feed=state.feed_url())


def _choices(state: State, name: str, numbers: dict[str, int]) -> list[Choice]:
    """A facet's values, each with its count and the link that toggles it."""
    chosen = state.filters.get(name, [])
    return [Choice(value, number, state.toggled(name, value), value in chosen) for value, number in numbers.items()]

"""The cheap list of a repository's pull requests or issues, which says which of them are worth fetching."""

from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
from msgspec import UNSET, UnsetType

from ingest.forges import sync
from ingest.forges.base import ReadResult
from ingest.forges.github.client import queries, rest
from ingest.forges.github.client.api import Api, Denied, Overloaded
from ingest.forges.github.client.details import Details
from ingest.forges.github.client.shrinking import retry_smaller
from ingest.forges.github.connections import nodes
from ingest.forges.github.graphql_shapes import Connection, File, Label, Node
from ingest.forges.shapes import present
from ingest.items import Request

_GROWTH = 2


class _Summary(Node):
    number: int
    updated_at: str
    title: str | None = None
    labels: Connection[Label] | None = None
    files: Connection[File] | UnsetType | None = UNSET


class _Edge(Node):
    cursor: str
    node: _Summary | None = None


class _PageInfo(Node):
    has_next_page: bool
    end_cursor: str | None = None


class _List(Node):
    total_count: int
    page_info: _PageInfo
    edges: list[_Edge | None]


class Index(sync.Listing):
    def __init__(self, api: Api, query_set: queries.Queries, request: Request) -> None:
        self.unit = f"{query_set.noun}s"
        self._query_set = query_set
        self._api = api
        self._request = request
        self._details = Details(api, query_set)
        self._size = queries.PAGE

    def page(self, after: str | None, *, by_creation: bool) -> sync.ListPage:
        try:
            return retry_smaller(
                self._api, partial(self._page, "CREATED_AT" if by_creation else "UPDATED_AT", after), self._size
            )
        except Denied as error:
            if self._query_set.field != "issue":
                raise
            raise Denied(f"{error}; give the token read access to Issues, or use --no-issues") from error

    def fetch(self, numbers: Sequence[int]) -> Iterator[dict[int, list[ReadResult]]]:
        return self._details.batches(numbers)

    def count(self, since: str) -> int | None:
        kind = "issue" if self._query_set.field == "issue" else "pr"
        search = f"repo:{self._api.target.repository} is:{kind} updated:>={since}"
        try:
            answer = self._api.query(queries.COUNT, search=search)
        except (Overloaded, Denied):
            return None
        found = (answer.data.get("search") or {}).get("issueCount")
        return found if isinstance(found, int) else None

    def edited(self, since: str) -> tuple[set[int], str]:
        return rest.edited(self._api, since, of_issues=self._query_set.field == "issue")

    def _page(self, order: str, after: str | None, size: int) -> sync.ListPage:
        query = self._query_set.index(size, described=self._request.wants is not None)
        answer = self._api.about_repository(query, order=order, after=after)
        try:
            listed = msgspec.convert(answer.data.get(f"{self._query_set.field}s"), _List)
        except msgspec.ValidationError as error:
            raise answer.error() from error
        entries = [
            sync.ListEntry(edge.node.number, edge.node.updated_at, edge.cursor, _is_wanted(edge.node, self._request))
            for edge in present(listed.edges)
            if edge.node
        ]
        # One that a time-out left out would be skipped for good.
        if len(entries) < len(listed.edges) and any(fault.is_transient for fault in answer.faults):
            raise answer.error()
        following = listed.page_info.end_cursor if listed.page_info.has_next_page else None
        if listed.page_info.has_next_page and following in (None, after):
            raise Overloaded(f"GitHub's pages of {self.unit} do not advance")
        # A size that was too much for GitHub is approached again slowly.
        self._size = min(queries.PAGE, size + _GROWTH)
        return sync.ListPage(entries, following, listed.total_count)


def _is_wanted(entry: _Summary, request: Request) -> bool:
    """Whether to fetch it: False only where the entry shows for sure that the store would leave it out."""
    if request.wants is None or entry.labels is None:
        return True
    # A pull request's are null if GitHub could not list them; an issue has none.
    if entry.files is None:
        return True
    pages = [entry.labels.page_info, *([entry.files.page_info] if entry.files else [])]
    if any(each is None or each.has_next_page for each in pages):
        return True
    labels = present(each.name for each in nodes(entry.labels))
    return request.wants(entry.title, labels, present(each.path for each in nodes(entry.files or None)))

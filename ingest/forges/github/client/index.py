"""The cheap list of a repository's pull requests, which says which of them are worth fetching."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from ingest.forges.github.client import queries
from ingest.forges.github.client.api import Api, Overloaded, Refused
from ingest.forges.github.client.shrinking import persist
from ingest.forges.github.graphql_shapes import Connection, File, Label, Node
from ingest.forges.shapes import present
from ingest.items import Request

Order = Literal["CREATED_AT", "UPDATED_AT"]


class Entry(Node):
    number: int
    updated_at: str
    title: str | None = None
    labels: Connection[Label] | None = None
    files: Connection[File] | None = None


class _Edge(Node):
    cursor: str
    node: Entry | None = None


class _PageInfo(Node):
    has_next_page: bool
    end_cursor: str | None = None


class _Listing(Node):
    total_count: int
    page_info: _PageInfo
    edges: list[_Edge | None]


@dataclass(frozen=True)
class Page:
    """`entries` are keyed by the cursor that goes on after each. `next` is None on the last page.

    `size` is how many were asked for in the call that succeeded.
    """

    entries: dict[str, Entry]
    total: int
    next: str | None
    size: int


def page(api: Api, order: Order, after: str | None, size: int, *, described: bool) -> Page:
    def ask(size: int) -> Page:
        answer = api.about_repository(queries.index(size, described=described), order=order, after=after)
        try:
            listing = msgspec.convert(answer.data.get("pullRequests"), _Listing)
        except msgspec.ValidationError as error:
            raise answer.error() from error
        entries = {edge.cursor: edge.node for edge in present(listing.edges) if edge.node}
        # A pull request left out by a time-out would be skipped for good.
        if len(entries) < len(listing.edges) and any(fault.is_passing for fault in answer.faults):
            raise answer.error()
        following = listing.page_info.end_cursor if listing.page_info.has_next_page else None
        if listing.page_info.has_next_page and following in (None, after):
            raise Overloaded("GitHub's pages of pull requests do not advance")
        return Page(entries, listing.total_count, following, size)

    return persist(api, ask, size)


def count(api: Api, since: str) -> int | None:
    """How many pull requests changed since then, if GitHub's search will say."""
    try:
        answer = api.query(queries.COUNT, search=f"repo:{api.target.repository} is:pr updated:>={since}")
    except (Overloaded, Refused):
        return None
    found = (answer.data.get("search") or {}).get("issueCount")
    return found if isinstance(found, int) else None


def is_wanted(entry: Entry, request: Request) -> bool:
    """False only where the entry shows enough to be sure that the store would leave it out."""
    if request.wants is None or entry.labels is None or entry.files is None:
        return True
    if any(each.page_info is None or each.page_info.has_next_page for each in (entry.labels, entry.files)):
        return True
    labels = present(each.name for each in present(entry.labels.nodes))
    return request.wants(entry.title, labels, present(each.path for each in present(entry.files.nodes)))

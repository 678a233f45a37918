"""GraphQL's paged lists."""

from typing import TypeVar

from ingest.forges.github.graphql_shapes import Connection
from ingest.forges.shapes import present

T = TypeVar("T")

# `gh pr list` stops each list here, and says nothing.
_GH_PAGE = 100


def _listed(connection: Connection[T] | list[T | None] | None) -> list[T | None]:
    if not isinstance(connection, Connection):
        return connection or []
    return connection.nodes or [edge.node if edge else None for edge in connection.edges or ()]


def nodes(connection: Connection[T] | list[T | None] | None) -> list[T]:
    """The members of a connection, or of the bare list that `gh` makes of one."""
    return present(_listed(connection))


def is_whole(connection: Connection[T] | list[T | None] | None) -> bool:
    """Whether the answer shows that the list lacks nothing."""
    listed = _listed(connection)
    if connection is None or any(each is None for each in listed):
        return False
    if isinstance(connection, list):
        return len(listed) != _GH_PAGE
    if connection.total_count is not None:
        return len(listed) >= connection.total_count and (connection.nodes, connection.edges) != (None, None)
    # The last of several pages has no next page either.
    info = connection.page_info
    return info is not None and info.has_next_page is False and info.has_previous_page is False

"""The GraphQL that we send. Every list in it is paged to its end."""

from collections.abc import Iterable

PAGE = 100
# A query costs by what it could return, and threads multiply: at 100 it would cost four times as much.
_FIRST_THREADS = 20

_WHO = "{ __typename login ... on User { name } }"
_SAID = f"url author {_WHO} body createdAt updatedAt"
_INLINE = f"{_SAID} state diffHunk replyTo {{ url }}"
_REPOSITORY = "repository(owner: $owner, name: $name)"
_NAMES = "$owner: String!, $name: String!"


def _connection(field: str, nodes: str, first: int, after: str = "") -> str:
    return f"{field}(first: {first}{after}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {nodes} }} }}"


def _lists(size: int) -> dict[str, str]:
    return {
        "labels": "name",
        "files": "path",
        "commits": "commit { oid message }",
        "comments": _SAID,
        "reviews": f"{_SAID} submittedAt state",
        "reviewThreads": f"id isResolved path line originalLine {_connection('comments', _INLINE, size)}",
    }


LISTS = tuple(_lists(PAGE))


def alias(number: int) -> str:
    return f"pull{number}"


def pulls(numbers: Iterable[int], size: int) -> str:
    """These pull requests, each under its `alias`, with the first `size` of each of their lists."""
    asked = " ".join(f"{alias(number)}: pullRequest(number: {number}) {{ ...Pull }}" for number in numbers)
    lists = " ".join(
        _connection(field, nodes, min(size, _FIRST_THREADS) if field == "reviewThreads" else size)
        for field, nodes in _lists(size).items()
    )
    return f"""query Pulls({_NAMES}) {{ {_REPOSITORY} {{ {asked} }} }}
fragment Pull on PullRequest {{
  url number title body state isDraft createdAt updatedAt closedAt mergedAt baseRefName
  author {_WHO} mergedBy {_WHO} mergeCommit {{ oid }}
  timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {{
    nodes {{ __typename ... on ClosedEvent {{ actor {_WHO} }} }}
  }}
  {lists}
}}"""


def more(field: str, size: int) -> str:
    """The next page of one of a pull request's LISTS."""
    page = _connection(field, _lists(size)[field], size, ", after: $after")
    return f"""query More({_NAMES}, $number: Int!, $after: String) {{
  {_REPOSITORY} {{ pullRequest(number: $number) {{ {page} }} }}
}}"""


def more_replies(size: int) -> str:
    page = _connection("comments", _INLINE, size, ", after: $after")
    return f"""query Replies($id: ID!, $after: String) {{
  node(id: $id) {{ ... on PullRequestReviewThread {{ {page} }} }}
}}"""


def index(size: int, *, described: bool) -> str:
    """A page of a repository's pull requests, latest first; if `described`, with enough to narrow them."""
    lists = " ".join(_connection(field, _lists(PAGE)[field], PAGE) for field in ("labels", "files"))
    return f"""query Index({_NAMES}, $order: IssueOrderField!, $after: String) {{
  {_REPOSITORY} {{
    pullRequests(first: {size}, after: $after, orderBy: {{field: $order, direction: DESC}}) {{
      totalCount pageInfo {{ hasNextPage endCursor }}
      edges {{ cursor node {{ number updatedAt {f"title {lists}" if described else ""} }} }}
    }}
  }}
}}"""


COUNT = "query Count($search: String!) { search(query: $search, type: ISSUE, first: 1) { issueCount } }"

"""The GraphQL that we send. Every list in it is paged to its end."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

PAGE = 100
COUNT = "query Count($search: String!) { search(query: $search, type: ISSUE, first: 1) { issueCount } }"
# A query costs by what it could return, and threads multiply: at 100 it would cost four times as much.
_FIRST_THREADS = 20

_WHO = "{ __typename login ... on User { name } }"
_TEXT = f"url author {_WHO} authorAssociation body createdAt updatedAt"
_HIDING = "isMinimized minimizedReason"
_INLINE = f"{_TEXT} {_HIDING} state diffHunk originalCommit {{ oid }} replyTo {{ url }}"
_THREAD = "id isResolved isOutdated path line originalLine diffSide subjectType"
_SHARED = f"id number title state closedAt repository {{ databaseId }} {_TEXT}"
_PULL = f"isDraft mergedAt baseRefName headRefOid mergedBy {_WHO} mergeCommit {{ oid }}"
_PULL_EVENTS = f"""__typename ... on ClosedEvent {{ actor {_WHO} }} ... on MergedEvent {{ commit {{ oid }} }}
  ... on HeadRefForcePushedEvent {{ createdAt afterCommit {{ oid }} }}"""
_ISSUE = f"""stateReason timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {{
  nodes {{ __typename ... on ClosedEvent {{ actor {_WHO} closer {{
    ... on PullRequest {{ url }} ... on Commit {{ associatedPullRequests(first: 1) {{ nodes {{ url }} }} }}
  }} }} }}
}}"""
_ARGUMENTS = {"timelineItems": ", itemTypes: [CLOSED_EVENT, MERGED_EVENT, HEAD_REF_FORCE_PUSHED_EVENT]"}
_REPOSITORY = "repository(owner: $owner, name: $name)"
_NAMES = "$owner: String!, $name: String!"


@dataclass(frozen=True)
class Queries:
    """The queries for pull requests or for issues, by the name of the repository's `field` for one of them."""

    field: Literal["pullRequest", "issue"]
    # Enterprise Server lags behind, and refuses a whole query for one field that it lacks.
    is_cloud: bool

    @property
    def noun(self) -> str:
        return "issue" if self.field == "issue" else "pull request"

    def lists(self, size: int = PAGE) -> dict[str, str]:
        """Each paged list, with what is asked of its nodes."""
        shared = {"labels": "name", "comments": f"{_TEXT} {_HIDING}"}
        if self.field == "issue":
            return shared
        return shared | {
            "files": "path",
            "commits": "commit { oid message committedDate }",
            "reviews": f"{_TEXT} submittedAt state commit {{ oid }} {_HIDING if self.is_cloud else ''}",
            "reviewThreads": f"{_THREAD} {_connection('comments', _INLINE, size)}",
            "timelineItems": _PULL_EVENTS,
            "closingIssuesReferences": "url",
        }

    def details(self, numbers: Iterable[int], size: int) -> str:
        """These, each under its `alias`, with the first `size` of each of their lists."""
        asked = " ".join(f"{alias(number)}: {self.field}(number: {number}) {{ ...All }}" for number in numbers)
        lists = " ".join(
            _connection(field, nodes, min(size, _FIRST_THREADS) if field == "reviewThreads" else size)
            for field, nodes in self.lists(size).items()
        )
        if self.field == "issue":
            own = f"Issue {{ {_ISSUE} {'duplicateOf { url }' if self.is_cloud else ''}"
        else:
            own = f"PullRequest {{ {_PULL}"
        return f"query Details({_NAMES}) {{ {_REPOSITORY} {{ {asked} }} }} fragment All on {own} {_SHARED} {lists} }}"

    def more(self, field: str, size: int) -> str:
        """The next page of one of the `lists`."""
        page = _connection(field, self.lists(size)[field], size, ", after: $after")
        return f"""query More({_NAMES}, $number: Int!, $after: String) {{
  {_REPOSITORY} {{ {self.field}(number: $number) {{ {page} }} }}
}}"""

    def index(self, size: int, *, described: bool) -> str:
        """A page of the repository's list, latest first; if `described`, with enough to narrow it."""
        lists = [_connection(name, nodes, PAGE) for name, nodes in self.lists().items() if name in ("labels", "files")]
        return f"""query Index({_NAMES}, $order: IssueOrderField!, $after: String) {{
  {_REPOSITORY} {{
    {self.field}s(first: {size}, after: $after, orderBy: {{field: $order, direction: DESC}}) {{
      totalCount pageInfo {{ hasNextPage endCursor }}
      edges {{ cursor node {{ number updatedAt {" ".join(["title", *lists]) if described else ""} }} }}
    }}
  }}
}}"""


def alias(number: int) -> str:
    return f"number{number}"


def more_replies(size: int) -> str:
    page = _connection("comments", _INLINE, size, ", after: $after")
    return f"""query Replies($id: ID!, $after: String) {{
  node(id: $id) {{ ... on PullRequestReviewThread {{ {page} }} }}
}}"""


def _connection(field: str, nodes: str, first: int, after: str = "") -> str:
    arguments = f"first: {first}{after}{_ARGUMENTS.get(field, '')}"
    return f"{field}({arguments}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {nodes} }} }}"

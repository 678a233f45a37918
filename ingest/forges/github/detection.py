"""Tells which of GitHub's formats a JSON object is in, from its keys."""

import re
from collections import deque
from collections.abc import Iterator

from msgspec import Raw
from msgspec.json import encode

from ingest.forges.base import ReadResult
from ingest.forges.shapes import Fields, complaint, decode, fields_of, is_object, raw_text
from ingest.items import Failure, Ignored, Item

_WEB_URL = re.compile(rb"/(?:pull|issues)/\d")
_API_URL = re.compile(rb"/repos/[^/]++/[^/]++/(?:pulls|issues)/\d")
_ISSUE_URL = re.compile(rb'"https?://[^/]++/[^/]++/[^/]++/issues/\d++"')
_GRAPHQL_PULL_KEYS = frozenset({
    "baseRefName", "headRefName", "isDraft", "mergedAt", "reviewThreads", "reviews", "reviewDecision",
})  # fmt: skip
_GH_COMMENT_URL = re.compile(rb'"url":\s*+"[^"]*/(?:pull|issues)/\d++#issuecomment-')
_GRAPHQL_WRAPPERS = frozenset({"data", "repository", "pullRequest", "pullRequests", "issue", "issues", "nodes", "node"})
# From `data` down to a pull request in an organisation's list of repositories, with edges.
_GRAPHQL_DEPTH = 9


def detect(data: bytes, fields: Fields, location: str) -> Iterator[ReadResult]:
    """What the object `data`, whose top level is `fields`, holds."""
    if format := _format(fields):
        yield Item(format=format, data=data, location=location)
    elif cause := _no_review(fields):
        yield Ignored(location, cause)
    elif not _GRAPHQL_WRAPPERS.isdisjoint(fields):
        yield from _graphql_answer(data, fields, location)
    elif "total_count" in fields and "items" in fields:
        for number, found in enumerate(decode(fields["items"], list[Fields]), 1):
            place = f"{location} (result {number})"
            if format := _format(found):
                yield Item(format=format, data=encode(found), location=place)


def _format(fields: Fields) -> str | None:
    if is_object(fields.get("pull")):
        return "github-rest"
    if "payload" in fields or "action" in fields:
        return "github-event" if _is_discussion_event(fields) else None
    if _is_rest(fields) or ("events" in fields and _is_rest(fields_of(fields.get("issue")))):
        return "github-rest"
    return "github-graphql" if _is_graphql_pull(fields) or _is_graphql_issue(fields) else None


def _is_rest(fields: Fields) -> bool:
    if "title" not in fields and "body" not in fields:
        return False
    if "number" in fields and is_object(fields.get("pull_request")):
        return True
    urls = raw_text(fields, "html_url", "pull_request_url", "issue_url")
    own_api_url = raw_text(fields, "url") if "number" in fields else b""
    return bool(_WEB_URL.search(urls) or _API_URL.search(urls + own_api_url))


def _is_graphql_issue(fields: Fields) -> bool:
    url = raw_text(fields, "url")
    # Other trackers have such URLs too.
    is_githubs = "number" in fields or "createdAt" in fields or b"github" in url
    return (
        is_githubs and bool(_ISSUE_URL.fullmatch(url)) and not fields.keys().isdisjoint(("title", "body", "comments"))
    )


def _is_graphql_pull(fields: Fields) -> bool:
    url = raw_text(fields, "url")
    if b"/pull/" in url and b"#" not in url:
        return True
    # `gh pr view --json` gives only the fields asked for, which may be no more than `comments`.
    if not url and _GH_COMMENT_URL.search(raw_text(fields, "comments")):
        return True
    if fields.keys() == {"reviews"} or fields.keys() == {"comments", "reviews"}:
        return b'"submittedAt"' in raw_text(fields, "reviews")
    return not _GRAPHQL_PULL_KEYS.isdisjoint(fields) and ("title" in fields or "number" in fields)


def _is_discussion_event(fields: Fields) -> bool:
    if "payload" in fields:
        payload = bytes(fields["payload"])
        if b"pull_request" not in payload and b"issue" not in payload:
            return False
        # BigQuery's copy of GH Archive holds the payload as a string.
        fields = fields_of(decode(payload, str).encode() if payload.startswith(b'"') else payload)
    return is_object(fields.get("pull_request")) or _is_rest(fields_of(fields.get("issue")))


def _no_review(fields: Fields) -> str | None:
    if "event" in fields and b"/issues/events/" in raw_text(fields, "url"):
        return "an event of a GitHub issue, such as a new label"
    if ("payload" in fields and "actor" in fields) or ("sender" in fields and "repository" in fields):
        return "a GitHub event about no pull request or issue"
    if "last_backup" in fields:
        return "a backup's own state"
    return None


def _graphql_answer(data: bytes, fields: Fields, location: str) -> Iterator[ReadResult]:
    nodes = list(_pull_nodes(data))
    for number, node in enumerate(nodes, 1):
        place = location if len(nodes) == 1 else f"{location} (pull request {number})"
        yield Item(format="github-graphql", data=node, location=place)
    if b'"message"' in raw_text(fields, "errors"):
        yield Failure(location, complaint(fields))
    elif not nodes and b'"pullRequest' in data:
        yield Ignored(location, "a GraphQL answer with no pull request")


def _pull_nodes(data: bytes) -> Iterator[bytes]:
    """The pull requests and issues in a GraphQL answer, under whatever names the query gave them."""
    queue = deque([(data, "", 0)])
    while queue:
        value, name, depth = queue.popleft()
        if depth > _GRAPHQL_DEPTH:
            continue
        if value.startswith(b"["):
            queue.extend((bytes(each), name, depth + 1) for each in decode(value, list[Raw]))
            continue
        fields = fields_of(value)
        if fields and (name == "pullRequest" or _is_graphql_pull(fields) or _is_graphql_issue(fields)):
            yield value
            continue
        for key, inner in fields.items():
            listed = name == "pullRequests" and key in ("nodes", "node")
            queue.append((bytes(inner), "pullRequest" if listed else name if key == "edges" else key, depth + 1))

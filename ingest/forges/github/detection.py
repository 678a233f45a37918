"""Tells which of GitHub's formats a JSON object is in, from its keys."""

import re
from collections import deque
from collections.abc import Iterator

from msgspec import Raw
from msgspec.json import encode

from ingest.forges.base import Outcome
from ingest.forges.shapes import Fields, complaint, decode, fields_of, is_object, raw_text
from ingest.items import Failure, Ignored, Item

_ISSUE = "an issue, not a pull request"
_GRAPHQL_PULL_KEYS = frozenset({
    "baseRefName", "headRefName", "isDraft", "mergedAt", "reviewThreads", "reviews", "reviewDecision",
})  # fmt: skip
_GH_COMMENT_URL = re.compile(rb'"url":\s*+"[^"]*/pull/\d++#issuecomment-')
_GRAPHQL_WRAPPERS = frozenset({"data", "repository", "pullRequest", "pullRequests", "nodes", "node"})
# From `data` down to a pull request in an organisation's list of repositories, with edges.
_GRAPHQL_DEPTH = 9


def detect(data: bytes, fields: Fields, location: str) -> Iterator[Outcome]:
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
            format = _format(found)
            yield (Item(format=format, data=encode(found), location=place) if format else Ignored(place, _ISSUE))


def _format(fields: Fields) -> str | None:
    if is_object(fields.get("pull")):
        return "github-rest"
    if "payload" in fields or "action" in fields:
        return "github-event" if _is_pull_event(fields) else None
    if _is_rest(fields):
        return "github-rest"
    return "github-graphql" if _is_graphql_pull(fields) else None


def _is_rest(fields: Fields) -> bool:
    if "title" not in fields and "body" not in fields:
        return False
    if "number" in fields and is_object(fields.get("pull_request")):
        return True
    return (
        b"/pull/" in raw_text(fields, "html_url")
        or b"/pulls/" in raw_text(fields, "pull_request_url")
        or ("number" in fields and b"/pulls/" in raw_text(fields, "url"))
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


def _is_pull_event(fields: Fields) -> bool:
    if "payload" in fields:
        payload = bytes(fields["payload"])
        if b"pull_request" not in payload:
            return False
        # BigQuery's copy of GH Archive holds the payload as a string.
        fields = fields_of(decode(payload, str).encode() if payload.startswith(b'"') else payload)
    return is_object(fields.get("pull_request")) or is_object(fields_of(fields.get("issue")).get("pull_request"))


def _no_review(fields: Fields) -> str | None:
    if "issue" in fields or "issue_url" in fields or b"/issues/" in raw_text(fields, "html_url", "url"):
        return _ISSUE
    if ("payload" in fields and "actor" in fields) or ("sender" in fields and "repository" in fields):
        return "a GitHub event about no pull request"
    if "last_backup" in fields:
        return "a backup's own state"
    return None


def _graphql_answer(data: bytes, fields: Fields, location: str) -> Iterator[Outcome]:
    nodes = list(_pull_nodes(data))
    for number, node in enumerate(nodes, 1):
        place = location if len(nodes) == 1 else f"{location} (pull request {number})"
        yield Item(format="github-graphql", data=node, location=place)
    if b'"message"' in raw_text(fields, "errors"):
        yield Failure(location, complaint(fields))
    elif not nodes and b'"pullRequest' in data:
        yield Ignored(location, "a GraphQL answer with no pull request")


def _pull_nodes(data: bytes) -> Iterator[bytes]:
    """The pull requests in a GraphQL answer, under whatever names the query gave them."""
    queue = deque([(data, "", 0)])
    while queue:
        value, name, depth = queue.popleft()
        if depth > _GRAPHQL_DEPTH:
            continue
        if value.startswith(b"["):
            queue.extend((bytes(each), name, depth + 1) for each in decode(value, list[Raw]))
            continue
        fields = fields_of(value)
        if fields and (name == "pullRequest" or _is_graphql_pull(fields)):
            yield value
            continue
        for key, inner in fields.items():
            listed = name == "pullRequests" and key in ("nodes", "node")
            queue.append((bytes(inner), "pullRequest" if listed else name if key == "edges" else key, depth + 1))

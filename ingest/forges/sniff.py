"""Tells which format a JSON object is in, from its keys, without parsing its values."""

import re
from collections import deque
from collections.abc import Iterator

from msgspec import Raw
from msgspec.json import encode

from ingest.forges.shapes import Fields, Shape, decode, one_line
from ingest.items import Failure, Ignored, Item

UNKNOWN = "JSON in no known format"
_ISSUE = "an issue, not a pull request"
_GRAPHQL_PULL_KEYS = frozenset({
    "baseRefName", "headRefName", "isDraft", "mergedAt", "reviewThreads", "reviews", "reviewDecision",
})  # fmt: skip
_GH_COMMENT_URL = re.compile(rb'"url":\s*+"[^"]*/pull/\d++#issuecomment-')
_GRAPHQL_WRAPPERS = frozenset({"data", "repository", "pullRequest", "pullRequests", "nodes", "node"})
_ERROR_KEYS = frozenset({"message", "documentation_url", "status", "errors", "error_type", "extras"})
# From `data` down to a pull request in an organisation's list of repositories, with edges.
_GRAPHQL_DEPTH = 9
_CAUSE_LENGTH = 200

Found = Item | Failure | Ignored


class _Error(Shape):
    message: str | None = None


def sniff(data: bytes, fields: Fields, location: str) -> Iterator[Found]:
    """What the object `data`, whose top level is `fields`, holds."""
    if format := _format(fields):
        yield Item(format=format, data=data, location=location)
    elif cause := _no_review(fields):
        yield Ignored(location, cause)
    elif _is_error(fields):
        yield Failure(location, _complaint(fields))
    elif not _GRAPHQL_WRAPPERS.isdisjoint(fields):
        yield from _graphql_answer(data, fields, location)
    elif "total_count" in fields and "items" in fields:
        for number, found in enumerate(decode(fields["items"], list[Fields]), 1):
            place = f"{location} (result {number})"
            format = _format(found)
            yield (Item(format=format, data=encode(found), location=place) if format else Ignored(place, _ISSUE))
    else:
        yield Ignored(location, UNKNOWN)


def _format(fields: Fields) -> str | None:
    # Without its mark, our own form is still taken for it, so that the error says what is missing.
    if "reviewkb" in fields or fields.keys() >= {"key", "title", "messages"}:
        return "jsonl"
    if _is_object(fields.get("pull")):
        return "github-rest"
    if "post_stream" in fields or ("topic_id" in fields and "post_number" in fields):
        return "discourse"
    if "payload" in fields or "action" in fields:
        return "github-event" if _is_pull_event(fields) else None
    if _is_rest(fields):
        return "github-rest"
    return "github-graphql" if _is_graphql_pull(fields) else None


def _is_rest(fields: Fields) -> bool:
    if "title" not in fields and "body" not in fields:
        return False
    if "number" in fields and _is_object(fields.get("pull_request")):
        return True
    return (
        b"/pull/" in _text(fields, "html_url")
        or b"/pulls/" in _text(fields, "pull_request_url")
        or ("number" in fields and b"/pulls/" in _text(fields, "url"))
    )


def _is_graphql_pull(fields: Fields) -> bool:
    url = _text(fields, "url")
    if b"/pull/" in url and b"#" not in url:
        return True
    # `gh pr view --json` gives only the fields asked for, which may be no more than `comments`.
    if not url and _GH_COMMENT_URL.search(_text(fields, "comments")):
        return True
    if fields.keys() == {"reviews"} or fields.keys() == {"comments", "reviews"}:
        return b'"submittedAt"' in _text(fields, "reviews")
    return not _GRAPHQL_PULL_KEYS.isdisjoint(fields) and ("title" in fields or "number" in fields)


def _is_pull_event(fields: Fields) -> bool:
    if "payload" in fields:
        payload = bytes(fields["payload"])
        if b"pull_request" not in payload:
            return False
        # BigQuery's copy of GH Archive holds the payload as a string.
        fields = _object(decode(payload, str).encode() if payload.startswith(b'"') else payload)
    return _is_object(fields.get("pull_request")) or _is_object(_object(fields.get("issue")).get("pull_request"))


def _no_review(fields: Fields) -> str | None:
    if "issue" in fields or "issue_url" in fields or b"/issues/" in _text(fields, "html_url", "url"):
        return _ISSUE
    if ("payload" in fields and "actor" in fields) or ("sender" in fields and "repository" in fields):
        return "a GitHub event about no pull request"
    if "last_backup" in fields:
        return "a backup's own state"
    if "topic_list" in fields:
        return "a list of Discourse topics, without their posts"
    return None


def _is_error(fields: Fields) -> bool:
    return ("message" in fields or "errors" in fields) and _ERROR_KEYS.issuperset(fields)


def _complaint(fields: Fields) -> str:
    if _text(fields, "message").startswith(b'"'):
        said: str | None = decode(fields["message"], str)
    else:
        errors = decode(fields.get("errors", b"[]"), list[_Error | str]) or [""]
        said = errors[0] if isinstance(errors[0], str) else errors[0].message
    return f"the service answered with an error: {(one_line(said) or 'no reason given')[:_CAUSE_LENGTH]}"


def _graphql_answer(data: bytes, fields: Fields, location: str) -> Iterator[Found]:
    nodes = list(_pull_nodes(data))
    for number, node in enumerate(nodes, 1):
        place = location if len(nodes) == 1 else f"{location} (pull request {number})"
        yield Item(format="github-graphql", data=node, location=place)
    if b'"message"' in _text(fields, "errors"):
        yield Failure(location, _complaint(fields))
    elif not nodes:
        empty = b'"pullRequest' in data
        yield Ignored(location, "a GraphQL answer with no pull request" if empty else UNKNOWN)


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
        fields = _object(value)
        if fields and (name == "pullRequest" or _is_graphql_pull(fields)):
            yield value
            continue
        for key, inner in fields.items():
            listed = name == "pullRequests" and key in ("nodes", "node")
            queue.append((bytes(inner), "pullRequest" if listed else name if key == "edges" else key, depth + 1))


def _text(fields: Fields, *names: str) -> bytes:
    """The JSON of these fields, with the slashes that PHP escapes put right."""
    return b"".join(fields[name] for name in names if name in fields).replace(b"\\/", b"/")


def _is_object(value: Raw | bytes | None) -> bool:
    return value is not None and bytes(memoryview(value)[:1]) == b"{"


def _object(value: Raw | bytes | None) -> Fields:
    return decode(value, Fields) if value is not None and _is_object(value) else {}

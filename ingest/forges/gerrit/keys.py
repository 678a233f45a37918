"""The keys and URLs of changes. A change's number is unique on its server, whatever its project."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from ingest.forges.base import KeyParts

PRIVATE = "a private change; --internal takes it"

_KEY = re.compile(r"([^/@\s]++)/c/(\d{1,9})", re.ASCII)
_CHANGE = r"(?:/#)?/c/(?P<project>[^?#]+?)/\+/(?P<number>\d{1,9})(?!\d)|/#/c/(?P<old>\d{1,9})(?!\d)"
_CHANGE_PATH = re.compile(rf"(?:/[\w.-]++)??(?:{_CHANGE})")
_SHORT_PATH = re.compile(r"(?:/(?:r|c|gerrit|review|changes))*+/(\d{1,9})(?:/\d{0,4}+)?+")
# Review Board's usual name, `reviews.`, has the same short URLs.
_USUAL_HOST = re.compile(r"gerrit|review\.")
_SOURCE = re.compile(
    rf"(?P<root>https?://[^/?#]++(?:/[\w.-]++)??)(?:(?:{_CHANGE}).*"
    r"|(?:/#)?/q/(?P<query>[^?#]*?\b(?:project|repo|status|owner|topic)(?::|%3A)[^?#]*+).*"
    r"|(?:/admin/repos|/#/admin/projects)/(?P<repository>[^?#,]++).*)",
    re.IGNORECASE,
)


class Target(NamedTuple):
    """What a URL names on the server at `root`: a change, a project, or a search."""

    root: str
    project: str | None = None
    number: int | None = None
    query: str | None = None


def key(host: str, number: int) -> str:
    return f"{host}/c/{number}"


def parse(key: str) -> KeyParts | None:
    found = _KEY.fullmatch(key)
    return KeyParts(found[1], None, int(found[2])) if found else None


def number_in(host: str, path: str) -> int | None:
    """The change at this URL. A bare number counts only on a host that is named as Gerrit's are."""
    if found := _CHANGE_PATH.match(path):
        return int(found["number"] or found["old"])
    short = _SHORT_PATH.fullmatch(path) if _USUAL_HOST.search(host) else None
    return int(short[1]) if short else None


def target(url: str) -> Target | None:
    """What a URL names, if it has a shape that only Gerrit uses."""
    if not (found := _SOURCE.fullmatch(url)):
        return None
    number, project = found["number"] or found["old"], found["project"] or found["repository"]
    query = found["query"] and unquote(found["query"].replace("+", " "))
    return Target(found["root"], project and unquote(project).strip("/"), int(number) if number else None, query)

"""GitHub and GitHub Enterprise."""

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from ingest.forges import llvm
from ingest.forges.base import Forge, KeyParts, ReadResult, ReviewMention
from ingest.forges.github import keys
from ingest.items import Event, Request

if TYPE_CHECKING:
    import httpx

    from ingest import http
    from ingest.forges.shapes import Fields

_WEB_PATH = re.compile(rf"/({keys.REPOSITORY})/(pull|issues)/(\d{{1,9}})(?:[/.]|$)", re.ASCII)
_API_PATH = re.compile(rf"(?:/api/v3)?/repos/({keys.REPOSITORY})/(?:pulls|issues)/(\d{{1,9}})(?:/|$)", re.ASCII)
_REPOSITORY_PATH = re.compile(r"/[\w.-]+/[\w.-]+(?:/pulls|/issues(?:/\d+)?)?/?")
_PULL_PATH = re.compile(r"/[\w.-]+/[\w.-]+/pull/\d+(?:/.*)?")

_NUMBER = rf"(?P<repository>{keys.REPOSITORY})?#(?P<number>\d{{1,9}})\b"
_MERGE_SUBJECT = re.compile(rf"(?:auto |rollup )?merged? (?:pull request |PR |of )?{_NUMBER}", re.IGNORECASE)
_SQUASH_SUBJECT = re.compile(rf"\({_NUMBER}\)$")
_MERGE_SCRIPT = re.compile(rf"^(?:This closes|Closes(?= #\d++ from )|Github-Pull:) {_NUMBER}", re.MULTILINE)


class GitHub(Forge):
    name = "github"
    parsers = MappingProxyType({
        "github-rest": "ingest.forges.github.rest",
        "github-graphql": "ingest.forges.github.graphql",
        "github-event": "ingest.forges.github.events",
    })  # fmt: skip
    has_short_source = True
    mention = re.compile(
        rf"(?:(?<![\w/.&#-])(?:(?P<repository>{keys.REPOSITORY})|PR)?+|(?<=\d/))"
        r"#(?P<number>[1-9]\d{0,8}+)(?![\w-]|\.\d)",
        re.ASCII,
    )
    hints = (r"#\d",)
    review_trailers = ("pull request", "pull-request", "pull request resolved", "pr-url")

    def parse_key(self, key: str) -> KeyParts | None:
        return keys.parse(key)

    def url_of_key(self, key: str) -> str:
        project, _, number = key.rpartition("#")
        host = f"{keys.PUBLIC_HOST}/" if project.count("/") == 1 else ""
        # GitHub leads on from here if it is a pull request.
        return f"https://{host}{project}/issues/{number}"

    def key_of_url(self, host: str, path: str) -> str | None:
        if found := _API_PATH.match(path):
            return keys.key(keys.project(host.removeprefix("api."), found[1]), int(found[2]))
        # Many trackers have a path like that of GitHub's issues.
        if (found := _WEB_PATH.match(path)) and (found[2] == "pull" or "github" in host or host.endswith(".ghe.com")):
            return keys.key(keys.project(host, found[1]), int(found[3]))
        return None

    def key_of_mention(self, found: re.Match[str], key: str, project: str) -> str | None:
        own = keys.parse(key)
        home = (own.project if own else None) or project
        host, number = keys.host(home), int(found["number"])
        if found["repository"]:
            return keys.key(keys.project(host or keys.PUBLIC_HOST, found["repository"]), number)
        if host:
            return keys.key(home, number)
        is_llvm = llvm.includes(project) and len(found["number"]) >= llvm.PULL_DIGITS
        return keys.key(llvm.REPOSITORY, number) if is_llvm else None

    def reviews_in_commit(self, subject: str, message: str) -> Iterator[ReviewMention]:
        for found in (_MERGE_SUBJECT.match(subject), _SQUASH_SUBJECT.search(subject), _MERGE_SCRIPT.search(message)):
            if found:
                yield ReviewMention(found[0], number=int(found["number"]), repository=found["repository"])

    def detect(self, data: bytes, fields: "Fields", location: str) -> list[ReadResult]:
        from ingest.forges.github.detection import detect

        return list(detect(data, fields, location))

    def owns_url(self, url: "httpx.URL") -> bool:
        is_public = url.host.removeprefix("www.") == keys.PUBLIC_HOST
        return bool(_PULL_PATH.fullmatch(url.path) or (is_public and _REPOSITORY_PATH.fullmatch(url.path)))

    def sent(self, response: "httpx.Response", head: bytes) -> bool:
        return _is_enterprise(response) and _REPOSITORY_PATH.fullmatch(response.url.path) is not None

    def has_api_at(self, client: "http.Client", url: "httpx.URL") -> bool:
        if not _REPOSITORY_PATH.fullmatch(url.path):
            return False
        for method, path in (("GET", "/api/v3/meta"), ("POST", "/api/graphql")):
            query = {"json": {"query": "{ __typename }"}} if method == "POST" else {}
            response, head = client.peek(method, str(url.copy_with(path=path, query=None)), **query)
            if _is_enterprise(response) or (response.status_code in (200, 401) and head.startswith(b"{")):
                return True
        return False

    def read(self, request: Request) -> Iterator[Event]:
        from ingest.forges.github import client

        return client.read(request)


def _is_enterprise(response: "httpx.Response") -> bool:
    # Sites that GitHub only hosts send its request id too, but not this.
    return "x-github-enterprise-version" in response.headers

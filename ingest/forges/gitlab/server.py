"""Which GitLab project a source names, the token for its server, and how to ask its API."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

import httpx

from ingest import http
from ingest.forges import tokens
from ingest.forges.gitlab import keys
from ingest.forges.shapes import Shape, decode
from ingest.items import BadInput

T = TypeVar("T")

_PAGE = 100
_SHORT = re.compile(rf"gitlab:(?P<path>{keys.PATH})(?:(?P<sign>[!#])(?P<number>\d{{1,9}}))?/?", re.IGNORECASE)
_PATH = re.compile(
    rf"/(?P<path>\w[\w.-]*+/{keys.PATH}?)"
    r"(?:(?:/-)?/(?P<section>merge_requests|issues|work_items)(?:/(?P<number>\d{1,9})\b.*)?)?/?"
)
_FILTER = re.compile(r"(?:^|&)(?!(?:sort|page|page_\w++|first_page_size|ref_type)=|(?:state|scope)=all\b)[^&]")


@dataclass(frozen=True)
class Target:
    """A project at `root`. `sign` narrows it to merge requests (`!`) or issues (`#`), and `number` to one of them."""

    root: str
    path: str
    sign: str | None
    number: int | None


class Project(Shape):
    id: int
    web_url: str
    issues_enabled: bool | None = None
    merge_requests_enabled: bool | None = None


def target(source: str) -> Target:
    if source.lower().startswith("gitlab:"):
        root, found = _home(), _SHORT.fullmatch(source)
        sign = found and found["sign"]
    else:
        url = urlsplit(source)
        root, found = _origin(source), _PATH.fullmatch(unquote(url.path))
        sign = found and found["section"] and ("!" if found["section"] == "merge_requests" else "#")
        if found and sign and not found["number"] and _FILTER.search(url.query):
            raise BadInput("this is a filtered list: give its URL without the `?...`, and narrow it by --topic")
    if not found or "/" not in found["path"]:
        raise BadInput("expected gitlab:GROUP/NAME, or the URL of a project, a merge request or an issue")
    return Target(root, found["path"].removesuffix(".git"), sign, int(found["number"]) if found["number"] else None)


def token(root: str) -> str | None:
    """The token in the environment, if it is for this server: the one in `GITLAB_HOST`, else gitlab.com."""
    is_home = urlsplit(root).netloc == urlsplit(_home()).netloc and tokens.is_secure(root)
    given = os.environ.get("GITLAB_TOKEN") or os.environ.get("GITLAB_ACCESS_TOKEN") or ""
    return given.strip() or None if is_home else None


def _home() -> str:
    given = os.environ.get("GITLAB_HOST", "").strip() or keys.PUBLIC_HOST
    folder = given.partition("://")[2] or given
    return "/".join(filter(None, [_origin(given), folder.partition("/")[2].strip("/")]))


def _origin(address: str) -> str:
    """The scheme and host. Only on gitlab.com is the name without `www.` known to be the same server."""
    scheme, host = tokens.origin(address)
    has_www = host != keys.PUBLIC_HOST and f"www.{host}" in address.lower()
    return f"{scheme}://{'www.' if has_www else ''}{host}"


class Api:
    """One project's part of the REST API."""

    def __init__(self, client: http.Client, where: Target, token: str | None) -> None:
        self._client = client
        self._root = where.root
        self._token = token
        self.project = self._find(where.path)

    def get(self, path: str, shape: type[T]) -> T:
        """The answer at a path under the project. Raises http.Refused for an error's status."""
        return decode(self._ask(f"{self.project.id}/{path}").content, shape)

    def pages(self, path: str, params: Mapping[str, object] | None = None) -> Iterator[httpx.Response]:
        """Each page of a list. A short one is not the last, since what the token may not see is taken out of it."""
        earlier = None
        for number in count(1):
            response = self._ask(f"{self.project.id}/{path}", {**(params or {}), "per_page": _PAGE, "page": number})
            if (place := (response.content, response.links.get("next"))) == earlier:
                raise BadInput("the server's pages do not advance")
            yield response
            if not has_more(response):
                return
            earlier = place

    def all(self, path: str, shape: type[list[T]]) -> list[T]:
        return [each for response in self.pages(path) for each in decode(response.content, shape)]

    def _find(self, path: str) -> Project:
        """The project. In a URL, the first folder may be where GitLab is installed."""
        root, (folder, _, rest) = self._root, path.partition("/")
        for self._root, name in [(root, path), *([(f"{root}/{folder}", rest)] if "/" in rest else [])]:
            try:
                return decode(self._ask(quote(name, safe="")).content, Project)
            except http.Refused as error:
                if error.status != 404:
                    raise
        raise BadInput(f"there is no project {path}, or it is private: {self._sign_in()}")

    def _ask(self, path: str, params: Mapping[str, object] | None = None) -> httpx.Response:
        response = self._client.request("GET", f"{self._root}/api/v4/projects/{path}", params=params)
        is_json = response.content.lstrip().startswith((b"{", b"["))
        if response.is_success and is_json:
            return response
        if response.is_success:
            raise BadInput(f"{response.url.host} did not answer as GitLab's API does; a login may be in front of it")
        said = tokens.redacted(response.text, self._token) if is_json else None
        advice = self._sign_in() if response.status_code in (401, 403) else None
        raise http.Refused(response, said, advice)

    def _sign_in(self) -> str:
        if self._token:
            return "check that GITLAB_TOKEN is current, has the scope read_api, and may see it"
        host = urlsplit(self._root).netloc
        also = "" if host == keys.PUBLIC_HOST else f", and GITLAB_HOST to {host}"
        return f"GitLab gives notes only with a token, so set GITLAB_TOKEN to one with the scope read_api{also}"


def has_more(response: httpx.Response) -> bool:
    return "next" in response.links or bool(response.headers.get("X-Next-Page"))

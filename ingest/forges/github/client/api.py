"""Calls to GitHub, one at a time, that wait out its rate limits."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

from ingest import http
from ingest.forges import tokens
from ingest.forges.github.client import hosts
from ingest.forges.shapes import decode
from ingest.items import BadInput

Json = dict[str, Any]

EXTRAS_LEFT_OUT = "commits or linked issues are left out: the token needs read access to Contents and Issues"

_REST_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_RATE_LIMIT_WAITS = 6
_FIRST_RATE_LIMIT_WAIT = 60.0
_TRANSIENT_STATUSES = http.TRANSIENT_STATUSES - {429}
_EXTRAS = frozenset({
    "commits", "commit", "mergeCommit", "originalCommit", "afterCommit", "closer",
    "closingIssuesReferences", "duplicateOf",
})  # fmt: skip
_LIMIT_REACHED = "GitHub's rate limit is reached"


class Overloaded(BadInput):
    """GitHub gave up on a query. A smaller one may succeed."""


class Denied(BadInput):
    """GitHub will not give this to us, however we ask."""


class Missing(Denied):
    """It is not there, or it is private."""


@dataclass(frozen=True)
class Fault:
    """One of a GraphQL answer's errors. `path` leads to the field that is null because of it."""

    type: str
    message: str
    path: tuple[object, ...]

    @property
    def is_transient(self) -> bool:
        """Whether asking again, or for less, may help. A time-out has no type."""
        return self.type in ("", "RESOURCE_LIMITS_EXCEEDED", "SERVICE_UNAVAILABLE", "INTERNAL")

    @property
    def is_about_extras(self) -> bool:
        """Whether the token may not read commits or linked issues, without which a discussion is still whole."""
        return self.type == "FORBIDDEN" and not _EXTRAS.isdisjoint(map(str, self.path))


@dataclass(frozen=True)
class Answer:
    data: Json
    faults: list[Fault]

    def error(self) -> BadInput:
        """Why the data is not there."""
        if lasting := [fault for fault in self.faults if not fault.is_transient]:
            return Denied(f"GitHub refused: {lasting[0].message}")
        return Overloaded(f"GitHub gave no data: {self.faults[0].message if self.faults else 'a damaged answer'}")


class Api:
    """Calls to one repository's GraphQL and REST endpoints."""

    def __init__(
        self, client: http.Client, target: hosts.Target, token: str | None, notify: Callable[[str], None]
    ) -> None:
        # Each notice is given once a run.
        self.notify = cache(notify)
        self.client = client
        self.target = target
        self._token = token
        # Quotas that the last answer spent, and the seconds until each is renewed.
        self._spent: dict[str, float] = {}

    def query(self, text: str, **variables: object) -> Answer:
        """An answer with data, perhaps partial. Raises Overloaded, to be tried again by the caller."""
        response = self._call("POST", self.target.graphql, (), json={"query": text, "variables": variables})
        if response.status_code in _TRANSIENT_STATUSES:
            if asked := http.retry_after(response):
                self.client.wait(asked, http.refusal(response))
            raise Overloaded(http.refusal(response))
        self._check(response)
        body = _body(response)
        faults = [self._fault(each) for each in _errors(body)]
        if isinstance(body.get("data"), dict):
            if any(fault.is_about_extras for fault in faults):
                self.notify(EXTRAS_LEFT_OUT)
            return Answer(body["data"], [fault for fault in faults if not fault.is_about_extras])
        # A query that never ran, as when an old server lacks a field, has no `data` at all.
        if any(each.get("locations") and not each.get("type") for each in _errors(body)) and "data" not in body:
            raise Denied(f"GitHub refused the query: {faults[0].message}")
        raise Answer({}, faults).error()

    def about_repository(self, text: str, **variables: object) -> Answer:
        """As `query`, with the `repository` field for data."""
        answer = self.query(text, owner=self.target.owner, name=self.target.name, **variables)
        if isinstance(answer.data.get("repository"), dict):
            return Answer(answer.data["repository"], answer.faults)
        if any(fault.type == "NOT_FOUND" for fault in answer.faults):
            raise Denied(f"there is no repository {self.target.repository}, or the token may not read it")
        raise answer.error()

    def get(self, path: str) -> Json:
        return decode(self._rest(self._url(path)).content, Json)

    def pages(self, path: str, **params: str) -> Iterator[Json]:
        """Every object of a REST list."""
        url: str | None = str(httpx.URL(self._url(path), params={"per_page": "100", **params}))
        asked = set()
        while url and url not in asked:
            asked.add(url)
            response = self._rest(url)
            yield from decode(response.content, list[Json])
            url = response.links.get("next", {}).get("url")

    def _url(self, path: str) -> str:
        return f"{self.target.rest}/repos/{self.target.repository}/{path}"

    def _rest(self, url: str) -> httpx.Response:
        response = self._call("GET", url, _TRANSIENT_STATUSES, headers=_REST_HEADERS)
        self._check(response)
        return response

    def _call(self, method: str, url: str, retry: Collection[int], **options: Any) -> httpx.Response:
        """The response, once any rate limit has passed. GraphQL (POST) and REST (GET) each have their own quota."""
        for attempt in range(_RATE_LIMIT_WAITS + 1):
            if (pause := self._spent.pop(method, None)) is not None:
                hint = "" if self._token else " (it is far higher with a token)"
                self.client.wait(pause, _LIMIT_REACHED + hint)
            response = self.client.request(method, url, retry=retry, **options)
            renewal = _renewal(response)
            if not _is_limited(response):
                if renewal is not None:
                    self._spent[method] = renewal
                return response
            asked = http.retry_after(response)
            self._spent[method] = asked or renewal or _FIRST_RATE_LIMIT_WAIT * 2**attempt
        raise BadInput(f"{_LIMIT_REACHED}, and waiting has not helped; `reviewkb sync` goes on from here")

    def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        cause = http.refusal(response)
        if said := tokens.redacted(_body(response).get("message"), self._token):
            cause += "" if said in cause else f": {said}"
        if response.status_code == 401 or (response.status_code == 404 and not self._token):
            need = "the token is not accepted" if self._token else "if it is private"
            cause += f"; {need}: {hosts.how_to_sign_in(self.target)}"
        raise (Missing if response.status_code in (404, 410) else Denied)(cause)

    def _fault(self, error: Json) -> Fault:
        path = error.get("path")
        message = tokens.redacted(error.get("message"), self._token) or "no reason given"
        return Fault(str(error.get("type") or ""), message, tuple(path) if isinstance(path, list) else ())


def _body(response: httpx.Response) -> Json:
    try:
        return decode(response.content, Json)
    except BadInput:
        return {}


def _errors(body: Json) -> list[Json]:
    errors = body.get("errors")
    return [each for each in errors if isinstance(each, dict)] if isinstance(errors, list) else []


def _is_limited(response: httpx.Response) -> bool:
    if response.status_code == 403:
        said = str(_body(response).get("message")).lower()
        hints = ("retry-after" in response.headers, _renewal(response), "rate limit" in said, "abuse" in said)
        return any(hints)
    # GraphQL reports both limits with 200, the secondary one perhaps with no type.
    if response.is_success and b'"errors"' in response.content and (errors := _errors(_body(response))):
        said = " ".join(f"{each.get('type')} {each.get('message')}" for each in errors).lower()
        return "retry-after" in response.headers or "rate limit" in said or "rate_limit" in said
    return response.status_code == 429


def _renewal(response: httpx.Response) -> float | None:
    """The seconds until a quota that this answer shows spent is renewed, by the server's own clock."""
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") != "0" or not reset.isdecimal():
        return None
    try:
        now = parsedate_to_datetime(response.headers.get_list("date")[-1])
    except (IndexError, ValueError):
        now = datetime.now(UTC)
    return max(0.0, float(reset) - now.timestamp()) + 1

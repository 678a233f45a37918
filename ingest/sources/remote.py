"""Tells what a URL stands for, by its shape or else by what its server answers, and hands it on."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import httpx

from ingest import http
from ingest.items import BadInput, Checkpoint, Event, Request
from ingest.sources import detect, downloads, hyperkitty, pipermail, public_inbox

Reader = Callable[[Request], Iterator[Event]]

_REPOSITORY = re.compile(r"/[\w.-]+/[\w.-]+(?:/pulls)?/?")
_PULL_REQUEST = re.compile(r"/[\w.-]+/[\w.-]+/pull/\d+(?:/.*)?")
_DISCOURSE = re.compile(r".*/(?:t/(?:[^/]+/)?\d+(?:/\d+|/last)?|c/(?:[^/]+/)*\d+(?:/l/\w+)?)(?:\.json|/)?")
_LIST_INFO = re.compile(r"(?:/cgi-bin)?/mailman/listinfo/(?=[^/]+/?$)")
_PIPERMAIL_LIST = re.compile(r".*/pipermail/[^/]+")
_DISCOURSE_MARK = re.compile(rb"""content=["']Discourse\b|id=["']data-discourse-setup""")


def read(request: Request) -> Iterator[Event]:
    if request.source.lower().startswith("github:"):
        return _github(request)
    url = _parsed(request.source)
    if reader := _by_shape(url):
        return reader(request)
    if service := request.cursor.get("service"):
        return _remembering(service, request)
    return _probe(request, url)


def _parsed(source: str) -> httpx.URL:
    try:
        url = httpx.URL(source)
        host = url.host
    except (httpx.InvalidURL, ValueError) as error:
        raise BadInput("not a valid URL") from error
    if not host:
        raise BadInput("not a valid URL: it names no host")
    # A list's page for subscribers stands for its archive.
    path, changed = _LIST_INFO.subn("/pipermail/", url.path)
    is_list = changed or _PIPERMAIL_LIST.fullmatch(path)
    return url.copy_with(path=path.rstrip("/") + "/") if is_list else url


def _github(request: Request) -> Iterator[Event]:
    from ingest.forges.github import client

    return client.read(request)


def _discourse(request: Request) -> Iterator[Event]:
    from ingest.forges.discourse import client

    return client.read(request)


def _remembering(service: str, request: Request) -> Iterator[Event]:
    """Notes in the cursor what was found to run at a URL, so that a sync need not ask again."""
    reader = {"github": _github, "discourse": _discourse, "public-inbox": public_inbox.read}[service]
    cursor = {key: value for key, value in request.cursor.items() if key != "service"}
    for event in reader(replace(request, cursor=cursor)):
        yield Checkpoint(event.cursor | {"service": service}) if isinstance(event, Checkpoint) else event


def _by_shape(url: httpx.URL) -> Reader | None:
    on_github = url.host.removeprefix("www.") == "github.com"
    if _PULL_REQUEST.fullmatch(url.path) or (on_github and _REPOSITORY.fullmatch(url.path)):
        return _github
    if hyperkitty.matches(url):
        return hyperkitty.read
    if pipermail.is_volume(url):
        return pipermail.read_volume
    if _DISCOURSE.fullmatch(url.path):
        return _discourse
    return public_inbox.read if public_inbox.matches(url) and not on_github else None


def _probe(request: Request, url: httpx.URL) -> Iterator[Event]:
    """Reads the URL if it is a file or a pipermail index; else finds out what runs there."""
    with (
        http.Client(request.notify) as client,
        downloads.fetch(client, str(url), request.cursor.get("file")) as download,
    ):
        response, head = download.response, download.head()
        if _is_discourse_list(url, head):
            yield from _remembering("discourse", request)
        elif download.unchanged or (response.is_success and _is_file(download)):
            yield from downloads.single(download, pipermail.list_of_article(url))
        elif response.is_success and pipermail.is_index(head):
            yield from pipermail.read_list(request, client, download)
        elif response.url != url and (reader := _by_shape(response.url)):
            # Lists that have moved to another archiver keep their old addresses.
            yield from reader(replace(request, source=str(response.url)))
        elif service := _by_answer(response, head) or _by_asking(client, url, response):
            yield from _remembering(service, request)
        elif response.status_code == 404 and not url.path.endswith("/") and not _names_file(url):
            # Not every server redirects to a folder's proper name.
            yield from _probe(request, url.copy_with(path=url.path + "/"))
        else:
            download.check()
            raise BadInput(
                "this page is no archive, forum or repository that can be read; if it is a login"
                " or a check against robots, download the data in a browser and ingest the file"
            )


def _is_file(download: downloads.Download) -> bool:
    head = download.head()
    if detect.text_kind(head.lstrip()) == "pipermail-page":
        return True
    if download.is_web_page:
        return False
    # What is no known format may still be the front page of a service, unless its name says otherwise.
    return bool(detect.container(head) or detect.text_kind(head.lstrip())) or _names_file(download.response.url)


def _names_file(url: httpx.URL) -> bool:
    return re.search(r"\.(?!html?$)[a-z]\w{1,5}$", url.path) is not None


def _is_discourse_list(url: httpx.URL, head: bytes) -> bool:
    return url.path.endswith("/latest.json") and b'"topic_list"' in head


def _by_answer(response: httpx.Response, page: bytes) -> str | None:
    if "x-discourse-route" in response.headers or _DISCOURSE_MARK.search(page):
        return "discourse"
    if _is_from_github(response):
        return "github"
    return "public-inbox" if response.is_success and public_inbox.is_front_page(page) else None


def _is_from_github(response: httpx.Response) -> bool:
    # Not so for sites that GitHub only hosts, which send its request id too.
    return "x-github-enterprise-version" in response.headers


def _by_asking(client: http.Client, url: httpx.URL, answer: httpx.Response) -> str | None:
    """A front page may be hidden from scripts while the API behind it is open."""
    if answer.status_code in http.PASSING_FAULTS or (_names_file(url) and not _REPOSITORY.fullmatch(url.path)):
        return None
    questions = {"discourse": _has_discourse_api, "github": _has_github_api, "public-inbox": public_inbox.answers_at}
    try:
        return next((service for service, ask in questions.items() if ask(client, url)), None)
    except BadInput:
        return None


def _has_discourse_api(client: http.Client, url: httpx.URL) -> bool:
    root = url.path.rstrip("/").removesuffix("/latest")
    target = url.copy_with(path=f"{root}/latest.json", query=None)
    return _is_discourse_list(target, client.glance("GET", str(target))[1])


def _has_github_api(client: http.Client, url: httpx.URL) -> bool:
    if not _REPOSITORY.fullmatch(url.path):
        return False
    for method, path in (("GET", "/api/v3/meta"), ("POST", "/api/graphql")):
        query = {"json": {"query": "{ __typename }"}} if method == "POST" else {}
        response, start = client.glance(method, str(url.copy_with(path=path, query=None)), **query)
        if _is_from_github(response) or (response.status_code in (200, 401) and start.startswith(b"{")):
            return True
    return False

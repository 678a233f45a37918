"""Tells what a URL stands for, by its shape or else by what its server answers, and hands it on."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import httpx

from ingest import http
from ingest.forges import registry
from ingest.forges.registry import FORGES
from ingest.items import BadInput, Checkpoint, Event, Request
from ingest.sources import detect, downloads, hyperkitty, pipermail, public_inbox
from ingest.text.decoding import decode

Reader = Callable[[Request], Iterator[Event]]

_LIST_INFO = re.compile(r"(?:/cgi-bin)?/mailman/listinfo/(?=[^/]+/?$)")
_PIPERMAIL_LIST = re.compile(r".*/pipermail/[^/]+")
_PUBLIC_INBOX = "public-inbox"


def read(request: Request) -> Iterator[Event]:
    if forge := registry.of_short_source(request.source):
        return forge.read(request)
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


def _remembering(service: str, request: Request) -> Iterator[Event]:
    """Notes in the cursor what was found to run at a URL, so that a sync need not ask again."""
    reader = next((forge.read for forge in FORGES if forge.name == service), public_inbox.read)
    cursor = {key: value for key, value in request.cursor.items() if key != "service"}
    for event in reader(replace(request, cursor=cursor)):
        yield Checkpoint(event.cursor | {"service": service}) if isinstance(event, Checkpoint) else event


def _by_shape(url: httpx.URL) -> Reader | None:
    if forge := next((forge for forge in FORGES if forge.owns_url(url)), None):
        return forge.read
    if hyperkitty.matches(url):
        return hyperkitty.read
    if pipermail.is_volume(url):
        return pipermail.read_volume
    return public_inbox.read if public_inbox.matches(url) else None


def _probe(request: Request, url: httpx.URL) -> Iterator[Event]:
    """Reads the URL if it is a file or a pipermail index; else finds out what runs there."""
    with (
        http.Client(request.notify) as client,
        downloads.fetch(client, str(url), request.cursor.get("file")) as download,
    ):
        response, head = download.response, download.head()
        if forge := next((forge for forge in FORGES if forge.sent(response, head)), None):
            yield from _remembering(forge.name, request)
        elif download.unchanged or (response.is_success and _is_file(download)):
            yield from downloads.single(download, pipermail.list_of_article(url))
        elif response.is_success and pipermail.is_index(head):
            yield from pipermail.read_list(request, client, download)
        elif response.url != url and (reader := _by_shape(response.url)):
            # Lists that have moved to another archiver keep their old addresses.
            yield from reader(replace(request, source=str(response.url)))
        elif response.is_success and public_inbox.is_front_page(head):
            yield from _remembering(_PUBLIC_INBOX, request)
        elif service := _by_asking(client, url, response):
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
    kind = detect.text_kind(decode(head).lstrip().encode())
    if kind == "pipermail-page":
        return True
    if download.is_web_page:
        return False
    # What is no known format may still be the front page of a service, unless its name says otherwise.
    return bool(detect.container(head) or kind) or _names_file(download.response.url)


def _names_file(url: httpx.URL) -> bool:
    return re.search(r"\.(?!html?$)[a-z]\w{1,5}$", url.path) is not None


def _by_asking(client: http.Client, url: httpx.URL, answer: httpx.Response) -> str | None:
    """The service whose API answers there. A front page may be hidden from scripts while its API is open."""
    # A repository's name may look like a file's.
    if answer.status_code in http.TRANSIENT_STATUSES or (_names_file(url) and url.path.count("/") != 2):
        return None
    questions = {forge.name: forge.has_api_at for forge in FORGES} | {_PUBLIC_INBOX: public_inbox.answers_at}
    try:
        return next((service for service, ask in questions.items() if ask(client, url)), None)
    except BadInput:
        return None

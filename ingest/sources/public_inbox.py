"""A public-inbox, such as lore.kernel.org: one thread, the threads that a query finds, or all of it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import httpx

from ingest import http
from ingest.items import BadInput, Event, Request
from ingest.sources import downloads, periods

_HOSTS = re.compile(r"lore\.kernel\.org|public-inbox\.org|yhbt\.net|inbox\..+")
# Matched on the path as it was typed, in which a slash inside a Message-ID is escaped.
_THREAD = re.compile(r"(?P<inbox>.*/)(?P<id>[^/]*(?:@|%40)[^/]+)(?:/(?:[Tt]/?|raw|t\.mbox\.gz|t\.atom)?)?")
_THREAD_FILE = re.compile(r"(?P<inbox>.*/)(?P<id>[^/]+)/(?:[Tt]/?|t\.mbox\.gz)")
_FILE = re.compile(r"\.(?:gz|xz|bz2|zip|tar|tgz|mbox|eml|txt|json|jsonl|html)$")
_PAGE_MARKS = (b"/_/text/help", b'href="_/text/', b'href="new.atom"', b"This is a public inbox")
_OPERATOR = re.compile(r"\b(?:OR|XOR|NOT)\b")
# The names under which lore shows all of its lists at once.
_ALL_LISTS = ("all", "r")
# A span grows until it holds about this many mails.
_MAILS_A_SPAN = 2000
_NOT_IMPLEMENTED = 501


class _NoSearch(Exception):
    """The inbox was indexed without Xapian, or not at all."""


def matches(url: httpx.URL) -> bool:
    if _thread(url):
        return True
    return not _FILE.search(url.path) and ("q" in url.params or _HOSTS.fullmatch(url.host) is not None)


def is_front_page(page: bytes) -> bool:
    return any(mark in page for mark in _PAGE_MARKS)


def answers_at(client: http.Client, url: httpx.URL) -> bool:
    response, start = client.peek("POST", _root(url), params={"q": "", "x": "m"})
    return response.is_success and start.startswith(b"\x1f\x8b")


def read(request: Request) -> Iterator[Event]:
    url = httpx.URL(request.source)
    with http.Client(request.notify) as client:
        thread = _thread(url)
        events = _read_thread(request, client, url, thread) if thread else _read_inbox(request, client, url)
        inbox = url.copy_with(raw_path=thread["inbox"].encode()) if thread else url
        yield from downloads.linked(events, downloads.public(httpx.URL(_root(inbox))))


def _thread(url: httpx.URL) -> re.Match[str] | None:
    path = url.raw_path.decode().partition("?")[0]
    return _THREAD_FILE.fullmatch(path) or (None if _FILE.search(path) else _THREAD.fullmatch(path))


def _read_thread(request: Request, client: http.Client, url: httpx.URL, path: re.Match[str]) -> Iterator[Event]:
    inbox = "/all/" if path["inbox"] == "/r/" else path["inbox"]
    target = url.copy_with(raw_path=f"{inbox}{path['id']}/t.mbox.gz".encode(), fragment=None)
    with downloads.fetch(client, str(target), request.cursor.get("file")) as download:
        downloads.refuse_web_page(download)
        yield from downloads.single(download, _name(inbox))


def _read_inbox(request: Request, client: http.Client, url: httpx.URL) -> Iterator[Event]:
    query = url.params.get("q", "").strip()
    archive = periods.Archive(
        project=_name(url.path),
        fetch=partial(_search, client, _root(url), query),
        start_before=(lambda end, counts: periods.BEGINNING) if query else _start_before,
    )
    # A new reply need not match the query, so its thread is found only through the old mail that does.
    reading = periods.Reading(archive, replace(request, cursor={}) if query else request)
    try:
        yield from reading.events()
    except _NoSearch:
        if query:
            raise BadInput("this inbox has no search index: give its URL without the query") from None
        yield from _read_whole(request, client, url)
        return
    if reading.mails or request.cursor:
        return
    if not (query or request.since):
        raise BadInput("no mail: the inbox is empty, or there is none of that name")
    request.notify(f"{downloads.public(url)}: no mail matches")


def _read_whole(request: Request, client: http.Client, url: httpx.URL) -> Iterator[Event]:
    """All of an inbox in one answer, which is the only kind that it gives without a search index."""
    request.notify(f"{downloads.public(url)} has no search index, so all of its mail is fetched each time")
    # Version 1.9 refuses even the empty query then.
    for method, name in (("POST", "?q=&x=m"), ("GET", "all.mbox.gz")):
        with downloads.fetch(client, _root(url) + name, request.cursor.get("file"), method) as download:
            if download.response.status_code != _NOT_IMPLEMENTED:
                downloads.refuse_web_page(download)
                yield from downloads.single(download, _name(url.path))
                return
    raise BadInput("this inbox has no index at all: clone its git repository, and ingest that")


def _start_before(end: date, counts: list[int]) -> date:
    days = 30.0
    for count in counts:
        days = min(max(days * min(_MAILS_A_SPAN / max(count, 1), 3), 2), 10_000)
    return max(end - timedelta(days=days), periods.BEGINNING)


@contextmanager
def _search(client: http.Client, root: str, query: str, span: periods.Span) -> Iterator[downloads.Download | None]:
    terms = [f"({query})" if _OPERATOR.search(query) else query, _received(span)]
    # A query finds single mails, and `t` adds the rest of their threads.
    parameters = {"q": " ".join(filter(None, terms)), "x": "m"} | ({"t": "1"} if query else {})
    with downloads.fetch(client, root, method="POST", params=parameters) as download:
        status = download.response.status_code
        if status == _NOT_IMPLEMENTED:
            raise _NoSearch
        if download.response.is_client_error and status != 404:
            download.check()
        yield None if status == 404 else download


def _received(span: periods.Span) -> str:
    """The server completes a bare date with the present time of day, so a day is added at the start."""
    start = span[0] - timedelta(days=1) if span[0] > periods.BEGINNING else ""
    end = span[1] if span[1] <= periods.today() else ""
    return f"rt:{start}..{end}" if start or end else ""


def _root(url: httpx.URL) -> str:
    return str(url.copy_with(path=url.path.rstrip("/") + "/", query=None, fragment=None))


def _name(path: str) -> str | None:
    name = path.rstrip("/").rpartition("/")[2].lower()
    return name if name and name not in _ALL_LISTS else None

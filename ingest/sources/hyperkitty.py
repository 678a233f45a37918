"""A Mailman 3 archive, read through its mbox export: a list month by month, or one thread or mail."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import httpx

from ingest import http
from ingest.items import BadInput, Event, Request
from ingest.mail import links, lists
from ingest.sources import downloads, periods

_PATH = re.compile(
    r"(?P<root>.*/list/(?P<name>[^/@]+)@(?P<host>[^/@]+))"
    r"(?:/(?:(?P<kind>thread|message)/(?P<id>\w+)|(?P<year>\d{4})/(?P<month>0?[1-9]|1[0-2])"
    r"|(?P<export>export/[^/]+)|latest))?/?"
)
_MONTH_LINK = re.compile(r"/list/[^/\"]{1,200}/((?:19|20)\d\d)/(0?[1-9]|1[0-2])/\"")
_QUIET_MONTHS = 12
_EARLIEST = date(1985, 1, 1)


def matches(url: httpx.URL) -> bool:
    return _PATH.fullmatch(url.path) is not None


def read(request: Request) -> Iterator[Event]:
    url = httpx.URL(request.source)
    path = _PATH.fullmatch(url.path)
    assert path
    root = url.copy_with(path=path["root"] + "/", query=None, fragment=None)
    return downloads.linked(_events(request, url, path, str(root)), f"{downloads.public(root)}message/{links.HASH}/")


def _events(request: Request, url: httpx.URL, path: re.Match[str], root: str) -> Iterator[Event]:
    project = lists.qualified(path["name"].lower(), path["host"].lower())
    with http.Client(request.notify) as client:
        export = _Export(client, f"{root}export/{path['name']}.mbox.gz")
        if part := _part(path, url):
            with export.fetch(part, request.cursor.get("file")) as download:
                yield from downloads.single(download, project)
            return
        if request.cursor.get("reached") != periods.BEGINNING.isoformat():
            export.first_day = _first_month(client, root)
        archive = periods.Archive(
            project=project, fetch=export.fetch_span, start_before=export.start_before, first_day=export.first_day
        )
        yield from periods.Reading(archive, request).events()


def _part(path: re.Match[str], url: httpx.URL) -> dict[str, str]:
    """The export's parameters, if the URL names less than the whole list."""
    if path["kind"]:
        return {path["kind"]: path["id"]}
    if path["year"]:
        year, month = int(path["year"]), int(path["month"])
        return {"start": f"{year}-{month:02}-01", "end": f"{year + month // 12}-{month % 12 + 1:02}-01"}
    return dict(url.params) if path["export"] else {}


def _first_month(client: http.Client, root: str) -> date | None:
    """The oldest of the months that the list's page links."""
    months = _MONTH_LINK.findall(client.request("GET", root).text)
    return min((date(int(year), int(month), 1) for year, month in months), default=None)


class _Export:
    def __init__(self, client: http.Client, url: str) -> None:
        self._client = client
        self._url = url
        self.first_day: date | None = None

    @contextmanager
    def fetch(self, query: dict[str, str], stamp: downloads.Stamp | None = None) -> Iterator[downloads.Download]:
        with downloads.fetch(self._client, self._url, stamp, params=query) as download:
            if download.response.status_code == 400:
                raise BadInput(f"{http.refusal(download.response)}: its mbox export is probably switched off")
            if download.response.is_client_error:
                download.check()
            downloads.refuse_web_page(download)
            yield download

    @contextmanager
    def fetch_span(self, span: periods.Span) -> Iterator[downloads.Download]:
        with self.fetch(_dates(span)) as download:
            yield download

    def start_before(self, end: date, counts: list[int]) -> date:
        """The month before; or `end` itself, if the list has nothing older."""
        if end <= _EARLIEST:
            return end
        if self.first_day and end <= self.first_day:
            # A theme may link only some of the months.
            if not self._has_mail_before(end):
                return end
            self.first_day = None
        elif not self.first_day and _is_quiet(counts) and self._has_mail_before(end) is False:
            return end
        return periods.month_before(end)

    def _has_mail_before(self, end: date) -> bool | None:
        """Whether the list has earlier mail; None if the server does not tell."""
        try:
            response, start = self._client.peek("GET", self._url, params=_dates((periods.BEGINNING, end)))
            return bool(zlib.decompressobj(31).decompress(start, 99).strip()) if response.is_success else None
        except (BadInput, zlib.error):
            return None


def _is_quiet(counts: list[int]) -> bool:
    return bool(counts) and len(counts) % _QUIET_MONTHS == 0 and not any(counts[-_QUIET_MONTHS:])


def _dates(span: periods.Span) -> dict[str, str]:
    return {"start": span[0].isoformat(), "end": span[1].isoformat()}

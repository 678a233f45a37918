"""Fetches a file to a nameless temporary one before reading it, so that no server waits on our parsing."""

import hashlib
import re
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Any

import httpx

from ingest import http, limits
from ingest.items import BadInput, Checkpoint, Event, Failure, Item, Progress
from ingest.sources import content
from ingest.streams import chunks
from ingest.streams.chunks import Chunks

# How a file is known again: its digest, and the validators that its server gave.
Stamp = dict[str, str]

_HTML = re.compile(rb"\s*+(?:\xef\xbb\xbf)?<(?:!doctype html|html|head|body|script|meta|title|!--|\?xml)", re.I)
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_FAULTS_IN_A_ROW = 3


@dataclass(frozen=True)
class Download:
    response: httpx.Response
    location: str
    file: IO[bytes]
    stamp: Stamp
    unchanged: bool

    @property
    def is_web_page(self) -> bool:
        return _HTML.match(self.head()) is not None

    def head(self, size: int = chunks.SIZE) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    def content(self) -> Chunks:
        self.file.seek(0)
        return chunks.of_file(self.file)

    def check(self) -> None:
        """Raises BadInput unless the server gave the file."""
        if not (self.response.is_success or self.unchanged):
            raise BadInput(http.refusal(self.response))

    def events(self, project: str | None) -> Iterator[Event]:
        if self.unchanged:
            return
        for event in content.guarded(content.events(self.content(), self.location), self.location):
            yield replace(event, project=project) if isinstance(event, Item) else event


@contextmanager
def fetch(
    client: http.Client, url: str, stamp: Stamp | None = None, method: str = "GET", **options: Any
) -> Iterator[Download]:
    """Download a file, unless it is unchanged since `stamp`."""
    stamp = stamp or {}
    headers = {ask: stamp[given] for given, ask in _VALIDATORS.items() if given in stamp}
    with tempfile.SpooledTemporaryFile(8 * limits.MEGABYTE) as file:
        try:
            response = client.save(method, url, file, headers=headers, **options)
        except OSError as error:
            raise BadInput(f"no room for a temporary copy: {error.strerror}") from error
        file.seek(0)
        fresh = {name: value for name in _VALIDATORS if (value := response.headers.get(name, "")).isascii()}
        fresh = {name: value for name, value in fresh.items() if value}
        fresh["digest"] = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if response.status_code == 304:
            fresh = stamp
        unchanged = "digest" in stamp and fresh["digest"] == stamp["digest"]
        yield Download(response, public(response.url), file, fresh, unchanged)


def public(url: httpx.URL) -> str:
    """A URL without its password."""
    return str(url.copy_with(userinfo=b""))


def single(download: Download, project: str | None) -> Iterator[Event]:
    """The events of a source that is one file, which is read again only when it has changed."""
    download.check()
    size, told, whole = download.file.seek(0, 2), 0, True
    for event in download.events(project):
        whole = whole and not isinstance(event, Failure)
        yield event
        if download.file.tell() != told:
            told = download.file.tell()
            yield Progress(told, size, "bytes")
    if whole:
        yield Checkpoint({"file": download.stamp})


def linked(events: Iterator[Event], pattern: str) -> Iterator[Event]:
    """The events, with each mail's place in the archive: a pattern for `ingest.mail.links.from_pattern`."""
    for event in events:
        yield replace(event, link_pattern=pattern) if isinstance(event, Item) else event


def refuse_web_page(download: Download) -> None:
    if download.response.is_success and download.is_web_page:
        raise BadInput(
            f"{download.response.url.host} answered with a web page instead of mail, probably a login"
            " or a check against robots: download the archive in a browser and ingest the file"
        )


class Parts:
    """Reads the volumes or months of one archive. A bad one is a failure; a failing server ends the run."""

    def __init__(self, project: str | None) -> None:
        self._project = project
        self._faults = 0

    def read(self, download: Download) -> Generator[Event, None, bool]:
        """The mails of one part. Returns whether it need not be asked for again."""
        refuse_web_page(download)
        response = download.response
        self._faults = self._faults + 1 if response.status_code in http.TRANSIENT_STATUSES else 0
        if response.status_code in (401, 429) or self._faults >= _FAULTS_IN_A_ROW:
            raise BadInput(http.refusal(response))
        if not (response.is_success or download.unchanged):
            yield Failure(download.location, http.refusal(response))
            return False
        whole = True
        for event in download.events(self._project):
            if isinstance(event, Failure) and event.location == download.location:
                if event.cause == content.EMPTY:
                    # No mail still makes a gzip file of some bytes.
                    if download.head(1) or download.location.endswith(".txt"):
                        continue
                    event = Failure(download.location, "the gzip file is cut off")
                whole = False
            yield event
        return whole

"""A Mailman 2 archive: an index page that links one text file for each volume."""

import calendar
import re
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, timedelta

import httpx

from ingest import http, limits
from ingest.items import BadInput, Checkpoint, Event, Progress, Request
from ingest.sources import downloads, periods
from ingest.text import decoding

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_NAMED_VOLUME = rf"\d{{4}}-(?:{'|'.join(_MONTHS)})|\d{{4}}q[1-4]|Week-of-Mon-\d{{8}}"
_VOLUME = rf"{_NAMED_VOLUME}|\d{{8}}|\d{{4}}"
_VIEW = r"(?:thread|subject|author|date|index)\.html"
# A bare year or day names a volume only where nothing else could be meant.
_VOLUME_PATHS = (
    re.compile(rf"(?P<list>.*/)(?P<volume>{_NAMED_VOLUME})(?:/(?:{_VIEW})?|\.txt(?:\.gz)?)?"),
    re.compile(rf"(?P<list>.*/pipermail/[^/]+/)(?P<volume>{_VOLUME})(?:/(?:{_VIEW})?|\.txt(?:\.gz)?)?"),
    re.compile(rf"(?P<list>.*/)(?P<volume>{_VOLUME})/(?:thread|subject|author|date)\.html"),
)
_ARTICLE_PATH = re.compile(rf"(?P<list>.*/)(?:{_VOLUME})/\d+\.html")
_LINK = re.compile(r"""href=["']?(?:[^"'<>\s]{0,200}/)?([\w-]{4,40})\.txt(?:\.gz)?["']?>([^<]{0,80})""", re.I)
_EMPTY_INDEX = "Currently, there are no archives"
# For how long after its end a volume may still get mail that was held for moderation.
_LATE_MAIL = timedelta(days=7)


def is_volume(url: httpx.URL) -> bool:
    return any(shape.fullmatch(url.path) for shape in _VOLUME_PATHS)


def is_index(page: bytes) -> bool:
    html = decoding.decode(page)
    return bool(_volumes(html)) or _EMPTY_INDEX in html or "<td>Downloadable version</td>" in html


def list_of_article(url: httpx.URL) -> str | None:
    article = _ARTICLE_PATH.fullmatch(url.path)
    return _list_name(article["list"]) if article else None


def read_volume(request: Request) -> Iterator[Event]:
    url = httpx.URL(request.source)
    named = next(filter(None, (shape.fullmatch(url.path) for shape in _VOLUME_PATHS)))
    folder = url.copy_with(path=named["list"], query=None, fragment=None)
    with http.Client(request.notify) as client, ExitStack() as files:
        download = _fetch(client, folder, named["volume"], request.cursor.get("file"), files)
        downloads.refuse_web_page(download)
        yield from downloads.single(download, _list_name(folder.path))


def read_list(request: Request, client: http.Client, index: downloads.Download) -> Iterator[Event]:
    """Read a list's volumes, newest first. The cursor holds the size that the index gave for each when it was read."""
    url = index.response.url
    folder = url.join(".") if url.path.endswith(("/", ".html")) else url.copy_with(path=url.path + "/")
    sizes = _volumes(decoding.decode(index.head(limits.ITEM_BYTES)))
    if not sizes:
        raise BadInput("the archive lists no volumes")
    known: dict[str, downloads.Stamp] = dict(request.cursor.get("volumes", {}))
    since = periods.day(request.since) or date.min
    names = [name for name in sizes if _end(name) > since]
    names.sort(key=_end, reverse=True)
    growing = _growing(names)
    wanted = [name for name in names if name not in known or known[name].get("size") != sizes[name] or name in growing]
    parts = downloads.Parts(_list_name(folder.path))
    for done, name in enumerate(wanted):
        yield Progress(done, len(wanted), "volumes")
        with ExitStack() as files:
            download = _fetch(client, folder, name, known.get(name), files)
            if (yield from parts.read(download)):
                # Without a size it is asked for once more, when it has stopped growing.
                known[name] = download.stamp if name in growing else {"size": sizes[name]}
                yield Checkpoint({"volumes": dict(known)})
    yield Progress(len(wanted), len(wanted), "volumes")


def _fetch(
    client: http.Client, folder: httpx.URL, volume: str, stamp: downloads.Stamp | None, files: ExitStack
) -> downloads.Download:
    """The compressed file is made at night, if at all, so it is the second choice."""
    for suffix in (".txt", ".txt.gz"):
        download = files.enter_context(downloads.fetch(client, str(folder.join(volume + suffix)), stamp))
        if not download.response.is_client_error or download.response.status_code == 429:
            break
    return download


def _volumes(html: str) -> dict[str, str]:
    """The label of each volume's link, which holds its size."""
    links = _LINK.findall(html)
    return {name: label.strip("[] \n") for name, label in links if re.fullmatch(_VOLUME, name)}


def _growing(names: list[str]) -> set[str]:
    """Volumes that may get more mail. A wrong date in one mail makes a volume far in the future."""
    today = periods.today()
    past = [name for name in names if _end(name) <= today]
    current = {name for name in names if today - _LATE_MAIL < _end(name) <= today + timedelta(days=367)}
    return current or set(past[:1])


def _end(volume: str) -> date:
    """The day after a volume's last; long ago if its name gives no date that exists."""
    digits = volume.removeprefix("Week-of-Mon-")
    try:
        if len(digits) == 8 and digits.isdigit():
            return date.fromisoformat(digits) + timedelta(days=1 if digits == volume else 7)
        year, rest = int(volume[:4]), volume[5:]
        month = _MONTHS.index(rest) + 1 if rest in _MONTHS else 3 * int(rest or 4)
        return date(year, month, calendar.monthrange(year, month)[1]) + timedelta(days=1)
    except (ValueError, OverflowError):
        return periods.BEGINNING


def _list_name(folder: str) -> str | None:
    return folder.rstrip("/").rpartition("/")[2].lower() or None

"""Turns the bytes of one file into items: unpacks it, tells what it holds, and splits that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ingest import limits
from ingest.items import BadInput, Event, Failure, Ignored, Item
from ingest.sources import detect, saved
from ingest.streams import archives, chunks, mbox
from ingest.streams.chunks import Chunks

DATABASE = "a SQLite database, not review data"
EMPTY = "the file is empty"

_PACKED = r"(?:\.(?:gz|xz|bz2))*$"
# A name never decides how a file is read, but tells that one which cannot be read should have been.
_INPUT_NAME = re.compile(r"\.(?:json|jsonl|ndjson|mbox|mboxrd|eml|emlx|zip|tar|tgz)" + _PACKED, re.IGNORECASE)
_MBOX_NAME = re.compile(r"\.mbox(?:rd)?" + _PACKED, re.IGNORECASE)
# A mailmap that only gives names cannot be told from a list of authors.
_MAILMAP_NAME = re.compile(r"(?:^|[./\\])mailmap$")
# What a folder says of itself, or a file manager leaves in it.
_HOUSEKEEPING_NAME = re.compile(
    r"(?:^|[/\\])(?:(?:readme|licen[cs]e|copying|notice|authors|changelog)(?:[.-][\w.-]*+)?"
    r"|\.git\w++|\.ds_store|thumbs\.db|desktop\.ini|table_of_contents)$",
    re.IGNORECASE,
)
_LITTER = re.compile(r"(?:^|/)(?:\.git/|__MACOSX/|\._[^/]*$)")


@dataclass(frozen=True)
class _FileContext:
    location: str
    # Whether the user asked for this very file, as opposed to a folder or archive that holds it.
    named: bool
    # Shared by all layers of a file, so that many small bombs count as one large one.
    expansion: archives.Expansion
    depth: int = 0


def events(data: Chunks, location: str, *, named: bool = True) -> Iterator[Event]:
    """The items of one file. Raises BadInput for a fault of the whole file, after all that precedes it."""
    expansion = archives.Expansion(8 * limits.EXPANSION_FREE_BYTES)
    return _unpacked(expansion.feed(data), _FileContext(location, named, expansion))


def guarded(found: Iterator[Event], location: str) -> Iterator[Event]:
    """The same events, with a fault of the whole as one more."""
    try:
        yield from found
    except BadInput as error:
        yield Failure(location, str(error))


def _unpacked(data: Chunks, place: _FileContext) -> Iterator[Event]:
    head, data = chunks.peek(data)
    kind = detect.container(head)
    if kind is None:
        yield from _split(head, data, place)
    elif kind == "sqlite":
        yield _unreadable(place, DATABASE)
    elif place.depth >= limits.ARCHIVE_DEPTH:
        raise BadInput(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep")
    elif kind in archives.DECOMPRESSORS:
        expanded = place.expansion.check(archives.decompressed(kind, data))
        yield from _unpacked(expanded, replace(place, depth=place.depth + 1))
    else:
        yield from _members(archives.members(kind, data), place)


def _members(members: Iterator[tuple[str, Chunks]], place: _FileContext) -> Iterator[Event]:
    inner = None
    for name, content in members:
        if not _LITTER.search(name):
            inner = _FileContext(f"{place.location}/{name}", False, place.expansion, place.depth + 1)
            yield from guarded(_unpacked(place.expansion.check(content), inner), inner.location)
    if inner is None:
        yield _unreadable(place, "the archive holds no files")


def _split(head: bytes, data: Chunks, place: _FileContext) -> Iterator[Event]:
    start = head
    head, data = chunks.peek(chunks.as_utf8(data, head))
    head, data = chunks.peek(chunks.without_leading_space(chunks.with_newlines(data, head)))
    kind = "mailmap" if _MAILMAP_NAME.search(place.location) else detect.text_kind(head)
    if kind == "json":
        yield from _json(data, place)
    elif kind == "mbox" or _is_headless_mbox(kind, head, place):
        yield from mbox.items(data, place.location)
    elif kind:
        whole = chunks.joined(data, limits.ITEM_BYTES)
        yield Item(format=kind, data=whole.rstrip(b"\n") + b"\n", location=place.location)
    else:
        if len(head) < chunks.SIZE:
            # Too little may have survived of a damaged file to tell what it was.
            chunks.joined(data, chunks.SIZE)
        yield _unreadable(
            place, saved.unread_cause(start) or saved.unread_cause(head) or saved.UNKNOWN if head else EMPTY
        )


def _is_headless_mbox(kind: str | None, head: bytes, place: _FileContext) -> bool:
    """An mbox whose start was lost. A single mail, or a document in a folder, may only be showing one."""
    if _MBOX_NAME.search(place.location):
        return kind in (None, "page", "mail") and mbox.holds_separator(head)
    return place.named and kind in (None, "page") and mbox.holds_separator(head)


def _json(data: Chunks, place: _FileContext) -> Iterator[Event]:
    from ingest.forges import split

    with chunks.as_file(data) as file:
        for event in split.items(file, place.location):
            if isinstance(event, Ignored) and not event.understood and place.named:
                yield Failure(place.location, event.cause)
            else:
                yield event


def _unreadable(place: _FileContext, cause: str) -> Event:
    expected = place.named or _INPUT_NAME.search(place.location)
    if expected:
        return Failure(place.location, cause)
    return Ignored(place.location, cause, understood=bool(_HOUSEKEEPING_NAME.search(place.location)))

"""Cuts a stream of JSON into items, each the smallest part that parses by itself."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice
from typing import BinaryIO

from ingest.forges import scan
from ingest.forges.base import ReadResult
from ingest.forges.shapes import Fields, decode
from ingest.forges.sniff import sniff
from ingest.items import BadInput, Event, Failure, Ignored, Item
from ingest.limits import MEGABYTE

UNKNOWN = "JSON in no known format"
_HEAD_BYTES = 4 * MEGABYTE
_INSTEAD = "give a forge's own API answers, or convert it to reviewkb's JSON Lines (docs/forges.md)"
_MOST_NAMED = 100
_SHOWN_KEYS = 4
_LIST_START = re.compile(rb'[^\[]*"(?:nodes|edges|items)"\s*:\s*\[')
_WRAPPER_BYTES = 2000


def items(stream: BinaryIO, location: str) -> Iterator[Event]:
    """The items in UTF-8 JSON, JSON Lines or concatenated JSON.

    A stream with nothing in a known format gives one Ignored that is not `understood`.
    """
    ignored: Counter[Ignored] = Counter()
    unknown: list[Ignored] = []
    unnamed = 0
    has_known = False
    for event in _events(stream, location):
        if not isinstance(event, Ignored):
            has_known = True
            yield event
        elif not event.cause.startswith(UNKNOWN):
            ignored[replace(event, location=location)] += 1
        elif len(unknown) < _MOST_NAMED:
            unknown.append(event)
        else:
            unnamed += 1
    if has_known:
        yield from (Failure(each.location, each.cause) for each in unknown)
        if unnamed:
            yield Failure(location, f"{unnamed:,} more values are {UNKNOWN}")
    elif unknown:
        ignored[Ignored(location, f"{unknown[0].cause}; {_INSTEAD}", understood=False)] = len(unknown) + unnamed
    elif not ignored:
        yield Ignored(location, "an empty list")
    for event, count in ignored.items():
        yield event if count == 1 else replace(event, cause=f"{event.cause} ({count:,} of them)")


def _events(stream: BinaryIO, location: str) -> Iterator[ReadResult]:
    head = stream.read(_HEAD_BYTES)
    # Most dumps have one object a file, and for those no search for its end is needed.
    if fields := _whole_object(head):
        more = stream.read(_HEAD_BYTES)
        if not more:
            yield from _sniffed(head.strip(), location, fields)
            return
        head += more
    if not head or (head.isspace() and len(head) < _HEAD_BYTES):
        yield Failure(location, "the file is empty")
        return
    values = scan.values(stream, head)
    first = list(islice(values, 2))
    line = 0
    for value in chain(first, values):
        place = location if len(first) == 1 else f"{location}:{value.line}"
        if value.line == line:
            place += f" (value {value.number})"
        line = value.line
        if value.fault == scan.NO_OBJECT:
            yield Ignored(place, f"{UNKNOWN}: a value that is no object")
        elif value.fault:
            yield from _salvaged(value.data, place)
            yield Failure(place, value.fault)
        else:
            yield from _sniffed(value.data, place)


def _salvaged(data: bytes, location: str) -> Iterator[Item]:
    """The whole pull requests in an answer that lists several and is cut off."""
    if start := _LIST_START.match(data[:_WRAPPER_BYTES]):
        for value in scan.values(BytesIO(data[start.end() :])):
            found = [] if value.fault else _sniffed(value.data, f"{location} (pull request {value.number})")
            yield from (each for each in found if isinstance(each, Item))


def _whole_object(data: bytes) -> Fields | None:
    try:
        return decode(data, Fields, repair=False)
    except BadInput:
        return None


def _described(fields: Fields) -> str:
    names = ", ".join(ascii(name[:30]) for name in islice(fields, _SHOWN_KEYS))
    return f"an object with {names}{', ...' if len(fields) > _SHOWN_KEYS else ''}" if fields else "an empty object"


def _sniffed(data: bytes, location: str, fields: Fields | None = None) -> list[ReadResult]:
    try:
        fields = fields or decode(data, Fields)
        return sniff(data, fields, location) or [Ignored(location, f"{UNKNOWN}: {_described(fields)}")]
    except BadInput as error:
        return [Failure(location, str(error))]

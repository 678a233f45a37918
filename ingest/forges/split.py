"""Cuts a stream of JSON into items, each the smallest part that parses by itself."""

import re
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from typing import BinaryIO

from ingest.forges import scan
from ingest.forges.base import Outcome
from ingest.forges.shapes import Fields, decode
from ingest.forges.sniff import sniff
from ingest.items import BadInput, Event, Failure, Ignored, Item
from ingest.limits import MEGABYTE

UNKNOWN = "JSON in no known format"
_HEAD_BYTES = 4 * MEGABYTE
_NAMED_STRANGERS = 100
_LIST_START = re.compile(rb'[^\[]*"(?:nodes|edges|items)"\s*:\s*\[')
_WRAPPER_BYTES = 2000


def items(stream: BinaryIO, location: str) -> Iterator[Event]:
    """The items in UTF-8 JSON, JSON Lines or concatenated JSON.

    A stream with nothing in a known format gives one Ignored whose cause is UNKNOWN.
    """
    ignored: Counter[str] = Counter()
    strangers: list[str] = []
    unnamed = 0
    understood = False
    for event in _events(stream, location):
        if not isinstance(event, Ignored):
            understood = True
            yield event
        elif event.cause != UNKNOWN:
            ignored[event.cause] += 1
        elif len(strangers) < _NAMED_STRANGERS:
            strangers.append(event.location)
        else:
            unnamed += 1
    if understood:
        yield from (Failure(place, UNKNOWN) for place in strangers)
        if unnamed:
            yield Failure(location, f"{unnamed:,} more values are {UNKNOWN}")
    elif not ignored:
        yield Ignored(location, UNKNOWN if strangers else "an empty list")
    for cause, count in ignored.items():
        yield Ignored(location, cause if count == 1 else f"{cause} ({count:,} of them)")


def _events(stream: BinaryIO, location: str) -> Iterator[Outcome]:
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
            yield Ignored(place, UNKNOWN)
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


def _sniffed(data: bytes, location: str, fields: Fields | None = None) -> list[Outcome]:
    try:
        return sniff(data, fields or decode(data, Fields), location) or [Ignored(location, UNKNOWN)]
    except BadInput as error:
        return [Failure(location, str(error))]

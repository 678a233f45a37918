"""Finds the objects in a stream of JSON, JSON Lines or concatenated JSON, holding one at a time.

Arrays around them are only separators. After a damaged object, reading goes on at the next one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

from ingest.limits import ITEM_BYTES, MEGABYTE

_STRING_BODY = rb'(?:[^"\\\n]++|\\[^\n])*+'
_TO_BRACKET = re.compile(rb'(?:[^"{}]++|"' + _STRING_BODY + rb'")*+')
_TO_STRING_END = re.compile(_STRING_BODY)
# Files that were joined keep their byte order marks; RFC 7464 sequences have record separators;
# Gerrit starts each answer with `)]}'`.
_SEPARATORS = re.compile(rb"(?:\)\]\}'|[\s,\[\]\x1e\xef\xbb\xbf]++|null)*+")
_OPEN, _QUOTE, _NEWLINE = b'{"\n'
# How often the same bytes may be searched for the end of an object, which keeps the time linear.
_RESCANS = 4
CUT_OFF = "the JSON is cut off"
NO_OBJECT = "not a JSON object"


@dataclass(frozen=True)
class Value:
    """An object's bytes, or what there is of them and why no more. `number` counts the values from 1."""

    line: int
    number: int
    data: bytes = b""
    fault: str | None = None


def values(stream: BinaryIO, head: bytes = b"") -> Iterator[Value]:
    """The objects in `head` followed by the rest of `stream`."""
    return _Scanner(stream, head).values()


class _Scanner:
    def __init__(self, stream: BinaryIO, head: bytes) -> None:
        self.stream = stream
        self.buffer = bytearray(head)
        self.line = 1
        self.open_arrays = 0
        self.indent = 0
        # Bytes ahead that were searched in vain for an object's end, and how many times.
        self.searched = 0
        self.rescans = 0

    def values(self) -> Iterator[Value]:
        number = 0
        value = Value(1, 0)
        while self._skip_separators():
            number += 1
            value = self._object(number) if self.buffer[0] == _OPEN else self._stray(number)
            yield value
        if self.open_arrays > 0 and value.fault is None:
            yield Value(self.line, number + 1, fault=CUT_OFF)

    def _fill(self) -> bool:
        chunk = self.stream.read(MEGABYTE)
        self.buffer += chunk
        return bool(chunk)

    def _drop(self, count: int) -> None:
        self.line += self.buffer.count(b"\n", 0, count)
        self.searched = max(0, self.searched - count)
        del self.buffer[:count]

    def _skip_separators(self) -> bool:
        while True:
            end = _end(_SEPARATORS, self.buffer, 0)
            self.open_arrays += self.buffer.count(b"[", 0, end) - self.buffer.count(b"]", 0, end)
            self.open_arrays += self.buffer.count(b")]}'", 0, end)
            if (newline := self.buffer.rfind(b"\n", 0, end)) >= 0:
                self.indent = min(end - newline - 1, 16)
            self._drop(end)
            if len(self.buffer) >= len(b"null") or not self._fill():
                return bool(self.buffer)

    def _object(self, number: int) -> Value:
        line = self.line
        if not self.searched:
            self.rescans = 0
        result, end = self._find_end()
        if result == "whole":
            data = bytes(self.buffer[:end])
            self._drop(end)
            return Value(line, number, data)
        if result == "large":
            self._drop(end)
            return Value(line, number, fault=f"a JSON value is over the limit of {ITEM_BYTES // MEGABYTE} MB")
        self.searched = max(self.searched, end)
        self.rescans += 1
        data = bytes(self.buffer[:end])
        self._resume()
        return Value(line, number, data, CUT_OFF)

    def _stray(self, number: int) -> Value:
        value = Value(self.line, number, fault=NO_OBJECT)
        self._resume()
        return value

    def _find_end(self) -> tuple[Literal["whole", "large", "cut"], int]:
        buffer = self.buffer
        stop = buffer.find(b"\n", 0, self.searched) if self.rescans >= _RESCANS else -1
        at = depth = 0
        in_string = large = False
        while True:
            limit = len(buffer) if stop < 0 else stop
            at = _end(_TO_STRING_END if in_string else _TO_BRACKET, buffer, at, limit)
            byte = buffer[at] if at < limit else None
            if byte == _QUOTE:
                in_string = not in_string
            elif not in_string and byte is not None:
                depth += 1 if byte == _OPEN else -1
                if depth == 0:
                    return "large" if large or at >= ITEM_BYTES else "whole", at + 1
            elif byte == _NEWLINE or at + 1 < limit or stop >= 0:
                return "cut", at
            else:
                if large or at > ITEM_BYTES:
                    if not large and self._next_object().search(buffer):
                        return "cut", at
                    self._drop(at)
                    at, large = 0, True
                if not self._fill():
                    return "cut", at
                continue
            at += 1

    def _next_object(self) -> re.Pattern[bytes]:
        return re.compile(rb"\n[ \t]{0,%d}(?=\{|\[\s?\{)" % self.indent)

    def _resume(self) -> None:
        """Moves to the next line that opens an object no deeper than the last one."""
        pattern = self._next_object()
        while not (found := pattern.search(self.buffer)):
            self._drop(max(0, len(self.buffer) - 32))
            if not self._fill():
                self._drop(len(self.buffer))
                return
        self._drop(found.start())


def _end(pattern: re.Pattern[bytes], buffer: bytearray, start: int, stop: int | None = None) -> int:
    match = pattern.match(buffer, start, len(buffer) if stop is None else stop)
    return match.end() if match else start

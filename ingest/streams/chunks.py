"""Input as an iterator of byte strings, so that memory does not grow with its size.

An iterator that meets damage gives all that came before it, and then raises BadInput.
"""

import codecs
import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, BinaryIO, cast

from ingest import limits
from ingest.items import BadInput

Chunks = Iterator[bytes]

SIZE = 1 << 18


def of_file(file: IO[bytes] | io.BufferedIOBase) -> Chunks:
    # `read` would throw away what it had got when it meets damage.
    read: Callable[[int], bytes] = getattr(file, "read1", file.read)
    while chunk := read(SIZE):
        yield chunk


def peek(chunks: Chunks) -> tuple[bytes, Chunks]:
    """The first SIZE bytes, and the whole input still to be read."""
    taken, size = [], 0
    try:
        while size < SIZE and (chunk := next(chunks, None)) is not None:
            taken.append(chunk)
            size += len(chunk)
    except BadInput as error:
        if not size:
            raise
        chunks = _failing(error)
    start = b"".join(taken)
    return start[:SIZE], chain([start], chunks)


def _failing(error: BadInput) -> Chunks:
    yield b""
    raise error


def joined(chunks: Chunks, limit: int) -> bytes:
    whole = bytearray()
    for chunk in chunks:
        whole += chunk
        if len(whole) > limit:
            raise BadInput(too_large(limit))
    return bytes(whole)


def too_large(limit: int) -> str:
    return f"larger than the limit of {limits.in_words(limit)}"


def as_utf8(chunks: Chunks, head: bytes) -> Chunks:
    """The stream without its byte order mark, and converted if it is UTF-16 or UTF-32."""
    encoding = json.detect_encoding(head)
    if encoding.startswith("utf-8"):
        # Each mail has a charset of its own, so these bytes are left as they are.
        return chain([next(chunks, b"").removeprefix(codecs.BOM_UTF8)], chunks)
    return (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))


def with_newlines(chunks: Chunks, head: bytes) -> Chunks:
    """Line ends as `\\n`, so that a mail is the same item however its file was saved."""
    only_returns = head.count(b"\r") > 2 * head.count(b"\n") + 1 if b"\r" in head else False
    held = b""
    for chunk in chunks:
        if held or b"\r" in chunk:
            chunk = held + chunk
            cut = len(chunk) - min(len(chunk) - len(chunk.rstrip(b"\r")), 2)
            chunk, held = chunk[:cut], chunk[cut:]
            # A file with CRLF that is converted once more has CR CR LF.
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
            if only_returns:
                chunk = chunk.replace(b"\r", b"\n")
        yield chunk
    if held:
        yield b"\n"


def without_leading_space(chunks: Chunks) -> Chunks:
    for chunk in chunks:
        if chunk := chunk.lstrip():
            yield chunk
            break
    yield from chunks


@contextmanager
def as_file(chunks: Chunks) -> Iterator[BinaryIO]:
    """A file to read from. Damage looks like its end, and is raised when the block is left."""
    file = _File(chunks)
    try:
        yield cast(BinaryIO, file)
    except Exception:
        if file.damage is None:
            raise
    if file.damage:
        raise file.damage


class _File(io.BufferedIOBase):
    def __init__(self, chunks: Chunks) -> None:
        self._chunks = filter(None, chunks)
        self._left = io.BytesIO()
        self.damage: BadInput | None = None

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        missing = sys.maxsize if size is None or size < 0 else size
        pieces = []
        while missing and (piece := self._left.read(missing) or self._next_chunk().read(missing)):
            pieces.append(piece)
            missing -= len(piece)
        return b"".join(pieces)

    def _next_chunk(self) -> io.BytesIO:
        try:
            self._left = io.BytesIO(next(self._chunks, b""))
        except BadInput as error:
            self.damage = error
        return self._left

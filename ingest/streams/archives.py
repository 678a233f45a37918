"""Opens compressed files and archives as streams. No member is ever written under its own name."""

import bz2
import gzip
import lzma
import re
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from ingest import limits
from ingest.items import BadInput
from ingest.streams import chunks
from ingest.streams.chunks import Chunks

_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "bzip2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"),
    "zip": re.compile(rb"PK(?:\x03\x04|\x05\x06)"),
    "tar": re.compile(rb".{257}ustar(?:\x0000|  \0)", re.DOTALL),
}
# Twice what `xz -9` needs. A file states its own need, up to gigabytes.
_XZ_MEMORY = 130 * limits.MEGABYTE

# What the standard library raises on damaged archives, by design or not.
_DAMAGE = (
    OSError, EOFError, ValueError, OverflowError, IndexError, MemoryError, RuntimeError, struct.error,
    zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile,
)  # fmt: skip


def kind_of(head: bytes) -> str | None:
    """How a file that starts so is packed, if it is: `zip`, `tar` or a key of DECOMPRESSORS."""
    return next((kind for kind, magic in _MAGIC.items() if magic.match(head)), None)


def members(kind: str, packed: Chunks) -> Iterator[tuple[str, Chunks]]:
    """The name and content of each file of a zip or tar archive."""
    return _zip_members(packed) if kind == "zip" else _tar_members(packed)


class Expansion:
    """Counts the bytes that go into a decompression and that come out, and refuses a bomb."""

    def __init__(self, free_bytes: int) -> None:
        self.packed = 0
        self._expanded = 0
        self._free_bytes = free_bytes

    def feed(self, packed: Chunks) -> Chunks:
        for chunk in packed:
            self.packed += len(chunk)
            yield chunk

    def check(self, expanded: Chunks) -> Chunks:
        for chunk in expanded:
            self.grow(len(chunk))
            yield chunk

    def grow(self, size: int) -> None:
        self._expanded += size
        if self._expanded > max(self._free_bytes, self.packed * limits.EXPANSION_RATIO):
            raise BadInput(f"expands to more than {limits.EXPANSION_RATIO} times its size")


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, EOFError) or str(error) == "unexpected end of data":
            raise BadInput(f"the {kind} file is cut off") from error
        raise BadInput(f"damaged {kind} file: {str(error) or type(error).__name__}") from error


def _unxz(file: IO[bytes]) -> Chunks:
    """Decompress xz within a limit on memory, which `lzma.open` does not take."""
    packed = b""
    while packed := packed or file.read(chunks.SIZE):
        # Streams may be padded and joined.
        if not (packed := packed.lstrip(b"\0")):
            continue
        stream = lzma.LZMADecompressor(lzma.FORMAT_XZ, _XZ_MEMORY)
        yield stream.decompress(packed, chunks.SIZE)
        while not stream.eof:
            if not (packed := file.read(chunks.SIZE) if stream.needs_input else b"") and stream.needs_input:
                raise EOFError
            yield stream.decompress(packed, chunks.SIZE)
        packed = stream.unused_data


DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Chunks]] = {
    "gzip": lambda file: chunks.of_file(gzip.open(file)),  # noqa: SIM115
    "bzip2": lambda file: chunks.of_file(bz2.open(file)),  # noqa: SIM115
    "xz": _unxz,
}


def decompressed(kind: str, packed: Chunks) -> Chunks:
    expansion = Expansion(limits.EXPANSION_FREE_BYTES)
    with chunks.as_file(expansion.feed(packed)) as file, _reading(kind):
        yield from expansion.check(DECOMPRESSORS[kind](file))


class _TarMember(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """The hook that `tarfile` offers. It reads a long name or an extended header whole."""
        if self.type in b"LKxgX" and not 0 <= self.size <= limits.MEGABYTE:
            raise tarfile.ReadError("an oversized header")
        member: tarfile.TarInfo = super()._proc_member(archive)  # type: ignore[misc]
        return member


def _tar_members(packed: Chunks) -> Iterator[tuple[str, Chunks]]:
    """The name and content of each plain file. Links and devices hold no content."""
    counter = Expansion(0)
    with chunks.as_file(counter.feed(packed)) as file, _reading("tar"):
        with tarfile.open(fileobj=file, mode="r|", tarinfo=_TarMember, errors="replace") as archive:
            while member := archive.next():
                # It would otherwise remember every member.
                archive.members.clear()  # type: ignore[attr-defined]
                if member.isreg():
                    yield member.name, _tar_content(archive, member)
        # A checksum of the compressed stream comes last.
        while file.read(chunks.SIZE):
            pass
        # `tarfile` takes a missing header for the end, which a whole archive marks with an empty block.
        if counter.packed < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError


def _tar_content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Chunks:
    with _reading("tar"):
        if content := archive.extractfile(member):
            yield from chunks.of_file(content)


def _zip_members(packed: Chunks) -> Iterator[tuple[str, Chunks]]:
    """The name and content of each file, in order of name."""
    # A zip's directory is at its end, so the stream is put aside first.
    with tempfile.SpooledTemporaryFile(8 * limits.MEGABYTE) as file:
        try:
            for chunk in packed:
                file.write(chunk)
        except OSError as error:
            raise BadInput(f"no room for a temporary copy: {error.strerror}") from error
        if not zipfile.is_zipfile(file):
            raise BadInput("the zip file is cut off")
        with _reading("zip"), zipfile.ZipFile(file) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if not member.is_dir():
                    yield member.filename, _zip_content(archive, member)


def _zip_content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Chunks:
    if member.flag_bits & 1:
        raise BadInput("encrypted")
    # `zipfile` expands the other methods without any bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput("packed by a method other than deflate: unzip it first")
    # The stated size can be trusted, since `zipfile` stops there.
    expansion = Expansion(limits.EXPANSION_FREE_BYTES)
    expansion.packed = member.compress_size
    expansion.grow(member.file_size)
    with _reading("zip"), archive.open(member) as content:
        yield from chunks.of_file(content)

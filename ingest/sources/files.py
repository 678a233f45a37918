"""Reads a file, a folder of any depth, or standard input."""

import os
import stat
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ingest.items import BadInput, Checkpoint, Event, Failure, Ignored, Progress, Request
from ingest.sources import content, git_inbox
from ingest.sources.resuming import Bookmarks
from ingest.streams import chunks
from ingest.streams.chunks import Chunks

_JOURNALS = ("-wal", "-shm", "-journal")


@dataclass(frozen=True)
class _FoundFile:
    path: Path
    size: int


class _ByteCounter:
    """Tells how many bytes have been read."""

    def __init__(self, total: int | None) -> None:
        self.total = total
        self.done = 0

    def read(self, file: IO[bytes], location: str, named: bool) -> Iterator[Event]:
        told = self.done
        for event in content.guarded(content.events(self._count(file), location, named=named), location):
            yield event
            if self.done != told:
                told = self.done
                yield self.progress()

    def progress(self) -> Progress:
        return Progress(self.done, self.total and max(self.total, self.done), "bytes")

    def _count(self, file: IO[bytes]) -> Chunks:
        try:
            for chunk in chunks.of_file(file):
                self.done += len(chunk)
                yield chunk
        except OSError as error:
            raise BadInput(_cause(error)) from error


def read(request: Request) -> Iterator[Event]:
    if request.source == "-":
        yield from _ByteCounter(None).read(sys.stdin.buffer, "standard input", named=True)
        return
    path = Path(request.source)
    try:
        status = os.stat(request.source)
    except (OSError, ValueError) as error:
        raise BadInput(_cause(error)) from error
    bookmarks = Bookmarks(request.cursor)
    if stat.S_ISDIR(status.st_mode):
        yield from _read_folder(path, bookmarks)
    else:
        # A pipe that is named, as by `<(command)`, is meant to be read.
        yield from _read_file(
            _FoundFile(path, status.st_size), _ByteCounter(status.st_size or None), bookmarks, named=True
        )
    # A mail that was outside a topic or path is wanted after all if a later one brings its thread within it.
    if bookmarks.cursor and not request.wants:
        yield Checkpoint(bookmarks.cursor)


def _read_folder(folder: Path, bookmarks: Bookmarks) -> Iterator[Event]:
    entries = list(_walk(folder))
    if not entries:
        raise BadInput("the folder holds no files")
    counter = _ByteCounter(sum(entry.size for entry in entries if isinstance(entry, _FoundFile)))
    for entry in entries:
        if isinstance(entry, _FoundFile):
            yield from _read_file(entry, counter, bookmarks, named=False)
        elif isinstance(entry, git_inbox.Inbox):
            yield from content.guarded(entry.read(), _location(entry.path))
        else:
            yield entry


def _read_file(file: _FoundFile, counter: _ByteCounter, bookmarks: Bookmarks, named: bool) -> Iterator[Event]:
    location, end = _location(file.path), counter.done + file.size
    if _is_open_database(file.path):
        yield (Failure if named else Ignored)(location, content.DATABASE)
    else:
        try:
            with file.path.open("rb") as opened:
                yield from bookmarks.resumed(
                    opened, file.size, location, partial(counter.read, opened, location, named)
                )
        except OSError as error:
            yield Failure(location, _cause(error))
    if counter.done < end:
        counter.done = end
        yield counter.progress()


def _is_open_database(path: Path) -> bool:
    """Whether this is the database in use, told without opening it, since closing a file drops its locks."""
    real = os.path.realpath(path) if os.path.islink(path) else path
    return path.name.endswith(_JOURNALS) or os.path.exists(f"{real}-wal")


def _walk(root: Path) -> Iterator[_FoundFile | git_inbox.Inbox | Failure | Ignored]:
    """Everything under `root` in order of name. Links are followed, but no folder is entered twice."""
    entered: set[str] = set()
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            status = path.stat()
            if stat.S_ISREG(status.st_mode):
                if not path.name.startswith("._"):
                    yield _FoundFile(path, status.st_size)
            elif not stat.S_ISDIR(status.st_mode):
                yield Ignored(_location(path), "not a regular file")
            elif (real := os.path.realpath(path)) not in entered:
                entered.add(real)
                inbox, names = git_inbox.find(path, set(os.listdir(path)))
                if inbox:
                    yield inbox
                if git_inbox.is_repository(names):
                    yield Ignored(_location(path), "a git repository, but no public-inbox")
                else:
                    waiting += (path / name for name in sorted(_worth_reading(names), reverse=True))
        except OSError as error:
            leads_nowhere = os.path.islink(path) and not isinstance(error, PermissionError)
            yield (Ignored if leads_nowhere else Failure)(_location(path), _cause(error))
        except BadInput as error:
            yield Failure(_location(path), str(error))


def _worth_reading(names: set[str]) -> set[str]:
    # A Maildir's "tmp" holds mail that is still being written.
    return names - ({".git", "tmp"} if {"cur", "new"} <= names else {".git"})


def _location(path: Path) -> str:
    """The path as text that can be stored, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def _cause(error: OSError | ValueError) -> str:
    reason = getattr(error, "strerror", None) or str(error)
    return reason[:1].lower() + reason[1:]

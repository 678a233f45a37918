"""Reads the git repositories in which public-inbox keeps a list, with the `git` command.

In version 1 the newest tree holds every mail. In version 2 each commit holds one mail as `m`, or
takes one back by holding it as `d`, and a long history is cut into `git/0.git`, `git/1.git`, ...
"""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ingest import limits
from ingest.items import BadInput, Event, Failure, Ignored, Progress
from ingest.sources import git
from ingest.streams import chunks, mbox

_EPOCH = re.compile(r"(\d+)\.git")
_V1_FOLDER = re.compile(rb"[0-9a-f]{2}")
_V2_FILES = {b"m", b"d"}


@dataclass(frozen=True)
class Inbox:
    path: Path
    # Newest first, so that a removal is known before the mail that it removes.
    repositories: tuple[Path, ...]

    def read(self) -> Iterator[Event]:
        removed: set[bytes] = set()
        for repository in self.repositories:
            listing = _listed if _version(repository) == 1 else _committed
            blobs = list(listing(repository, removed))
            with _git(repository, "cat-file", "--batch") as (ask, answer):
                for done, blob in enumerate(blobs, 1):
                    location = f"{repository}, blob {blob[:12].decode()}"
                    yield _mail(ask, answer, blob, location) if blob not in removed else _gone(location)
                    if done % 100 == 0 or done == len(blobs):
                        yield Progress(done, len(blobs), "mails")


def is_repository(names: set[str]) -> bool:
    """Whether a folder with these entries is a bare repository or a `.git`."""
    return {"HEAD", "objects", "refs"} <= names


def find(folder: Path, names: set[str]) -> tuple[Inbox | None, set[str]]:
    """The inbox in a folder with these entries, and the entries that are no part of it.

    The folder may be a bare repository, a clone with a working tree, or hold a set of epochs.
    """
    if is_repository(names):
        return (Inbox(folder, (folder,)), set()) if _version(folder) else (None, names)
    checked_out = {name for name in names if name in ("m", "d") or _V1_FOLDER.fullmatch(os.fsencode(name))}
    if ".git" in names and (checked_out or len(names) == 1) and _version(folder / ".git"):
        return Inbox(folder, (folder / ".git",)), names - checked_out
    numbered = sorted(((int(epoch[1]), name) for name in names if (epoch := _EPOCH.fullmatch(name))), reverse=True)
    epochs = [name for _, name in numbered if _version(folder / name)]
    return Inbox(folder, tuple(folder / name for name in epochs)) if epochs else None, names - set(epochs)


def _version(repository: Path) -> int | None:
    with _git(repository, "ls-tree", "--name-only", _tip(repository), check=False) as (_, answer):
        names = set(answer.read().split())
    if names and names <= _V2_FILES:
        return 2
    return 1 if names and all(map(_V1_FOLDER.fullmatch, names)) else None


def _tip(repository: Path) -> str:
    """The latest commit on master. public-inbox commits to master, whatever branch HEAD names."""
    with _git(repository, "rev-parse", "-q", "--verify", "refs/heads/master", check=False) as (_, answer):
        return answer.read().strip().decode() or "HEAD"


def _listed(repository: Path, removed: set[bytes]) -> Iterator[bytes]:
    with _git(repository, "ls-tree", "-r", _tip(repository)) as (_, answer):
        for line in answer:
            yield line.split()[2]


def _committed(repository: Path, removed: set[bytes]) -> Iterator[bytes]:
    """The blob of each mail. Adds to `removed` those whose last word is a removal."""
    kept: set[bytes] = set()
    with (
        _git(repository, "rev-list", "--topo-order", _tip(repository)) as (_, commits),
        _git(repository, "cat-file", "--batch-check=%(objectname)") as (ask, answer),
    ):
        for commit in commits:
            ask.write(b"%s:m\n%s:d\n" % (commit.strip(), commit.strip()))
            ask.flush()
            mail, removal = answer.readline().split(), answer.readline().split()
            if len(mail) == 1 and mail[0] not in kept:
                kept.add(mail[0])
                yield mail[0]
            elif len(removal) == 1 and removal[0] not in kept:
                removed.add(removal[0])


def _gone(location: str) -> Ignored:
    return Ignored(location, "removed from the archive")


def _mail(ask: IO[bytes], answer: IO[bytes], blob: bytes, location: str) -> Event:
    ask.write(blob + b"\n")
    ask.flush()
    fields = answer.readline().split()
    if len(fields) != 3:
        return Failure(location, "missing from the repository")
    size = int(fields[2])
    if size > limits.ITEM_BYTES:
        for start in range(0, size + 1, chunks.SIZE):
            answer.read(min(chunks.SIZE, size + 1 - start))
        return Failure(location, chunks.too_large(limits.ITEM_BYTES))
    data = answer.read(size + 1)[:size]
    # A purged mail leaves an empty file.
    return mbox.item(data.replace(b"\r\n", b"\n"), location) if data else _gone(location)


@contextmanager
def _git(repository: Path, *arguments: str, check: bool = True) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The input and output of a plumbing command. These run no hooks, and fetching is forbidden."""
    command = git.command(f"--git-dir={repository}", *arguments)
    pipe = subprocess.PIPE
    try:
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=git.environment()
        ) as process:
            assert process.stdin and process.stdout
            yield process.stdin, process.stdout
    except BrokenPipeError as error:
        raise BadInput("damaged git repository") from error
    if check and process.returncode:
        raise BadInput(f"damaged git repository: git {arguments[0]} failed")

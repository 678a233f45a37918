"""One writer of records at a time. Embedding does not take this lock, so a long one delays no sync."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kb.errors import KnowledgeBaseError
from kb.progress import Reporter

WAIT_SECONDS = 600


@contextmanager
def only_writer(path: Path, reporter: Reporter) -> Iterator[None]:
    """Hold the file's lock, waiting for another writer if need be."""
    if not path.resolve().parent.is_dir():
        raise KnowledgeBaseError(f"{path} cannot be made: its folder does not exist")
    lock = FileLock(f"{path.resolve()}.lock")
    try:
        _acquire(lock, path, reporter)
    except Timeout:
        raise KnowledgeBaseError(f"{path} is being written by another reviewkb: try again later") from None
    except OSError as error:
        raise KnowledgeBaseError(f"{path} cannot be written: {error.strerror}") from error
    try:
        yield
    finally:
        # Removed while it is held: a waiter that then gets the lock sees that its file is gone, and tries anew.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _acquire(lock: FileLock, path: Path, reporter: Reporter) -> None:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        reporter.notice(f"Waiting up to {WAIT_SECONDS // 60} minutes for another reviewkb to finish with {path}")
        lock.acquire(timeout=WAIT_SECONDS)

"""Going on in a large file from where its last reading ended, if all that was read then is unchanged."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

from ingest.items import Cursor, Event, Failure, Ignored, Item
from ingest.streams import chunks, mbox

# A smaller file is not worth an entry in the cursor.
SMALLEST = 256 << 10


class Bookmarks:
    """For each large file that was read without a fault: its size, the hash of that much, and how many items it had."""

    def __init__(self, cursor: Cursor) -> None:
        self._before = cursor
        self.cursor: Cursor = {}

    def resumed(
        self, file: IO[bytes], size: int, location: str, read: Callable[[], Iterator[Event]]
    ) -> Iterator[Event]:
        """What `read` makes of the file: of all of it, of the mails appended to it, or of nothing if it is the same."""
        if size < SMALLEST:
            yield from read()
            return
        start, digest, count = self._before.get(location, (0, "", 0))
        hashed = hashlib.sha256()
        is_same = start <= size and _hash_up_to(file, start, hashed.update) and hashed.hexdigest() == digest
        _hash_up_to(file, size, hashed.update)
        if is_same and start == size:
            self.cursor[location] = [start, digest, count]
            return
        if not (is_same and _is_mail_at(file, 0) and _is_mail_at(file, start)):
            start = count = 0
        file.seek(start)
        is_clean = True
        for event in read():
            is_clean &= not isinstance(event, Failure | Ignored)
            count += isinstance(event, Item)
            yield replace(event, location=mbox.place(location, count)) if start and isinstance(event, Item) else event
        if is_clean:
            self.cursor[location] = [size, hashed.hexdigest(), count]


def _hash_up_to(file: IO[bytes], end: int, update: Callable[[bytes], None]) -> bool:
    """Feed the bytes from the file's position up to `end` to a hash. False if the file ends sooner."""
    while chunk := file.read(min(chunks.SIZE, end - file.tell())):
        update(chunk)
    return file.tell() == end


def _is_mail_at(file: IO[bytes], offset: int) -> bool:
    file.seek(offset)
    return mbox.starts_mbox(file.read(chunks.SIZE).replace(b"\r\n", b"\n").lstrip(b"\n"))

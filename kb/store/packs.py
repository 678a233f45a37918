"""The bytes of the kept inputs, compressed many to a row."""

import json
import sqlite3
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial

import zstandard

from kb.store.connection import transaction

# Larger packs are hardly smaller, and reading one input unpacks all of its pack.
PACK_BYTES = 3 << 20
_MOST_UNWRITTEN = 8
_KEPT_UNPACKED = 4
_REPACKED_AT_ONCE = 200


class Packs:
    """Reads and writes inputs' bytes. Flush it before the transaction ends, and give it up after a rollback."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._open: dict[int, bytes] = {}
        self._size = 0
        # The writer is the slowest part of an ingest, so another thread compresses.
        self._compressor = ThreadPoolExecutor(1)
        self._sealed: deque[tuple[dict[int, bytes], Future[bytes]]] = deque()
        self._unpacked = lru_cache(_KEPT_UNPACKED)(partial(_unpacked, db))

    def get(self, number: int) -> bytes:
        """An input's bytes."""
        for unwritten in (self._open, *(each for each, _ in reversed(self._sealed))):
            if number in unwritten:
                return unwritten[number]
        sql = "SELECT pack, start, stop FROM packed_inputs WHERE input = ?"
        pack, start, stop = self._db.execute(sql, [number]).fetchone()
        return self._unpacked(pack)[start:stop]

    def put(self, number: int, data: bytes) -> None:
        """Keep these as an input's bytes, in place of any that it had."""
        self._open[number] = data
        self._size += len(data)
        if self._size >= PACK_BYTES:
            self.seal()
        if len(self._sealed) > _MOST_UNWRITTEN:
            self._write_oldest()

    def seal(self) -> None:
        """Begin to compress what was put since the last pack."""
        if self._open:
            joined = b"".join(self._open.values())
            self._sealed.append((self._open, self._compressor.submit(zstandard.compress, joined)))
            self._open, self._size = {}, 0

    def flush(self) -> None:
        """Write all that was put."""
        self.seal()
        while self._sealed:
            self._write_oldest()

    def _write_oldest(self) -> None:
        contents, compressed = self._sealed.popleft()
        drop(self._db, list(contents))
        pack = self._db.execute("INSERT INTO packs (zstd) VALUES (?)", [compressed.result()]).lastrowid
        rows, start = [], 0
        for number, data in contents.items():
            rows.append((number, pack, start, start := start + len(data)))
        self._db.executemany("INSERT INTO packed_inputs (input, pack, start, stop) VALUES (?, ?, ?, ?)", rows)


def drop(db: sqlite3.Connection, numbers: Sequence[int]) -> None:
    """Give up these inputs' bytes. They leave the file at the next `repack`."""
    listed = [json.dumps(numbers)]
    among = "FROM packed_inputs WHERE input IN (SELECT value FROM json_each(?))"
    db.execute(f"INSERT OR IGNORE INTO stale_packs (pack) SELECT pack {among}", listed)
    db.execute(f"DELETE {among}", listed)


def repack(db: sqlite3.Connection) -> None:
    """Replace the packs that hold dropped bytes."""
    packs = Packs(db)
    while stale := db.execute("SELECT pack FROM stale_packs LIMIT ?", [_REPACKED_AT_ONCE]).fetchall():
        with transaction(db):
            for pack in stale:
                for (number,) in db.execute("SELECT input FROM packed_inputs WHERE pack = ?", pack).fetchall():
                    packs.put(number, packs.get(number))
            packs.flush()
            db.executemany("DELETE FROM packs WHERE id = ?", stale)
            db.executemany("DELETE FROM stale_packs WHERE pack = ?", stale)


def _unpacked(db: sqlite3.Connection, pack: int) -> bytes:
    return zstandard.decompress(db.execute("SELECT zstd FROM packs WHERE id = ?", [pack]).fetchone()[0])

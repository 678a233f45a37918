"""The bytes of the kept inputs, compressed many to a row."""

import json
import sqlite3
from collections.abc import Sequence
from functools import lru_cache, partial

import zstandard

from kb.store.connection import transaction

# Larger packs are hardly smaller, and reading one input unpacks all of its pack.
PACK_BYTES = 2 << 20
_KEPT_UNPACKED = 4
_REPACKED_AT_ONCE = 200


class Packs:
    """Reads and writes inputs' bytes. Flush it before the transaction ends, and give it up after a rollback."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._waiting: dict[int, bytes] = {}
        self._size = 0
        self._unpacked = lru_cache(_KEPT_UNPACKED)(partial(_unpacked, db))

    def get(self, number: int) -> bytes:
        """An input's bytes."""
        if number in self._waiting:
            return self._waiting[number]
        sql = "SELECT pack, start, stop FROM packed_inputs WHERE input = ?"
        pack, start, stop = self._db.execute(sql, [number]).fetchone()
        return self._unpacked(pack)[start:stop]

    def put(self, number: int, data: bytes) -> None:
        """Keep these as an input's bytes, in place of any that it had."""
        self._waiting[number] = data
        self._size += len(data)
        if self._size >= PACK_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write what was put since the last pack."""
        if not self._waiting:
            return
        drop(self._db, list(self._waiting))
        compressed = zstandard.compress(b"".join(self._waiting.values()))
        pack = self._db.execute("INSERT INTO packs (zstd) VALUES (?)", [compressed]).lastrowid
        rows, start = [], 0
        for number, data in self._waiting.items():
            rows.append((number, pack, start, start := start + len(data)))
        self._db.executemany("INSERT INTO packed_inputs (input, pack, start, stop) VALUES (?, ?, ?, ?)", rows)
        self._waiting, self._size = {}, 0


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

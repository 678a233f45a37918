"""The inputs that the file keeps beside what was parsed from them."""

import hashlib
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

import zstandard

from ingest.items import Item
from kb.store import packs
from kb.store.insert import insert


@dataclass(frozen=True)
class Input:
    """A row of `inputs`."""

    id: int
    digest: bytes
    format: str
    project: str | None
    seen_at: str | None
    cluster: int | None
    # False for one that is outside a source's scope, and is held in case its thread is within it.
    wanted: bool
    messages: int
    link_pattern: str | None


_SELECT = "SELECT id, digest, format, project, seen_at, cluster, wanted, messages, link_pattern FROM inputs"


def digest_of(item: Item) -> bytes:
    """The hash by which an item is known to have been read."""
    return hashlib.sha256(item.data).digest()[:16]


def find(db: sqlite3.Connection, digest: bytes) -> Input | None:
    """The kept input with this digest, if any."""
    row = db.execute(f"{_SELECT} WHERE digest = ?", [digest]).fetchone()
    return Input(*row) if row else None


def in_cluster(db: sqlite3.Connection, cluster: int) -> list[Input]:
    return [Input(*row) for row in db.execute(f"{_SELECT} WHERE cluster = ?", [cluster])]


def get(db: sqlite3.Connection, number: int) -> Input:
    return Input(*db.execute(f"{_SELECT} WHERE id = ?", [number]).fetchone())


def add(db: sqlite3.Connection, digest: bytes, item: Item, wanted: bool, messages: int) -> int:
    """Keep an item, and return its id. Its bytes are for `Packs`."""
    values = [digest, item.format, item.project, item.seen_at, wanted, messages, item.link_pattern]
    sql = """INSERT INTO inputs (digest, format, project, seen_at, wanted, messages, link_pattern)
             VALUES (?, ?, ?, ?, ?, ?, ?)"""
    return db.execute(sql, values).lastrowid or 0


def update(db: sqlite3.Connection, kept: Input) -> None:
    """Store what a later reading said of an input."""
    sql = "UPDATE inputs SET project = ?, seen_at = ?, link_pattern = ? WHERE id = ?"
    db.execute(sql, [kept.project, kept.seen_at, kept.link_pattern, kept.id])


def overwrite(db: sqlite3.Connection, number: int, format: str, messages: int) -> None:
    """Note that an input has other bytes. Its digest stays, so that the original is still known as already read."""
    db.execute("UPDATE inputs SET format = ?, messages = ? WHERE id = ?", [format, messages, number])
    drop_parsed(db, number)


def parsed_in(db: sqlite3.Connection, cluster: int) -> dict[int, bytes]:
    """The serialised records that are stored for a cluster's inputs, by input."""
    decompress = zstandard.ZstdDecompressor().decompress
    sql = "SELECT input, zstd FROM inputs CROSS JOIN parsed_inputs ON input = id WHERE cluster = ?"
    return {number: decompress(compressed) for number, compressed in db.execute(sql, [cluster])}


def add_parsed(db: sqlite3.Connection, serialised: dict[int, bytes]) -> None:
    """Store the serialised records of these inputs."""
    compress = zstandard.ZstdCompressor(level=1).compress
    insert(db, "parsed_inputs", [{"input": number, "zstd": compress(each)} for number, each in serialised.items()])


def drop_parsed(db: sqlite3.Connection, number: int) -> None:
    """Delete an input's stored records, which no longer hold."""
    db.execute("DELETE FROM parsed_inputs WHERE input = ?", [number])


def location(db: sqlite3.Connection, number: int) -> str:
    """A place where an input was found."""
    return str(db.execute("SELECT min(location) FROM origins WHERE input = ?", [number]).fetchone()[0])


def of_format(db: sqlite3.Connection, format: str) -> list[bytes]:
    """The inputs of a format that holds no records, and so has no cluster."""
    sql = "SELECT id FROM inputs WHERE cluster IS NULL AND format = ? ORDER BY digest"
    return [packs.Packs(db).get(number) for (number,) in db.execute(sql, [format]).fetchall()]


def delete(db: sqlite3.Connection, numbers: Iterable[int]) -> None:
    numbers = list(numbers)
    packs.drop(db, numbers)
    rows = [(number,) for number in numbers]
    for table in ("origins", "parsed_inputs"):
        db.executemany(f"DELETE FROM {table} WHERE input = ?", rows)
    db.executemany("DELETE FROM inputs WHERE id = ?", rows)


def drop_loose_ties(db: sqlite3.Connection) -> None:
    """Delete the anchors and subjects of inputs that are gone."""
    db.execute("DELETE FROM anchors WHERE NOT EXISTS (SELECT 1 FROM inputs WHERE cluster = anchors.cluster)")
    db.execute("DELETE FROM subjects WHERE NOT EXISTS (SELECT 1 FROM inputs WHERE id = input)")


def drop_unwanted(db: sqlite3.Connection, spare_latest: int = 0) -> None:
    """Drop the held inputs of clusters in which nothing has turned out to be within scope."""
    clusters = db.execute(
        """SELECT cluster FROM inputs
           WHERE cluster IN (SELECT cluster FROM inputs WHERE NOT wanted) GROUP BY cluster
           HAVING NOT max(wanted) AND max(id) <= (SELECT max(id) FROM inputs) - ?""",
        [spare_latest],
    ).fetchall()
    for (cluster,) in clusters:
        delete(db, (found.id for found in in_cluster(db, cluster)))
    db.executemany("DELETE FROM anchors WHERE cluster = ?", clusters)
    if clusters and not spare_latest:
        drop_loose_ties(db)

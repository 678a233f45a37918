"""One bit a dimension of each vector: small enough to hold and to scan whole, and good for a shortlist."""

import json
import sqlite3
from collections.abc import Iterator
from functools import reduce
from operator import iadd

import numpy as np

from kb.search import vectors
from kb.search.arrays import Floats, Ints, blocks, distinct
from kb.search.catalog.tables import Table
from kb.search.vectors import StoredModel

SAMPLE = 4096
# With few vectors their mean is mostly themselves, so it is drawn towards zero.
_SHRINKAGE = 32
_ROWS_AT_ONCE = 8192


def columns(dimensions: int) -> list[str]:
    """The columns of `Catalog.passages` that hold the bits, 64 each."""
    return [f"bits{word}" for word in range(-(-dimensions // 64))]


def centre(db: sqlite3.Connection, model: StoredModel) -> Floats:
    """The mean of the first vectors. Signs taken from there split each dimension evenly."""
    sql = "SELECT vector FROM search_vectors WHERE +model = ? ORDER BY id LIMIT ?"
    blobs = [blob for (blob,) in db.execute(sql, [model.id, SAMPLE])]
    mean: Floats = vectors.unpack(blobs or [bytes(model.dimensions)]).sum(axis=0) / (len(blobs) + _SHRINKAGE)
    return mean


def fill(db: sqlite3.Connection, model: StoredModel, mean: Floats, passages: Table, after: int, new: Ints) -> None:
    """Give passages their vectors: those with an id past `after`, and older ones for the `new` keys."""
    lacking = np.flatnonzero(passages["vector"] == 0)
    lacking = lacking[np.argsort(passages["key"][lacking])]
    keys = passages["key"][lacking]
    for ids, found, blobs in _stored(db, model, after, new):
        first = np.searchsorted(keys, found)
        count = np.searchsorted(keys, found, "right") - first
        sources = np.repeat(np.arange(len(found)), count)
        rows = lacking[first[sources] + np.arange(len(sources)) - (np.cumsum(count) - count)[sources]]
        passages["vector"][rows] = ids[sources]
        words = _words(vectors.unpack(blobs), mean)
        for word, column in enumerate(columns(model.dimensions)):
            passages[column][rows] = words[sources, word]


def distances(passages: Table, mean: Floats, query: Floats) -> Ints:
    """The Hamming distance of each passage from the query: the largest possible, if it has no vector."""
    words = list(zip(columns(len(mean)), _words(query[None], mean)[0], strict=True))
    total = np.zeros(len(passages["vector"]), np.int16)
    for part in blocks(len(total)):
        block = total[part]
        # The counts of three words fit in a byte, and bytes are quicker to add than to widen.
        for start in range(0, len(words), 3):
            counts = (np.bitwise_count(passages[column][part] ^ word) for column, word in words[start : start + 3])
            block += reduce(iadd, counts)
        block[passages["vector"][part] == 0] = len(mean)
    return total


def _words(units: Floats, mean: Floats) -> Ints:
    bits = np.pad(units > mean, ((0, 0), (0, -len(mean) % 64)))
    return np.packbits(bits, axis=1).view(np.uint64)


def _stored(
    db: sqlite3.Connection, model: StoredModel, after: int, new: Ints
) -> Iterator[tuple[Ints, Ints, list[bytes]]]:
    select = "SELECT id, passage, vector FROM search_vectors WHERE"
    cursors = [db.execute(f"{select} id > ? AND +model = ?", [after, model.id])]
    if after:
        sql = f"{select} model = ? AND passage IN (SELECT value FROM json_each(?))"
        cursors.append(db.execute(sql, [model.id, json.dumps(distinct(new).tolist())]))
    for cursor in cursors:
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            ids, keys, blobs = zip(*rows, strict=True)
            yield np.array(ids), np.array(keys), list(blobs)

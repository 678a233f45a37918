"""Bring a catalog up to date. Building one is bringing an empty one up to date."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kb.search import changes, postings, vectors
from kb.search.arrays import Ints, Mask
from kb.search.catalog import quantize
from kb.search.catalog.rows import RowReader
from kb.search.catalog.tables import Catalog, Table
from kb.search.postings import Postings

_DISCUSSIONS_AT_ONCE = 1000
# The lists of common words are read anew once they lack this share of the messages.
_MOST_UNLISTED = 0.1


def build(db: sqlite3.Connection) -> Catalog:
    reader = RowReader(db, {})
    tables = reader.read([])
    for name in ("messages", "discussions"):
        tables[name] = _by_id({}, np.zeros(0, bool), [tables[name]])
    nothing = np.zeros(0, np.float32)
    empty = Catalog(
        changes.latest(db), reader.names(), **tables, model=0, last_vector=0, centre=nothing, postings=Postings()
    )
    return update(db, empty, [id for (id,) in db.execute("SELECT id FROM discussions ORDER BY id")])


def update(db: sqlite3.Connection, old: Catalog, changed: Sequence[int]) -> Catalog:
    """`old` with these discussions read again, and with the vectors that have come since."""
    if not changed:
        catalog = replace(old, passages={name: column.copy() for name, column in old.passages.items()})
        return _with_vectors(db, catalog, np.zeros(0, np.int64))
    reader = RowReader(db, old.names)
    starts = range(0, len(changed), _DISCUSSIONS_AT_ONCE)
    parts = [reader.read(changed[start : start + _DISCUSSIONS_AT_ONCE]) for start in starts]
    new_keys = np.concatenate([part["passages"]["key"] for part in parts])

    def fresh(name: str) -> list[Table]:
        return [part.pop(name) for part in parts]

    gone = np.isin(np.arange(len(old.discussions["decision"])), changed)
    dropped = gone[old.messages["discussion"]] & old.messages["used"]
    catalog = replace(
        old,
        names=reader.names(),
        messages=_by_id(old.messages, dropped, fresh("messages")),
        discussions=_by_id(old.discussions, gone, fresh("discussions")),
        topics=_listed(old.topics, gone[old.topics["discussion"]], fresh("topics")),
        threads=_listed(old.threads, dropped[old.threads["message"]], fresh("threads")),
        passages=_listed(old.passages, dropped[old.passages["message"]], fresh("passages")),
    )
    return _with_vectors(db, replace(catalog, postings=_postings(db, old, catalog)), new_keys)


def _postings(db: sqlite3.Connection, old: Catalog, new: Catalog) -> Postings:
    """The old lists, up to the first id that has other words now: the last ids of a file may be given out again."""
    before, after = old.messages, {name: column[: old.size] for name, column in new.messages.items()}
    rewritten = np.flatnonzero(after["used"] & (~before["used"] | (before["checksum"] != after["checksum"])))
    below = int(rewritten.min(initial=old.postings.below))
    if np.count_nonzero(new.messages["used"][below:]) > _MOST_UNLISTED * new.count:
        return postings.of_common_words(db, new.size)
    return replace(old.postings, below=below)


def _by_id(old: Table, dropped: Mask, parts: list[Table]) -> Table:
    ids = np.concatenate([part.pop("id") for part in parts])
    size = max(len(dropped), int(ids.max(initial=0)) + 1)
    cleared = np.flatnonzero(dropped)
    table = {}
    for name in list(parts[0]):
        values = np.concatenate([part.pop(name) for part in parts])
        column = table[name] = np.zeros(size, values.dtype)
        column[: len(dropped)] = old.get(name, 0)
        column[cleared] = 0
        column[ids] = values
    return table


def _listed(old: Table, dropped: Mask, parts: list[Table]) -> Table:
    """The kept rows, then the new ones. A column that the new rows lack is filled with zeros."""
    sizes = [len(next(iter(part.values()))) for part in parts]
    kept = ~dropped
    table = {}
    for name, column in old.items():
        added = [part.get(name, np.zeros(size, column.dtype)) for part, size in zip(parts, sizes, strict=True)]
        table[name] = np.concatenate([column[kept], *added])
    return table


def _with_vectors(db: sqlite3.Connection, catalog: Catalog, new_keys: Ints) -> Catalog:
    """The catalog with its new vectors, written into `catalog.passages`, which must not be shared yet."""
    catalog = replace(catalog, mark=changes.latest(db))
    model = vectors.serving(db)
    if model is None:
        return catalog
    passages, centre, after = catalog.passages, catalog.centre, catalog.last_vector
    if model.id != catalog.model or after < quantize.SAMPLE:
        centre, after = quantize.centre(db, model), 0
        passages["vector"][:] = 0
        for column in quantize.columns(model.dimensions):
            passages[column] = np.zeros(len(passages["key"]), np.uint64)
    quantize.fill(db, model, centre, passages, after, new_keys)
    last = db.execute("SELECT coalesce(max(id), 0) FROM search_vectors").fetchone()[0]
    return replace(catalog, model=model.id, last_vector=last, centre=centre)

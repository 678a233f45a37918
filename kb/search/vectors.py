"""The vectors in the file, and the record of the models that made them."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kb.errors import ModelUnavailable
from kb.search import changes
from kb.search.arrays import Floats, Ints, distinct, find, unit
from kb.search.models.probes import SAME_MODEL


@dataclass(frozen=True)
class StoredModel:
    """A row of `search_models`."""

    id: int
    name: str
    probe: bytes
    floor: float
    serving: bool

    @property
    def dimensions(self) -> int:
        return len(self.probe)

    def gave(self, probe: Floats) -> bool:
        """Whether `probe` is this model's vector for the probe sentence."""
        return len(probe) == self.dimensions and float(unpack([self.probe])[0] @ probe) >= SAME_MODEL


def models(db: sqlite3.Connection) -> list[StoredModel]:
    """The model that serves, then the one that is to replace it, as far as there are any."""
    sql = "SELECT id, name, probe, floor, serving FROM search_models ORDER BY serving DESC"
    return [StoredModel(*row) for row in db.execute(sql)]


def serving(db: sqlite3.Connection) -> StoredModel | None:
    return next(iter(models(db)), None)


def register(db: sqlite3.Connection, name: str, probe: Floats, floor: float) -> StoredModel:
    """The record of this model, made if it is new. A half-done change to any other is given up."""
    known = models(db)
    model = next((each for each in known if each.name == name and each.gave(probe)), None)
    for other in known:
        if other is not model and not (other.serving and _has_vectors(db, other)):
            _drop(db, other)
    if model is None:
        sql = "INSERT INTO search_models (name, probe, floor, serving) VALUES (?, ?, ?, ?)"
        db.execute(sql, [name, pack(probe[None])[0], floor, not models(db)])
        changes.record(db, [None])
    return models(db)[-1]


def promote(db: sqlite3.Connection, model: StoredModel) -> None:
    """Let `model` serve, and drop the one that did."""
    for other in models(db):
        if other.id != model.id:
            _drop(db, other)
    db.execute("UPDATE search_models SET serving = 1 WHERE id = ? AND NOT serving", [model.id])


def pack(vectors: Floats) -> list[bytes]:
    scales = 127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    return [row.tobytes() for row in np.rint(vectors * scales).astype(np.int8)]


def unpack(blobs: list[bytes]) -> Floats:
    """Unit vectors from at least one blob."""
    return unit(np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1))


def put(db: sqlite3.Connection, model: StoredModel, passages: Iterable[int], vectors: Floats) -> None:
    if not np.isfinite(vectors).all():
        raise ModelUnavailable(f"{model.name} gives vectors that are not numbers (NaN), so they are not stored")
    db.executemany(
        "INSERT OR IGNORE INTO search_vectors (model, passage, vector) VALUES (?, ?, ?)",
        [(model.id, passage, blob) for passage, blob in zip(passages, pack(vectors), strict=True)],
    )
    changes.record(db, [None])


def fetch(db: sqlite3.Connection, model: StoredModel, ids: Ints) -> Floats:
    """The unit vectors with these ids, in that order. Id 0 stands for none, and gives zeros."""
    sql = "SELECT id, vector FROM search_vectors WHERE id IN (SELECT value FROM json_each(?))"
    blobs = dict(db.execute(sql, [json.dumps(ids.tolist())]))
    nothing = bytes(model.dimensions)
    return unpack([blobs.get(id, nothing) for id in ids.tolist()] or [nothing])[: len(ids)]


def embedded(db: sqlite3.Connection, model: StoredModel) -> Ints:
    """The sorted keys of the passages that `model` has a vector for."""
    rows = db.execute("SELECT passage FROM search_vectors WHERE model = ? ORDER BY passage", [model.id])
    return np.fromiter((passage for (passage,) in rows), np.int64)


def prune(db: sqlite3.Connection, tolerated: float = 0) -> None:
    """Delete the vectors of text that is gone, unless they are under the `tolerated` share of all."""
    hashes = b"".join(blob for (blob,) in db.execute("SELECT passages FROM search_documents"))
    in_use = distinct(np.frombuffer(hashes, "<i8"))
    for model in models(db):
        stored = embedded(db, model)
        unused = stored[~find(in_use, stored)[1]]
        if len(unused) > tolerated * len(stored):
            rows = [(model.id, passage) for passage in unused.tolist()]
            db.executemany("DELETE FROM search_vectors WHERE model = ? AND passage = ?", rows)
            changes.restart(db)


def _has_vectors(db: sqlite3.Connection, model: StoredModel) -> bool:
    return bool(db.execute("SELECT 1 FROM search_vectors WHERE model = ?", [model.id]).fetchone())


def _drop(db: sqlite3.Connection, model: StoredModel) -> None:
    db.execute("DELETE FROM search_vectors WHERE model = ?", [model.id])
    db.execute("DELETE FROM search_models WHERE id = ?", [model.id])
    changes.restart(db)

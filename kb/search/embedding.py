"""Give every passage a vector: titles and openings first, a batch a transaction, and no text twice."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from kb.errors import KnowledgeBaseError
from kb.progress import Reporter
from kb.search import changes, documents, models, passages, vectors
from kb.search.arrays import Floats, Ints, distinct, find
from kb.search.catalog import cache
from kb.search.documents import Document
from kb.search.models import gpu, probes
from kb.search.vectors import StoredModel
from kb.store.connection import transaction

Batch = dict[int, str]

BATCH = 256
_GPU_BATCH = 8192
# Looking for a GPU means importing torch, which takes as long as embedding some hundreds of passages.
_WORTH_A_GPU = 2000
# Deleting vectors voids the caches, so those of edited text are left until they add up.
_UNUSED_SHARE = 0.05

# Of a bot's message only the heading is embedded, which people's replies share.
_WANTED = """
    SELECT s.discussion, iif(m.role != 'bot', s.passages, substr(s.passages, 1, 8))
    FROM search_documents s CROSS JOIN messages m ON m.id = s.message
    WHERE (m.role != 'bot' OR s.head = s.message) AND length(s.passages) > 0
"""


@dataclass(frozen=True)
class EmbeddingProgress:
    """How many of the distinct passages have a vector of the model that serves."""

    model: str | None
    embedded: int
    total: int
    # The model that is to take over once it has embedded everything.
    next_model: str | None = None

    @property
    def share(self) -> float:
        return self.embedded / self.total if self.total else 1.0


@dataclass(frozen=True)
class EmbedReport:
    """`embedded` passages were embedded by this run, of `total` distinct ones in the file."""

    model: str
    embedded: int
    total: int


def coverage(db: sqlite3.Connection) -> EmbeddingProgress:
    wanted = distinct(_wanted(db)[0])
    known = vectors.models(db)
    if not known:
        return EmbeddingProgress(None, 0, len(wanted))
    embedded = int(find(vectors.embedded(db, known[0]), wanted)[1].sum())
    return EmbeddingProgress(known[0].name, embedded, len(wanted), known[1].name if known[1:] else None)


def embed(
    db: sqlite3.Connection, *, model: str | None = None, ray: str | None = None, reporter: Reporter
) -> EmbedReport:
    """Embed what lacks a vector, with `model`, else the one last asked for. Raises ModelUnavailable."""
    known = vectors.models(db)
    name = models.full_name(model) if model else known[-1].name if known else models.DEFAULT_ENCODER
    if not (model or known or db.execute("SELECT 1 FROM search_documents").fetchone()):
        return EmbedReport(name, 0, 0)
    encoder = models.load_encoder(name, reporter.notice)
    probe, floor = probes.fingerprint(encoder), probes.floor(encoder)
    with transaction(db):
        target = vectors.register(db, name, probe, floor)
    keys, owners = _wanted(db)
    lacking = ~find(vectors.embedded(db, target), keys)[1]
    missing = distinct(keys[lacking])
    texts = _texts(db, missing, set(distinct(owners[lacking]).tolist()))
    added = 0
    for batch, encoded in _encoded(texts, len(missing), encoder, target, ray, reporter):
        with transaction(db):
            _check_still_wanted(db, target)
            vectors.put(db, target, batch, encoded)
        added += len(batch)
        reporter.progress("Embedding", added, len(missing), "passages")
    with transaction(db):
        _check_still_wanted(db, target)
        vectors.promote(db, target)
        vectors.prune(db, _UNUSED_SHARE)
        changes.trim(db)
    if added and len(keys) >= cache.SMALLEST:
        _spare_first_search(db)
    return EmbedReport(name, added, len(distinct(keys)))


def _spare_first_search(db: sqlite3.Connection) -> None:
    """Bring the cached catalog up to date."""
    db.execute("BEGIN")
    try:
        cache.current(db)
    finally:
        db.rollback()


def _wanted(db: sqlite3.Connection) -> tuple[Ints, Ints]:
    """The key of every passage worth embedding, and its discussion's id."""
    hashes = bytearray()
    owners: list[int] = []
    for discussion, blob in db.execute(_WANTED):
        hashes += blob
        owners += [discussion] * (len(blob) // 8)
    return np.frombuffer(hashes, "<i8"), np.array(owners, np.int64)


def _texts(db: sqlite3.Connection, missing: Ints, discussions: set[int]) -> Iterator[tuple[int, str]]:
    """Each missing passage once, as the model is to read it: the openings and then the rest, each newest first."""
    sql = "SELECT id, key FROM discussions ORDER BY coalesce(updated_at, created_at) DESC, key"
    keys = [key for id, key in db.execute(sql) if id in discussions]
    pending = np.ones(len(missing), bool)
    for chosen, discussion in product((openings, _everything), keys):
        found = {passages.key(text): text for text in chosen(list(documents.load(db, [discussion])))}
        places, lacking = find(missing, np.fromiter(found, np.int64))
        for (key, text), place, lacks in zip(found.items(), places, lacking, strict=True):
            if lacks and pending[place]:
                pending[place] = False
                yield key, passages.condensed(text)


def openings(found: list[Document]) -> Iterator[str]:
    """A discussion's first passage, its title, and the subjects of its patches."""
    for place, each in enumerate(found):
        if each.heading is not None:
            yield from each.passages()[: 1 if place else 2]


def _everything(found: list[Document]) -> Iterator[str]:
    return (text for each in found for text in each.passages())


def _batches(texts: Iterator[tuple[int, str]], size: int) -> Iterator[Batch]:
    while batch := dict(islice(texts, size)):
        yield batch


def _encoded(
    texts: Iterator[tuple[int, str]],
    count: int,
    encoder: models.Encoder,
    model: StoredModel,
    ray: str | None,
    reporter: Reporter,
) -> Iterator[tuple[Batch, Floats]]:
    if not count:
        return
    reporter.progress("Embedding", 0, count, "passages")
    if ray:
        from kb.search import ray_backend

        yield from ray_backend.encode(ray, model, _batches(texts, BATCH))
        return
    faster = gpu.load(model.name, encoder, reporter.notice) if count >= _WORTH_A_GPU else None
    # A GPU that fails midway leaves the CPU its small batches, each of which is committed.
    while batch := dict(islice(texts, _GPU_BATCH if faster and faster.working else BATCH)):
        yield batch, (faster or encoder).encode(list(batch.values()))


def _check_still_wanted(db: sqlite3.Connection, model: StoredModel) -> None:
    if model.id not in [each.id for each in vectors.models(db)]:
        raise KnowledgeBaseError(f"another `reviewkb embed` has replaced {model.name} in this file")

"""Make a SYNTHETIC archive for timing search, by repeating a real one.

    python -m benchmarks.search_synthetic bitcoin.db synthetic.db --copies 11

Only what search reads is copied. The source needs no vectors: a sample of its passages is embedded, and every
passage gets one of those vectors with noise added. So the result is good for timing, and for nothing else.
"""

import argparse
import random
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np

from kb.search import changes, documents, index, models, passages, vectors
from kb.search.arrays import Ints, firsts
from kb.search.documents import Document
from kb.search.models import probes
from kb.store.connection import open_reader, open_writer

# What tells one copy's rows from another's: a prefix on these texts, and an offset on ids.
PREFIXED = {
    "discussions": ("key",),
    "messages": ("ref", "discussion", "parent"),
    "thread_rows": ("ref", "discussion", "own_message"),
    "remark_rows": ("own_ref",),
    "remark_refs": ("ref",),
    "discussion_topics": ("discussion",),
    "proposals": ("discussion", "proposal"),
    "links": ("source", "target"),
    "decisions": ("discussion", "thread", "evidence_ref"),
}
NUMBERED = {
    "discussions": {"id": "discussions"},
    "messages": {"id": "messages"},
    "thread_rows": {"id": "thread_rows"},
    "remark_rows": {"message": "messages", "thread": "thread_rows"},
    "remark_refs": {"message": "messages"},
}
SHARED = ("hunks", "people", "identities", "topic_names")
FULL_TEXT = (index.TEXT, index.QUOTES, index.CODE, index.HEADINGS)
SAMPLE = 2000
# Uniform noise of this size leaves a cosine of about 0.9 to the original.
NOISE = 36
AT_ONCE = 20_000


def copy_records(db: sqlite3.Connection, copy: int, stride: dict[str, int]) -> None:
    for table, prefixed in PREFIXED.items():
        changed = {name: f"'synthetic{copy:03}/' || {name}" for name in prefixed}
        for name, of in NUMBERED.get(table, {}).items():
            changed[name] = f"iif({name}, {name} + {copy * stride[of]}, 0)"
        changed["body"] = "NULL"
        values = ", ".join(changed.get(row[1], row[1]) for row in db.execute(f"PRAGMA main.table_info({table})"))
        # Every file has the row 0 of `thread_rows`.
        db.execute(f"INSERT INTO {table} SELECT {values} FROM source.{table}" + " WHERE id" * (table == "thread_rows"))


def copy_documents(db: sqlite3.Connection, copy: int, stride: dict[str, int]) -> None:
    """Adding the copy's number to each passage's key gives it a vector of its own."""
    db.create_function("shifted", 1, lambda blob: (np.frombuffer(blob, "<i8") + copy).tobytes())
    db.execute(
        """INSERT INTO search_documents SELECT message + :m, discussion + :d, head + :m, parent + :m, length,
           checksum + :m % 1000 & 4294967295, shifted(passages) FROM source.search_documents""",
        {"m": copy * stride["messages"], "d": copy * stride["discussions"]},
    )


def sample_vectors(db: sqlite3.Connection, found: list[Document]) -> Ints:
    """The stored form of some passages' vectors. Their model is recorded in `db`."""
    encoder = models.load_encoder(models.DEFAULT_ENCODER, print)
    vectors.register(db, models.DEFAULT_ENCODER, probes.fingerprint(encoder), probes.floor(encoder))
    texts = [passages.condensed(text) for each in random.Random(0).choices(found, k=SAMPLE) for text in each.passages()]
    blobs = vectors.pack(encoder.encode(texts[:SAMPLE]))
    return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)


def add_vectors(db: sqlite3.Connection, keys: Ints, sample: Ints, seed: int) -> None:
    rng = np.random.default_rng(seed)
    for start in range(0, len(keys), AT_ONCE):
        part = keys[start : start + AT_ONCE]
        block = rng.choice(sample, len(part)) + rng.integers(-NOISE, NOISE + 1, (len(part), sample.shape[1]), np.int16)
        db.executemany(
            "INSERT INTO search_vectors (model, passage, vector) SELECT id, ?, ? FROM main.search_models",
            zip(part.tolist(), map(bytes, np.clip(block, -127, 127).astype(np.int8)), strict=True),
        )


def index_words(file: Path, words: dict[str, list[tuple[int, str]]], offsets: range) -> None:
    """Fill the full-text tables of a file of their own, so that another core can do it."""
    with closing(open_unsafely(file)) as db:
        for table in FULL_TEXT:
            db.execute(f"CREATE TEMP TABLE words_of_{table} (id INTEGER PRIMARY KEY, text)")
            db.executemany(f"INSERT INTO words_of_{table} VALUES (?, ?)", words[table])
        for table, offset in product(FULL_TEXT, offsets):
            db.execute(f"INSERT INTO {table} (rowid, text) SELECT id + ?, text FROM words_of_{table}", [offset])


def take_index(db: sqlite3.Connection, file: Path) -> None:
    db.execute("ATTACH ? AS words", [str(file)])
    for table, part in product(FULL_TEXT, ("data", "idx", "docsize")):
        db.execute(f"DELETE FROM main.{table}_{part}")
        db.execute(f"INSERT INTO main.{table}_{part} SELECT * FROM words.{table}_{part}")
    db.execute("DETACH words")


def open_unsafely(file: Path) -> sqlite3.Connection:
    db = open_writer(file)
    for pragma in ("foreign_keys", "journal_mode", "synchronous", "secure_delete"):
        db.execute(f"PRAGMA {pragma} = OFF")
    return db


def build(source: sqlite3.Connection, db: sqlite3.Connection, scratch: Path, copies: int) -> None:
    numbered = ("messages", "discussions", "thread_rows")
    stride = {table: source.execute(f"SELECT max(id) FROM {table}").fetchone()[0] for table in numbered}
    titles = dict(source.execute("SELECT id, title FROM discussions"))
    found = sorted(documents.load(source, [key for (key,) in source.execute("SELECT key FROM discussions")]))
    words, _ = index.full_text_rows(found, titles)
    keys = np.frombuffer(b"".join(blob for (blob,) in source.execute("SELECT passages FROM search_documents")), "<i8")
    with ThreadPoolExecutor(1) as pool:
        indexing = pool.submit(index_words, scratch, words, range(0, copies * stride["messages"], stride["messages"]))
        sample = sample_vectors(db, found)
        for table in SHARED:
            db.execute(f"INSERT INTO {table} SELECT * FROM source.{table}")
        for copy in range(copies):
            db.execute("BEGIN")
            copy_records(db, copy, stride)
            copy_documents(db, copy, stride)
            add_vectors(db, keys[firsts(keys)] + copy, sample, copy)
            changes.restart(db)
            db.execute("COMMIT")
            print(f"copy {copy + 1} of {copies}", flush=True)
    indexing.result()
    take_index(db, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--copies", type=int, default=11)
    args = parser.parse_args()
    if args.target.exists():
        parser.error(f"{args.target} exists")
    with (
        closing(open_reader(args.source)) as source,
        closing(open_unsafely(args.target)) as db,
        tempfile.TemporaryDirectory(dir=args.target.parent) as scratch,
    ):
        db.execute("ATTACH ? AS source", [f"{args.source.resolve().as_uri()}?mode=ro"])
        build(source, db, Path(scratch, "words.db"), args.copies)


if __name__ == "__main__":
    main()

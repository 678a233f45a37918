"""Make a SYNTHETIC archive for timing search, by repeating a real one with its vectors perturbed.

    python -m benchmarks.search_synthetic bitcoin.db synthetic.db --copies 10

Only what search reads is copied. Where the source is not wholly embedded, a passage borrows the vector
of another, perturbed too. So the result is good for timing, and for nothing else.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from kb.search import changes, documents, index, vectors
from kb.search.arrays import Ints, distinct, find
from kb.store.connection import open_reader, open_writer

# What tells one copy's rows from another's: a prefix on these texts, and an offset on ids.
PREFIXED = {
    "discussions": ("key",),
    "messages": ("ref", "discussion", "parent"),
    "threads": ("ref", "discussion", "message"),
    "remark_rows": ("own_ref", "message", "thread"),
    "discussion_topics": ("discussion",),
    "proposals": ("discussion", "proposal"),
    "decisions": ("discussion", "thread", "evidence_ref"),
}
SHARED = ("people", "identities", "topic_names", "search_models")
# Uniform noise of this size leaves a cosine of about 0.9 to the original.
NOISE = 36
AT_ONCE = 20_000


def copy_records(db: sqlite3.Connection, copy: int, stride: dict[str, int]) -> None:
    for table, prefixed in PREFIXED.items():
        changed = {name: f"'synthetic{copy:03}/' || {name}" for name in prefixed}
        changed |= {"id": f"id + {copy * stride.get(table, 0)}", "body": "NULL"}
        names = [row[1] for row in db.execute(f"PRAGMA main.table_info({table})")]
        db.execute(f"INSERT INTO {table} SELECT {', '.join(changed.get(n, n) for n in names)} FROM source.{table}")


def copy_documents(db: sqlite3.Connection, copy: int, stride: dict[str, int]) -> None:
    """Adding the copy's number to each passage's key gives it a vector of its own."""
    db.create_function("shifted", 1, lambda blob: (np.frombuffer(blob, "<i8") + copy).tobytes())
    db.execute(
        """INSERT INTO search_documents SELECT message + :m, discussion + :d, head + :m, parent + :m, length,
           checksum + :m % 1000 & 4294967295, shifted(passages) FROM source.search_documents""",
        {"m": copy * stride["messages"], "d": copy * stride["discussions"]},
    )


def source_vectors(source: sqlite3.Connection, model: vectors.StoredModel) -> tuple[Ints, Ints, Ints, float]:
    """Every passage's key, its row in the matrix, the matrix, and the share that have a row of their own."""
    digests = b"".join(blob for (blob,) in source.execute("SELECT passages FROM search_documents"))
    keys = distinct(np.frombuffer(digests, "<i8"))
    sql = "SELECT vector FROM search_vectors WHERE model = ? ORDER BY passage"
    matrix = np.frombuffer(b"".join(blob for (blob,) in source.execute(sql, [model.id])), np.int8)
    matrix = matrix.reshape(-1, model.dimensions)
    rows, found = find(vectors.embedded(source, model), keys)
    rows[~found] = np.random.default_rng(0).integers(len(matrix), size=np.count_nonzero(~found))
    return keys, rows, matrix, float(found.mean())


def copy_vectors(db: sqlite3.Connection, model: int, keys: Ints, rows: Ints, matrix: Ints, seed: int) -> None:
    for start in range(0, len(keys), AT_ONCE):
        block = matrix[rows[start : start + AT_ONCE]].astype(np.int16)
        block += np.random.default_rng([seed, start]).integers(-NOISE, NOISE + 1, block.shape, np.int16)
        blobs = map(bytes, np.clip(block, -127, 127).astype(np.int8))
        db.executemany(
            f"INSERT INTO search_vectors (model, passage, vector) VALUES ({model}, ?, ?)",
            zip(keys[start : start + AT_ONCE].tolist(), blobs, strict=True),
        )


def build(source: sqlite3.Connection, db: sqlite3.Connection, model: vectors.StoredModel, copies: int) -> None:
    stride = {t: source.execute(f"SELECT max(id) FROM {t}").fetchone()[0] for t in ("messages", "discussions")}
    titles = dict(source.execute("SELECT id, title FROM discussions"))
    everything = [key for (key,) in source.execute("SELECT key FROM discussions")]
    words, _ = index.full_text_rows(sorted(documents.load(source, everything)), titles)
    keys, rows, matrix, real = source_vectors(source, model)
    print(f"{real:.0%} of the source's passages have a vector of their own", flush=True)
    for table in SHARED:
        db.execute(f"INSERT INTO {table} SELECT * FROM source.{table}")
    for copy in range(copies):
        db.execute("BEGIN")
        copy_records(db, copy, stride)
        copy_documents(db, copy, stride)
        for table in (index.TEXT, index.QUOTES, index.CODE, index.HEADINGS):
            db.executemany(
                f"INSERT INTO {table} (rowid, text) VALUES (? + {copy * stride['messages']}, ?)", words[table]
            )
        copy_vectors(db, model.id, keys + copy, rows, matrix, copy)
        changes.restart(db)
        db.execute("COMMIT")
        print(f"copy {copy + 1} of {copies}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()
    if args.target.exists():
        parser.error(f"{args.target} exists")
    with closing(open_reader(args.source)) as source, closing(open_writer(args.target)) as db:
        if not (model := vectors.serving(source)):
            parser.error(f"{args.source} has no vectors: run `reviewkb embed`, if only for some minutes")
        db.execute("PRAGMA foreign_keys = OFF")
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("PRAGMA synchronous = OFF")
        db.execute("ATTACH ? AS source", [f"{args.source.resolve().as_uri()}?mode=ro"])
        build(source, db, model, args.copies)


if __name__ == "__main__":
    main()

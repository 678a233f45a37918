"""Time our encoder beside `SentenceTransformer.encode`, on the same passages and with all cores.

python -m benchmarks.embedding FILE.db
"""

import argparse
import random
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from kb.search import documents, embedding, models
from kb.search.arrays import Floats, unit
from kb.store.connection import open_reader


def sample(path: Path, count: int) -> list[str]:
    rng = random.Random(0)
    with closing(open_reader(path)) as db:
        keys = [key for (key,) in db.execute("SELECT key FROM discussions ORDER BY key")]
        found = documents.load(db, rng.sample(keys, min(len(keys), count)))
        texts = sorted({text for each in found for text in each.passages()})
    return rng.sample(texts, min(len(texts), count))


def timed(name: str, encode: Callable[[list[str]], Floats], texts: list[str]) -> tuple[Floats, float]:
    encode(texts[:16])
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = encode(texts)
    rate = len(texts) / (time.perf_counter() - wall)
    print(f"{name}: {rate:.0f} passages/s, {len(texts) / (time.process_time() - cpu):.0f} per CPU second", flush=True)
    return unit(vectors), rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path)
    parser.add_argument("--passages", type=int, default=2000)
    parser.add_argument("--model", default=models.DEFAULT_ENCODER)
    args = parser.parse_args()
    texts = sample(args.db, args.passages)
    print(f"{len(texts):,} passages of {sum(map(len, texts)) / len(texts):.0f} characters on average")
    encoder = models.load_encoder(models.full_name(args.model), print)

    def in_batches(texts: list[str]) -> Floats:
        starts = range(0, len(texts), embedding.BATCH)
        return np.vstack([encoder.encode(texts[start : start + embedding.BATCH]) for start in starts])

    ours, our_rate = timed("reviewkb", in_batches, texts)
    theirs, their_rate = timed("encode", SentenceTransformer(args.model, device="cpu").encode_document, texts)
    cosines = (ours * theirs).sum(axis=1)
    print(f"{our_rate / their_rate:.2f} times as fast; cosine: mean {cosines.mean():.3f}, least {cosines.min():.3f}")


if __name__ == "__main__":
    main()

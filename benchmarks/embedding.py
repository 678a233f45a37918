"""Time the embedding of a sample of discussions, beside reading all their text and `SentenceTransformer.encode`.

    python -m benchmarks.embedding FILE.db [--peer OTHER/bin/reviewkb SOURCE] [--no-encode]

"Every passage whole" is the text that release 1.0 embedded, but on today's export of the model, which is faster.
`--peer` times the whole `embed` command of both releases; the other must have prepared its model before.
Shares are of CPU time.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.measure import REVIEWKB, cost, ingest
from kb.search import documents, embedding, models, passages
from kb.search.arrays import Floats, unit
from kb.store.connection import open_reader


def sample(path: Path, count: int) -> tuple[list[str], list[str], list[str]]:
    """Of random discussions: every passage, and the openings and the rest as the model reads them."""
    every: set[str] = set()
    first: set[str] = set()
    kept: set[str] = set()
    with closing(open_reader(path)) as db:
        keys = [key for (key,) in db.execute("SELECT key FROM discussions ORDER BY key")]
        bots = {id for (id,) in db.execute("SELECT id FROM messages WHERE role = 'bot'")}
        for key in random.Random(0).sample(keys, len(keys)):
            found = [each for each in documents.load(db, [key]) if each.message not in bots]
            first.update(embedding.openings(found))
            kept.update(text for each in found for text in each.passages())
            every.update(text for each in found for text in (*each.passages(), *passages.cut(each.text)))
            if len(every) >= count:
                break
    opening, rest = (list(map(passages.condensed, sorted(part))) for part in (first, kept - first))
    return sorted(every), opening, rest


def timed(name: str, encode: Callable[[list[str]], Floats], texts: list[str]) -> tuple[Floats, float]:
    """The vectors, and the CPU seconds that they took."""
    encode(texts[:16])
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = encode(texts)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(
        f"{name}: {len(texts):,} passages in {wall:.1f} s ({len(texts) / wall:.0f}/s), {cpu:.1f} s of CPU", flush=True
    )
    return unit(vectors), cpu


def whole_command(name: str, program: list[str], source: Path) -> float:
    """The CPU seconds of `embed`, in a new file that the same program has built of `source`."""
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "reviews.db")
        ingest(program, source, db)
        spent = cost([*program, "embed", "--db", str(db)])
    print(f"{name:9} {spent}", flush=True)
    return spent.cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path)
    parser.add_argument("--passages", type=int, default=6000)
    parser.add_argument("--model", default=models.DEFAULT_ENCODER)
    parser.add_argument("--peer", nargs=2, metavar=("COMMAND", "SOURCE"), help="another release, and what to embed")
    parser.add_argument("--no-encode", action="store_true", help="leave out SentenceTransformer.encode")
    args = parser.parse_args()
    every, first, rest = sample(args.db, args.passages)
    encoder = models.load_encoder(models.full_name(args.model), print)

    def in_batches(texts: list[str]) -> Floats:
        starts = range(0, len(texts), embedding.BATCH)
        return np.vstack([encoder.encode(texts[start : start + embedding.BATCH]) for start in starts])

    ours, whole = timed("every passage whole", in_batches, every)
    opening, remaining = timed("titles and openings", in_batches, first)[1], timed("the rest", in_batches, rest)[1]
    print(f"titles and openings: {opening / whole:.2f} of that time; everything: {(opening + remaining) / whole:.2f}")
    if args.peer:
        command, source = args.peer[0], Path(args.peer[1])
        share = whole_command("reviewkb", REVIEWKB, source) / whole_command("peer", [command], source)
        print(f"reviewkb embeds {source} in {share:.2f} of the peer's time")
    if args.no_encode:
        return
    from sentence_transformers import SentenceTransformer

    theirs, peer = timed("encode", SentenceTransformer(args.model, device="cpu").encode_document, every)
    cosines = (ours * theirs).sum(axis=1)
    print(f"{peer / (opening + remaining):.2f} times as fast as encode; on the same text {peer / whole:.2f} times")
    print(f"cosine to its vectors: mean {cosines.mean():.3f}, least {cosines.min():.3f}")


if __name__ == "__main__":
    main()

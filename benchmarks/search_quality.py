"""Hit@10 and MRR@10 of search, beside baselines and with one part of the ranking left out at a time.

    python -m benchmarks.search_quality secp256k1.db LABELS/questions.tsv secp256k1.db LABELS/issue-titles.tsv

A file of labels has the columns `query` and either `ref` or `discussion`. The baselines index each message
with its title. `--dense` adds those that need its vectors, and takes as long as embedding the archive.
"""

import argparse
import csv
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from kb.search import models, words
from kb.search.engine import Searcher
from kb.search.ranking.weights import Weights
from kb.store.connection import open_reader

# From a query, and `ref` or `discussion`, to the names that each of the first ten results stands for.
Finder = Callable[[str, str], list[set[str]]]

ABLATIONS = {
    "the heading's vector": {"heading_vector": 0},
    "the heading's words in replies": {"heading": 0},
    "quotes, code and parent": {"quotes": 0, "code": 0, "parent": 0},
    "the discussion and its opening": {"discussion_words": 0, "opening": 0},
    "the best passage": {"best_passage": 0, "meaning": 1},
    "the push for substance": {"substance": 0},
    "the penalties for length": {"long_message": 0, "long_discussion": 0},
    "the penalty for repeats": {"repeat": 0},
}


class Baselines:
    """SQLite's BM25, the model's cosine, and the sum of the two, each scaled to the range of its top 100."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.rows = db.execute(
            """SELECT m.ref, d.key, coalesce(d.title, '') || char(10) || m.text
               FROM messages m JOIN discussions d ON d.key = m.discussion WHERE m.role != 'bot' AND m.text != ''"""
        ).fetchall()
        self.index = sqlite3.connect(":memory:")
        self.index.execute("CREATE VIRTUAL TABLE t USING fts5 (text, tokenize = porter)")
        self.index.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(row[2] for row in self.rows))

    def embed(self) -> None:
        self.encoder = models.load_encoder(models.DEFAULT_ENCODER, print)
        self.vectors = self.encoder.encode([row[2] for row in self.rows])

    def bm25(self, query: str, joint: str = " OR ") -> dict[int, float]:
        match = joint.join(f'"{word}"' for word in words.WORD.findall(query))
        return dict(self.index.execute("SELECT rowid, -rank FROM t(?) ORDER BY rank LIMIT 100", [match]))

    def cosine(self, query: str) -> dict[int, float]:
        cosines = self.vectors @ self.encoder.encode([query], query=True)[0]
        return {row: cosines[row] for row in np.argsort(-cosines)[:100]}

    def finder(self, *scorers: Callable[[str], dict[int, float]]) -> Finder:
        def find(query: str, target: str) -> list[set[str]]:
            total: dict[int, float] = {}
            for scores in filter(None, (scorer(query) for scorer in scorers)):
                low, high = min(scores.values()), max(scores.values())
                for row, score in scores.items():
                    total[row] = total.get(row, 0) + (score - low) / (high - low or 1)
            found = (self.rows[row][target != "ref"] for row in sorted(total, key=lambda row: -total[row]))
            return [{name} for name in list(dict.fromkeys(found))[:10]]

        return find


def ours(db: sqlite3.Connection, weights: Weights, **options: object) -> Finder:
    searcher = Searcher(weights=weights)

    def find(query: str, target: str) -> list[set[str]]:
        hits = searcher.search(db, query, by_proposal=target != "ref", **options)
        return [{hit.ref} if target == "ref" else set(hit.versions) for hit in hits]

    return find


def finders(db: sqlite3.Connection, args: argparse.Namespace) -> Iterator[tuple[str, Finder]]:
    baselines = Baselines(db)
    yield "baseline: every word required", baselines.finder(partial(baselines.bm25, joint=" "))
    yield "baseline: BM25", baselines.finder(baselines.bm25)
    if args.dense:
        baselines.embed()
        yield "baseline: MiniLM", baselines.finder(baselines.cosine)
        yield "baseline: the two fused", baselines.finder(baselines.bm25, baselines.cosine)
    for mode in ("keyword", "semantic", "hybrid"):
        yield f"--mode {mode}", ours(db, Weights(), mode=mode)
    if args.rerank:
        yield "--rerank", ours(db, Weights(), rerank=True)
    for name, changed in ABLATIONS.items() if args.ablate else ():
        yield f"without {name}", ours(db, replace(Weights(), **changed))


def figures(find: Finder, labels: Path, halves: bool) -> str:
    reciprocals = []
    with labels.open(encoding="utf-8", newline="") as file:
        for case in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            target = "ref" if "ref" in case else "discussion"
            found = enumerate(find(case["query"], target), 1)
            reciprocals.append(next((1 / rank for rank, names in found if case[target] in names), 0))
    parts = [reciprocals, reciprocals[::2], reciprocals[1::2]] if halves else [reciprocals]
    return ", ".join(f"{np.mean(np.array(part) > 0):.3f} / {np.mean(part):.3f}" for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="DB LABELS")
    for flag in ("--dense", "--rerank", "--ablate"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--halves", action="store_true", help="also for rows 1, 3, 5... and for rows 2, 4, 6...")
    args = parser.parse_args()
    pairs = list(zip(args.paths[::2], args.paths[1::2], strict=True))
    of_file = cache(lambda path: dict(finders(open_reader(path), args)))
    print("|", *(f"| {labels.parent.name} {labels.stem}" for _, labels in pairs), "|")
    for name in of_file(pairs[0][0]):
        cells = [figures(of_file(path)[name], labels, args.halves) for path, labels in pairs]
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()

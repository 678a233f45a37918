"""Fit the weights of kb/search/ranking/weights.py's DISCUSSION, and check them with each community left out."""

import argparse
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np

from kb.store.connection import open_reader
from training.search import fitting, queries
from training.search.examples import Example, measure

_QUESTIONS = Path(__file__).parents[2] / "benchmarks" / "search_questions"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.search", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="COMMUNITY.db", help="at least two, with vectors")
    parser.add_argument("--leave-out", type=Path, metavar="TSV", help="an evaluation set, whose pairs are not used")
    args = parser.parse_args()
    held_out = {row[column] for row in queries.rows(args.leave_out) for column in row} if args.leave_out else set()
    examples: list[Example] = []
    for path in args.files:
        with closing(open_reader(path)) as db:
            cases = queries.people_written(db)
            for questions in sorted(_QUESTIONS.glob(f"{path.stem}*.tsv")):
                cases += queries.model_written(db, questions)
            cases = [each for each in cases if each.kind != "report" or held_out.isdisjoint(each.targets + each.hidden)]
            examples += measure(db, path.stem, cases)
    print("hit@3 / hit@10 / MRR@10: by the best message alone, then with weights from the other communities")
    ranks = defaultdict(list)
    for community in sorted({each.community for each in examples}):
        weights = fitting.fit([each for each in examples if each.community != community])
        for each in (each for each in examples if each.community == community):
            for group in (f"{community} {each.case.kind}", f"all {each.case.kind}"):
                ranks[group].append([fitting.rank(each, {fitting.BASE: 1}), fitting.rank(each, weights)])
    for group, pairs in sorted(ranks.items()):
        figures = [
            f"{np.mean(at <= 3):.3f} / {np.mean(at <= 10):.3f} / {np.mean((at <= 10) / at):.3f}"
            for at in np.array(pairs).T
        ]
        print(f"{group:28}{len(pairs):5}", *figures, sep="   ")
    print(fitting.fit(examples))


if __name__ == "__main__":
    main()

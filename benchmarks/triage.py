"""How often whose turn it is agrees with a project's own labels: python -m benchmarks.triage mathlib.db

Each open pull request is judged with its labels hidden. The defaults are mathlib's labels, where a pull request
with none of them is in the review queue.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from kb import KnowledgeBase
from kb.queries.triage import activity, turns

UNJUDGED = [
    "WIP",
    "merge-conflict",
    "blocked-by-other-PR",
    "awaiting-zulip",
    "awaiting-CI",
    "help-wanted",
    "please-adopt",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path)
    parser.add_argument("--author", nargs="+", default=["awaiting-author"], help="labels for the author's turn")
    parser.add_argument("--maintainer", nargs="+", default=["ready-to-merge", "maintainer-merge"], help="for sign-offs")
    parser.add_argument("--unjudged", nargs="+", default=[*UNJUDGED, "delegated"], help="for any other wait")
    args = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with KnowledgeBase(args.db) as base:
        trusted = activity.trusted(base.connection)
        for row in base.sql("SELECT key FROM discussions WHERE state = 'open' AND kind != 'issue' AND NOT draft"):
            seen = activity.load(base.connection, row["key"], trusted)
            marks = (name for name in ("author", "maintainer", "unjudged") if set(vars(args)[name]) & set(seen.labels))
            if (marked := next(marks, "reviewer")) != "unjudged":
                counts[marked, turns.whose(replace(seen, labels=[])).waits_on] += 1
    for (marked, found), count in sorted(counts.items()):
        print(f"labelled {marked:<11} found {found:<11} {count}")
    same = sum(count for (marked, found), count in counts.items() if marked == found)
    same_side = sum(count for (marked, found), count in counts.items() if (marked == "author") == (found == "author"))
    print(f"the same turn: {same} of {counts.total()}; the author's or not: {same_side}")


if __name__ == "__main__":
    main()

"""How well the outcome `open` predicts the `unresolved` flags that people set on Gerrit, with those flags hidden.

python -m benchmarks.unresolved CORPORA/gerrit
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from kb import KnowledgeBase
from tests.forge import notedb

THREADS = """SELECT t.ref, t.outcome, t.resolved, d.state, d.created_at
             FROM threads t JOIN discussions d ON d.key = t.discussion WHERE t.ref LIKE '%/comment/%'"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    flagged = {row["ref"]: row for row in _threads(folder, with_unresolved=True)}
    # Before Gerrit had the flag, every comment counts as resolved.
    since = min(row["created_at"] for row in flagged.values() if row["resolved"] == 0)
    counts: dict[str, Counter[tuple[bool, bool]]] = {}
    for row in _threads(folder, with_unresolved=False):
        if row["ref"] in flagged and row["created_at"] >= since:
            pair = (row["outcome"] == "open", flagged[row["ref"]]["resolved"] == 0)
            for name in (row["state"], "all"):
                counts.setdefault(name, Counter())[pair] += 1
    print(f"{'changes':10} threads unresolved   open precision recall")
    for name, count in sorted(counts.items()):
        both = count[True, True]
        shown, unresolved = both + count[True, False], both + count[False, True]
        shares = f"{both / max(shown, 1):9.2f} {both / max(unresolved, 1):6.2f}"
        print(f"{name:10} {count.total():7,} {unresolved:10,} {shown:6,} {shares}")


def ingest_changes(folder: Path, scratch: Path, with_unresolved: bool = True) -> Path:
    """A new knowledge base under `scratch`, of the flattened NoteDb files in `folder`."""
    saved = scratch / "changes.jsonl"
    with saved.open("w") as file:
        for path in sorted(folder.glob("*.jsonl")):
            for change in notedb.changes(path, with_unresolved=with_unresolved):
                print(json.dumps(change | {"site": "https://gerrit.example.org"}), file=file)
    with KnowledgeBase(scratch / "reviews.db") as base:
        base.ingest(saved, embed=False)
    return scratch / "reviews.db"


def _threads(folder: Path, with_unresolved: bool) -> list[dict]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        KnowledgeBase(ingest_changes(folder, Path(scratch), with_unresolved)) as base,
    ):
        return base.sql(THREADS)


if __name__ == "__main__":
    main()

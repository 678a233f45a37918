"""Why unmerged changes ended, against `endings_labelled.tsv`: python -m benchmarks.endings DB... [--misses]

Each DB holds bitcoin/bitcoin, neovim/nvim-lspconfig or bitcoin-core/secp256k1. `--gerrit FOLDER` reads the changes of
Gerrit's git-repo and replication plugin. Precision is over the answers other than `closed`.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.unresolved import ingest_changes
from kb.store.connection import open_reader

LABELS = Path(__file__).with_name("endings_labelled.tsv")
DECISION = "SELECT decision, coalesce(evidence_ref, '') FROM decisions WHERE discussion = ? AND thread IS NULL"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dbs", nargs="*", type=Path, metavar="DB")
    parser.add_argument("--gerrit", type=Path, metavar="FOLDER")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    scores: dict[str, dict[str, list[bool]]] = defaultdict(lambda: {"right": [], "precision": [], "reason": []})
    with tempfile.TemporaryDirectory() as scratch:
        dbs = [*args.dbs, *([ingest_changes(args.gerrit, Path(scratch))] if args.gerrit else [])]
        for (sample, key, labels, *reasons), decision, evidence in (case for db in dbs for case in _cases(db)):
            is_right = decision in labels.split()
            scores[sample]["right"].append(is_right)
            if decision != "closed":
                scores[sample]["precision"].append(is_right)
            if reasons:
                scores[sample]["reason"].append(evidence.rstrip("/").endswith(tuple(reasons[0].split())))
            if args.misses and not is_right:
                print(key, labels, decision, sep="\t")
    for sample, figures in scores.items():
        print(f"{sample:18}", *(f"{name} {sum(found)}/{len(found)}" for name, found in figures.items()), sep="  ")


def _cases(path: Path) -> Iterator[tuple[list[str], str, str]]:
    """Each labelled change that is stored, with its decision and the ref of its evidence."""
    with closing(open_reader(path)) as db:
        for line in LABELS.read_text("utf-8").splitlines()[1:]:
            case = line.split("\t")
            if row := db.execute(DECISION, [case[1]]).fetchone():
                yield case, row[0], row[1]


if __name__ == "__main__":
    main()

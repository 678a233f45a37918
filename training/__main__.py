"""Train the models of stances, outcomes and points, or measure them on communities that they have not seen."""

import argparse
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

import kb.derive
from kb.derive.verdicts import Verdict
from kb.store.connection import open_reader
from training.examples import LABELS, Example, Subject
from training.tasks import OUTCOMES, POINTS, STANCES, Task

_THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds COMMUNITY.db for each file of labels")
    parser.add_argument("--measure", action="store_true", help="leave each community out in turn, and write nothing")
    args = parser.parse_args()
    for path in sorted({args.folder / f"{labels.stem}.db" for labels in LABELS.glob("*/*.tsv")}):
        if not path.is_file():
            parser.error(f"{path} is missing: make it with `reviewkb ingest --no-embed`")
    _run(STANCES, args.folder, args.measure)
    _run(OUTCOMES, args.folder, args.measure)
    _run(POINTS, args.folder, args.measure)


def _run(task: Task[Subject], folder: Path, measure: bool) -> None:
    labelled: list[Example[Subject]] = []
    for path in sorted((LABELS / task.name).glob("*.tsv")):
        with closing(open_reader(folder / f"{path.stem}.db")) as db:
            labelled += task.read(db, path.stem)
    print(f"{task.name}: {len(labelled)} examples")
    if measure:
        _measure(task, labelled)
    else:
        target = Path(kb.derive.__file__).with_name(task.name) / "weights.tsv"
        target.write_text(task.train(labelled).table(), encoding="utf-8", newline="\n")


def _measure(task: Task[Subject], labelled: Sequence[Example[Subject]]) -> None:
    """Print how models do on each community that they have not seen, then each label at each least probability."""
    judged: list[tuple[str, Verdict]] = []
    for community in sorted({one.community for one in labelled}):
        model = task.train([one for one in labelled if one.community != community])
        own = [(one.label, task.judge(one.subject, model)) for one in labelled if one.community == community]
        print(f"  {community:18}{len(own):5}  accuracy {fmean(label == said.label for label, said in own):.2f}")
        judged += own
    print(f"  {'precision/recall':18}", *(f"{least:>9}" for least in _THRESHOLDS))
    for name, true in sorted(Counter(label for label, _ in judged).items()):
        rates = []
        for least in _THRESHOLDS:
            shown = [label == name for label, said in judged if said.label == name and said.probability >= least]
            rates.append(f"{fmean(shown or [0]):.2f}/{sum(shown) / true:.2f}")
        print(f"  {name:18}", *rates)


if __name__ == "__main__":
    main()

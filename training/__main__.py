"""Train the models of stances and outcomes, or measure them on labels that they have not seen."""

import argparse
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sklearn.metrics import f1_score, precision_recall_fscore_support

import kb.derive
from kb.store.connection import open_reader
from training.examples import LABELS, Example, Subject
from training.tasks import OUTCOMES, POINTS, STANCES, Task

_FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds COMMUNITY.db for each file of labels")
    parser.add_argument("--measure", action="store_true", help="cross-validate, and write nothing")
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
    folds = list(_held_out(task, labelled, lambda one: str(zlib.crc32(one.discussion.encode()) % _FOLDS)))
    strangers = list(_held_out(task, labelled, lambda one: one.community))
    print(f"  {'all':24}{_figures(folds)}   left out: {_figures(strangers)}")
    for community in sorted({one.community for one in labelled}):
        seen, unseen = ([pair for pair in run if pair[0].community == community] for run in (folds, strangers))
        print(f"  {community:18}{len(seen):5} {_figures(seen)}   left out: {_figures(unseen)}")
    print(f"  precision/recall, folds: {_rates(folds)}")
    print(f"  precision/recall, left out: {_rates(strangers)}")


def _held_out(
    task: Task[Subject], labelled: Sequence[Example[Subject]], group: Callable[[Example[Subject]], str]
) -> Iterator[tuple[Example[Subject], str]]:
    """Each example, with the label given to it by a model trained on the other groups."""
    for name in sorted(set(map(group, labelled))):
        model = task.train([one for one in labelled if group(one) != name])
        yield from ((one, task.judge(one.subject, model).label) for one in labelled if group(one) == name)


def _columns(run: Sequence[tuple[Example[Subject], str]]) -> tuple[list[str], list[str]]:
    return [one.label for one, _ in run], [label for _, label in run]


def _rates(run: Sequence[tuple[Example[Subject], str]]) -> str:
    truth, said = _columns(run)
    labels = sorted(set(truth))
    precision, recall, _, _ = precision_recall_fscore_support(truth, said, labels=labels, zero_division=0)
    return ", ".join(f"{label} {p:.2f}/{r:.2f}" for label, p, r in zip(labels, precision, recall, strict=True))


def _figures(run: Sequence[tuple[Example[Subject], str]]) -> str:
    truth, said = _columns(run)
    accuracy = sum(a == b for a, b in zip(truth, said, strict=True)) / len(run)
    return f"accuracy {accuracy:.3f}, macro-F1 {f1_score(truth, said, average='macro', labels=sorted(set(truth))):.3f}"


if __name__ == "__main__":
    main()

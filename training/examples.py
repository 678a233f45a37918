"""The labelled messages and threads, read from knowledge bases as `kb.derive` reads them."""

import csv
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from kb.derive import timeline
from kb.derive.verdicts import Exchange, StanceInput, Turn

LABELS = Path(__file__).with_name("labels")

Subject = TypeVar("Subject", StanceInput, Exchange, Turn)


@dataclass(frozen=True)
class Example(Generic[Subject]):
    subject: Subject
    label: str
    is_clear: bool
    ref: str
    discussion: str
    community: str


def messages(db: sqlite3.Connection, community: str) -> Iterator[Example[StanceInput]]:
    """The community's messages that have a labelled stance."""
    labels = _labels("stances", community)
    for found in _discussions(db, "messages", labels):
        for message in found.messages:
            if message.ref in labels:
                yield Example(message.stance_input, *labels[message.ref], message.ref, found.key, community)


def threads(db: sqlite3.Connection, community: str) -> Iterator[Example[Exchange]]:
    """The community's threads that have a labelled outcome."""
    return _threads(db, community, _labels("outcomes", community))


def first_remarks(db: sqlite3.Connection, community: str) -> Iterator[Example[Turn]]:
    """The first remarks of the community's threads that have a labelled kind of point."""
    for one in _threads(db, community, _labels("points", community)):
        for turn in one.subject.turns[:1]:
            yield Example(turn, one.label, one.is_clear, one.ref, one.discussion, community)


def _threads(
    db: sqlite3.Connection, community: str, labels: dict[str, tuple[str, bool]]
) -> Iterator[Example[Exchange]]:
    for found in _discussions(db, "threads", labels):
        for thread in timeline.threads(db, found):
            if thread.ref in labels:
                yield Example(thread.exchange, *labels[thread.ref], thread.ref, found.key, community)


def _labels(task: str, community: str) -> dict[str, tuple[str, bool]]:
    path = LABELS / task / f"{community}.tsv"
    if not path.exists():
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["ref"]: (row["label"], row["call"] == "clear") for row in rows}


def _discussions(db: sqlite3.Connection, table: str, refs: dict[str, tuple[str, bool]]) -> Iterator[timeline.Timeline]:
    query = f"SELECT discussion FROM {table} WHERE ref = ?"
    keys = {key for ref in refs for (key,) in db.execute(query, [ref])}
    return (found for batch in timeline.batches(db, sorted(keys)) for found in batch)

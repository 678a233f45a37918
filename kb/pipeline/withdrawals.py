"""Taking out the discussions that a forge has deleted, or no longer shows to the public."""

import sqlite3
from functools import cached_property

from ingest.items import Withdrawn
from kb.store import inputs, settings


class Holdings:
    """The discussions that one source has given, as they stand when first asked for."""

    def __init__(self, db: sqlite3.Connection, source: str) -> None:
        self._db = db
        self._source = source

    def numbers(self, of_issues: bool) -> list[int]:
        return [number for is_issue, number in self._clusters if is_issue == of_issues]

    def cluster(self, withdrawn: Withdrawn) -> int | None:
        return self._clusters.get((withdrawn.is_issue, withdrawn.number))

    @cached_property
    def _clusters(self) -> dict[tuple[bool, int], int]:
        rows = self._db.execute(
            """SELECT kind = 'issue', number, cluster FROM discussions WHERE number NOT NULL
               AND cluster IN (SELECT cluster FROM origins JOIN inputs ON id = input WHERE source = ?)""",
            [self._source],
        )
        return {(bool(is_issue), number): cluster for is_issue, number, cluster in rows}


def remove(db: sqlite3.Connection, source: str, cluster: int) -> None:
    """Delete the inputs of a cluster that only this source gave, and have their traces purged from the index."""
    members = [kept.id for kept in inputs.in_cluster(db, cluster)]
    db.executemany("DELETE FROM origins WHERE input = ? AND source = ?", [(number, source) for number in members])
    orphans = "SELECT id FROM inputs WHERE cluster = ? AND NOT EXISTS (SELECT 1 FROM origins WHERE input = id)"
    inputs.delete(db, [number for (number,) in db.execute(orphans, [cluster])])
    for mark in (settings.UNFINALIZED, settings.UNRESOLVED, settings.UNPURGED):
        settings.put(db, mark, 1)

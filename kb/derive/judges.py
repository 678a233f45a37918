"""Sharing the judging of stale discussions among processes, which may begin while more are being stored."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from kb.derive import corrections, judging
from kb.derive.rows import Rows
from kb.workers import Workers

_JUDGED_AT_ONCE = 50
_WORTH_SHARING = 100
_HANDED_AHEAD = 6
# A head start is to use an idle core, and not to slow the writer.
_NICENESS = 10
# Batches. Their rows wait in temporary files.
_LONGEST_HEAD_START = 400

_Batch = tuple[list[str], Callable[[], dict[str, Rows]]]


class Judges:
    """One for a connection at a time. Nothing is written: a run that is cut short leaves all its discussions stale."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._path = db.execute("PRAGMA database_list").fetchone()[2]
        self._workers = Workers(niceness=_NICENESS)
        self._handed: deque[_Batch] = deque()
        # Those whose rows are on their way, less those that have changed since.
        self._begun: set[str] = set()
        self._outdated: set[str] = set()
        self._changes = db.total_changes
        db.execute("CREATE TEMP TABLE changed (discussion TEXT PRIMARY KEY)")
        # It fires too for a discussion that is stale already.
        db.execute(
            """CREATE TEMP TRIGGER note_change BEFORE INSERT ON stale
               BEGIN INSERT OR IGNORE INTO changed VALUES (new.discussion); END"""
        )

    def close(self) -> None:
        self._workers.close()
        # A change of `temp_store` has dropped them already.
        self._db.execute("DROP TRIGGER IF EXISTS note_change")
        self._db.execute("DROP TABLE IF EXISTS changed")

    def begin(self) -> None:
        """Have other processes start on what was committed since the last call, as the writer leaves a core idle."""
        if self._db.total_changes == self._changes or len(self._handed) >= _LONGEST_HEAD_START:
            return
        self._changes = self._db.total_changes
        sql = "SELECT key FROM changed CROSS JOIN discussions ON key = discussion"
        keys = [key for (key,) in self._db.execute(sql)]
        if self._path and len(keys) >= _WORTH_SHARING:
            self._note_changes()
            keys = [key for key in keys if key not in self._begun and key not in self._outdated]
            self._begun.update(keys)
            self._handed += self._started(keys, shared=True)

    def batches(self, stale: list[str]) -> Iterator[tuple[list[str], Rows]]:
        """Each of the stale discussions once, in batches with their rows."""
        self._note_changes()
        begun, self._begun, self._outdated = self._begun, set(), set()
        rest = [key for key in stale if key not in begun]
        started = self._started(rest, shared=bool(self._path) and len(stale) >= _WORTH_SHARING)
        early = len(self._handed)
        while True:
            self._handed += islice(started, max(_HANDED_AHEAD - len(self._handed), 0))
            if not self._handed:
                return
            keys, wait = self._handed.popleft()
            judged = wait()
            if early:
                early -= 1
                keys = [key for key in keys if key in begun]
            yield keys, Rows.joined(judged[key] for key in keys if key in judged)

    def _note_changes(self) -> None:
        changed = self._begun.intersection(key for (key,) in self._db.execute("SELECT discussion FROM changed"))
        self._db.execute("DELETE FROM changed")
        self._begun -= changed
        self._outdated |= changed

    def _started(self, keys: list[str], shared: bool) -> Iterator[_Batch]:
        overrides = corrections.overrides(self._db)
        for at in range(0, len(keys), _JUDGED_AT_ONCE):
            some = keys[at : at + _JUDGED_AT_ONCE]
            if shared:
                yield some, self._workers.hand_in(judging.judge_file, self._path, some, overrides)
            else:
                yield some, partial(judging.judge, self._db, some, overrides)

"""Keeps the derived rows in step with the stored ones.

First each stale discussion is judged by itself. That notes in `pending` what else may have changed,
and the later steps work that off. Every transaction both does some work and strikes it from its list.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from itertools import islice

from kb.derive import proposals, publishing, queue, requests, resends, review
from kb.derive.git import matching
from kb.derive.git import naming as commit_names
from kb.derive.judges import Judges
from kb.derive.links import resolving
from kb.derive.topics import assignment, inference, naming, spellings
from kb.progress import DERIVING, PUBLISHING, Reporter
from kb.store.connection import transaction

_BATCHES_A_COMMIT = 16
_SUBJECTS_A_COMMIT = 4_000

_Work = Callable[[sqlite3.Connection, Sequence[str]], None]


def refresh(db: sqlite3.Connection, reporter: Reporter, judges: Judges | None) -> None:
    """Judge what is stale, then work off the steps that this makes due."""
    with nullcontext(judges) if judges else closing(Judges(db)) as working:
        _judge_stale(db, reporter, working)
    _work_off(db, "links", _each(resolving.resolve), reporter, "Linking")
    _work_off(db, "commit", _each(commit_names.name), reporter, None)
    _work_off(db, "match", _each(matching.matcher(db)), reporter, "Matching", "commits")
    if queue.size(db, "infer"):
        inference.infer(db, reporter)
    _work_off(db, "name", _each(naming.name), reporter, None)
    _work_off(db, "publish", publishing.publish, reporter, PUBLISHING)
    if due := queue.size(db, "group"):
        with transaction(db):
            proposals.group(db, queue.take(db, "group", due))
    _work_off(db, "tally", _each(assignment.tally), reporter, None)


def clear(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Delete these discussions' derived rows, and what other discussions' rows quote from them."""
    derived = db.execute(
        "SELECT discussion FROM findings WHERE discussion IN (SELECT value FROM json_each(?))",
        [json.dumps(list(keys))],
    )
    keys = [key for (key,) in derived]
    if not keys:
        return
    listed = json.dumps(keys)
    among = "discussion IN (SELECT value FROM json_each(?1))"
    resolving.alert(db, listed)
    commit_names.alert(db, listed)
    resends.alert(db, listed)
    proposals.retract(db, listed)
    db.execute(
        f"""DELETE FROM decisions WHERE thread IS NULL AND (discussion, evidence_ref) IN
                (SELECT other, message FROM claims WHERE {among} AND kind != 'mentions')""",
        [listed],
    )
    db.execute(
        f"""DELETE FROM landed_patches WHERE (discussion, evidence_ref) IN
                (SELECT other, message FROM claims WHERE {among} AND kind = 'lands')""",
        [listed],
    )
    for key in keys:
        resolving.retract(db, key)
    spellings.retract(db, listed)
    for table in (*review.TABLES, requests.TABLE, "applied_patches", "landed_patches"):
        db.execute(f"DELETE FROM {table} WHERE {among}", [listed])


def _judge_stale(db: sqlite3.Connection, reporter: Reporter, judges: Judges) -> None:
    stale = [key for (key,) in db.execute("SELECT discussion FROM stale ORDER BY discussion")]
    batches = judges.batches(stale)
    done = 0
    while done < len(stale):
        reporter.progress(DERIVING, done, len(stale), "discussions")
        with transaction(db):
            if not done:
                resends.alert(db, json.dumps(stale))
            for keys, rows in islice(batches, _BATCHES_A_COMMIT):
                clear(db, keys)
                rows.write(db)
                resolving.alert(db, json.dumps(keys))
                commit_names.alert(db, json.dumps(keys))
                db.executemany("DELETE FROM stale WHERE discussion = ?", [(key,) for key in keys])
                done += len(keys)
    if stale:
        reporter.progress(DERIVING, done, len(stale), "discussions")


def _each(work: Callable[[sqlite3.Connection, str], None]) -> _Work:
    def on_all(db: sqlite3.Connection, subjects: Sequence[str]) -> None:
        for subject in subjects:
            work(db, subject)

    return on_all


def _work_off(
    db: sqlite3.Connection,
    step: queue.Step,
    work: _Work,
    reporter: Reporter,
    task: str | None,
    unit: str = "discussions",
) -> None:
    done = 0
    while left := queue.size(db, step):
        with transaction(db):
            subjects = queue.take(db, step, _SUBJECTS_A_COMMIT)
            work(db, subjects)
        if task and done + left > _SUBJECTS_A_COMMIT:
            reporter.progress(task, done + len(subjects), done + left, unit)
        done += len(subjects)

"""A job is killed, or runs out of disk. The file is sound, and the same job then finishes the work."""

import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from kb import KnowledgeBase, KnowledgeBaseError, NotFound
from kb.pipeline import intake, rebuilding
from kb.search import embedding, index
from kb.store.connection import is_ours
from tests.conftest import EXAMPLES
from tests.made_up import records

resource = pytest.importorskip("resource", reason="needs fork and resource limits")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

KILLS_A_JOB = 10


def forget(base):
    try:
        base.forget(person="ivarnhagen")
    except NotFound:  # the killed run got that far
        base.sync(embed=False)


# Each job, and whether it starts from a file of the examples rather than from nothing.
JOBS = {
    "migration": (lambda base: base.ingest(EXAMPLES / "README.md", embed=False), False),
    "ingest": (lambda base: base.ingest(EXAMPLES, embed=False), False),
    "embed": (lambda base: base.embed(), True),
    "rebuild": (lambda base: base.rebuild(embed=False), True),
    "forget": (forget, True),
}


@pytest.fixture(params=JOBS)
def job(request, examples_db, tmp_path, monkeypatch, fake_models):
    """The job, and a function that gives a new file for it to work on. Batches are small, to have many."""
    monkeypatch.setattr(intake, "CHUNK_ITEMS", 4)
    monkeypatch.setattr(intake, "BATCH_CHUNKS", 1)
    monkeypatch.setattr(rebuilding, "BATCH_INPUTS", 6)
    monkeypatch.setattr(embedding, "BATCH", 16)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    run, filled = JOBS[request.param]
    paths = (tmp_path / f"{number}.db" for number in count())
    return run, lambda: KnowledgeBase(shutil.copy(examples_db, next(paths)) if filled else next(paths))


def on_steps(patch, callback):
    """Counting SQLite's steps rather than seconds makes a moment repeatable, and puts it amid the writing."""
    connect = sqlite3.connect

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(callback, 50)
        return db

    patch.setattr(sqlite3, "connect", watched)


def in_child(action):
    child = os.fork()
    if not child:
        code = 0
        try:
            action()
        except BaseException as error:
            code = 1 if isinstance(error, KnowledgeBaseError) and "full" in str(error) else 2
        os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def assert_sound_and_finished_by(run, base, expected):
    with closing(sqlite3.connect(base.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not is_ours(db) or index.problems(db) == []
    run(base)
    with base, expected:
        status = base.status(check=True)
        assert (status.problems, status.unfinished, status.embedded) == ([], False, expected.status().embedded)
    assert records(base.path) == records(expected.path)


def test_kill_at_random_moments(job, monkeypatch):
    run, fresh = job
    undisturbed, steps = fresh(), count()
    with monkeypatch.context() as patch:
        on_steps(patch, lambda: next(steps) < 0)
        run(undisturbed)
    # Not quite to the end, since a run's length varies a little with the random hashes of its indexes.
    for moment in random.Random(9).sample(range(int(next(steps) * 0.97)), KILLS_A_JOB):
        base, left = fresh(), count(moment, -1)

        def doomed(base=base, left=left):
            on_steps(monkeypatch, lambda: next(left) == 0 and os.kill(os.getpid(), signal.SIGKILL))
            run(base)

        assert in_child(doomed) == -signal.SIGKILL
        assert_sound_and_finished_by(run, base, undisturbed)


def test_a_full_disk(job):
    run, fresh = job
    undisturbed = fresh()
    run(undisturbed)
    codes = []
    for room in (40_000, 150_000, 700_000):
        base = fresh()

        def cramped(base=base, room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            run(base)

        codes.append(in_child(cramped))
        assert_sound_and_finished_by(run, base, undisturbed)
    assert codes[0] == 1 and 2 not in codes

import random

import pytest

from kb import KnowledgeBase, derive
from kb.derive import judges, pipeline, timeline
from kb.pipeline import intake
from kb.progress import Reporter
from kb.store.connection import transaction, writing
from kb.workers import Workers
from tests.derive.made_up import derived, feed, patch, pull, reply, series

MERGED = {"state": "merged", "closed_by": "ben"}
TWO = ["spill: count slots", "spill: reuse slots"]
INPUTS = [
    pull(1, ("ben", "LGTM"), title="[Map] Cache the register map", **MERGED),
    pull(2, title='Revert "[Map] Cache the register map"', body="It hangs on every build we have.", **MERGED),
    pull(3, ("cy", "See #4"), title="map: Cache it lazily", state="closed", closed_by="cy"),
    pull(4, ("cy", "Please add a test."), title="Cache the register map lazily", body="Relands #1."),
    pull(5, title="map: Free it", labels=["area/Maps"]),
    *series("a", TWO),
    *series("b", TWO, 2, day=3),
    reply("b", "Applied, thanks!", day=3),
    patch("c", 'Revert "spill: reuse slots"', day=9),
]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    with KnowledgeBase(tmp_path_factory.mktemp("whole") / "reviews.db") as whole:
        feed(whole, *INPUTS)
        return derived(whole)


def make_stale(db):
    with transaction(db):
        derive.clear(db, [key for (key,) in db.execute("SELECT key FROM discussions")])
        db.execute("INSERT INTO stale SELECT key FROM discussions")


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_arrival_gives_the_same_rows(base, expected, seed):
    for each in random.Random(seed).sample(INPUTS, len(INPUTS)):
        feed(base, each)
    assert derived(base) == expected
    assert base.sql("PRAGMA foreign_key_check") == []


def test_rebuilding_gives_the_same_rows(base, expected):
    feed(base, *INPUTS)
    base.rebuild(embed=False)
    assert derived(base) == expected


def test_sharing_the_work_with_another_process_gives_the_same_rows(base, expected, monkeypatch):
    monkeypatch.setattr(judges, "_JUDGED_AT_ONCE", 1)
    monkeypatch.setattr(judges, "_WORTH_SHARING", 1)
    feed(base, *INPUTS)
    assert derived(base) == expected


def test_a_discussion_that_changes_after_a_head_start_is_judged_again(base, expected, monkeypatch):
    class Prompt(Workers):
        def hand_in(self, function, *arguments):
            early.extend(arguments[1])
            result = function(*arguments)
            return lambda: result

    early = []
    monkeypatch.setattr(judges, "Workers", Prompt)
    monkeypatch.setattr(judges, "_WORTH_SHARING", 1)
    monkeypatch.setattr(intake, "CHUNK_ITEMS", 1)
    monkeypatch.setattr(intake, "BATCH_CHUNKS", 1)
    feed(base, pull(1, title="[Map] Cache the register map"), *INPUTS[1:], INPUTS[0])
    assert early.count("example/tern#1") == 2 and early.count("example/tern#2") == 1
    assert derived(base) == expected


def test_forgetting_a_source_leaves_what_the_rest_gives(base, expected):
    feed(base, *INPUTS)
    extra = [pull(n, title="[MAP] Revert #2", body="Supersedes #3.", **MERGED) for n in (6, 7, 8)]
    folder = feed(base, *extra, *series("d", TWO, 3, day=5))
    assert derived(base) != expected
    base.forget(source=folder)
    assert derived(base) == expected


def test_a_run_that_dies_before_any_commit_is_finished_by_the_next(base, expected, monkeypatch):
    monkeypatch.setattr(judges, "_JUDGED_AT_ONCE", 2)
    monkeypatch.setattr(pipeline, "_BATCHES_A_COMMIT", 1)
    monkeypatch.setattr(pipeline, "_SUBJECTS_A_COMMIT", 2)
    feed(base, *INPUTS)
    deaths = 0
    with writing(base.path) as db:
        make_stale(db)
        while db.execute("SELECT 1 FROM stale UNION ALL SELECT 1 FROM pending").fetchone():
            deaths += run_for_one_commit(db)
            assert deaths < 500, "a commit did no work"
    assert deaths > 10
    assert derived(base) == expected


def run_for_one_commit(db):
    commits = []

    class Mortal:
        def __getattr__(self, name):
            return getattr(db, name)

        def execute(self, sql, *values):
            if sql == "COMMIT":
                if commits:
                    raise KeyboardInterrupt
                commits.append(sql)
            return db.execute(sql, *values)

    try:
        derive.refresh(Mortal(), Reporter())
    except KeyboardInterrupt:
        return 1
    return 0


def test_a_new_discussion_is_the_only_one_judged(base, monkeypatch):
    feed(base, *INPUTS)
    loaded = []
    batches = timeline.batches
    monkeypatch.setattr(timeline, "batches", lambda db, keys: loaded.extend(keys) or batches(db, keys))
    feed(base, pull(9, title="Revert #1", **MERGED))
    assert loaded == ["example/tern#9"]

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from kb import KnowledgeBase, KnowledgeBaseError, NotFound
from kb.progress import Reporter
from kb.store import locking
from kb.store.connection import file_uri, open_writer, transaction
from tests.made_up import column, feed, mail, pull, records

OPERATIONS = {
    "search": lambda base: base.search("ring"),
    "ingest": lambda base: feed(base, mail("a")),
    "rebuild": lambda base: base.rebuild(embed=False),
    "embed": lambda base: base.embed(),
}
each_operation = pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def assert_refused_untouched(base, operation, cause):
    before = base.path.read_bytes()
    with pytest.raises(KnowledgeBaseError, match=cause):
        operation(base)
    assert base.path.read_bytes() == before


@each_operation
def test_someone_elses_database_is_refused_untouched(base, operation):
    run_sql(base.path, "CREATE TABLE messages (body)")
    assert_refused_untouched(base, operation, "not a reviewkb database")


@each_operation
def test_a_file_that_is_no_database_is_refused_untouched(base, operation):
    base.path.write_text("Dear diary, " * 100)
    assert_refused_untouched(base, operation, "not SQLite")


@each_operation
def test_a_file_from_a_newer_release_is_refused_untouched(examples, operation):
    run_sql(examples.path, "PRAGMA user_version = 999")
    assert_refused_untouched(examples, operation, "newer reviewkb")


def test_reading_makes_no_file(base):
    with pytest.raises(KnowledgeBaseError, match="does not exist"):
        base.search("ring")
    assert base.ingest(base.path.parent / "mistyped").failed == 1
    assert list(base.path.parent.iterdir()) == []


@each_operation
def test_an_sqlite_that_is_too_old_is_named(examples, operation, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert_refused_untouched(examples, operation, "needs 3.35 or later")


def test_a_unc_path_has_no_authority():
    assert file_uri(PureWindowsPath(r"\\files\team\my reviews.db")) == "file:////files/team/my%20reviews.db"
    assert file_uri(PureWindowsPath(r"C:\reviews.db")) == "file:///C:/reviews.db"


def test_a_snapshot_keeps_the_files_permissions(examples, tmp_path):
    examples.path.chmod(0o600)
    examples.snapshot(tmp_path / "copy.db")
    assert (tmp_path / "copy.db").stat().st_mode == examples.path.stat().st_mode


def test_a_run_leaves_one_self_contained_file(base):
    feed(base, mail("a"))
    base.search("ring")
    feed(base, mail("b"))
    assert sorted(path.name for path in base.path.parent.glob("reviews.db*")) == ["reviews.db"]


def test_readers_see_the_last_commit_while_a_writer_is_at_work(examples):
    with closing(open_writer(examples.path)) as db, transaction(db):
        db.execute("UPDATE discussions SET title = 'half done'")
        assert "half done" not in column(examples, "SELECT title FROM discussions")
        assert examples.search("unroll")


def test_two_writers_at_once_take_turns(tmp_path):
    path = tmp_path / "reviews.db"
    jobs = [
        threading.Thread(
            target=feed, args=(KnowledgeBase(path), "".join(mail(f"{w}{n}", f"{w} {n}") for n in range(50)))
        )
        for w in "ab"
    ]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    with KnowledgeBase(path) as base:
        status = base.status(check=True)
    assert (status.counts["messages"], status.problems) == (100, [])


def test_a_writer_that_cannot_get_its_turn_is_told_so(examples, monkeypatch):
    monkeypatch.setattr(locking, "WAIT_SECONDS", 0)
    with locking.only_writer(examples.path, Reporter()), pytest.raises(KnowledgeBaseError, match="another reviewkb"):
        examples.sync()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs another user, to whom the folder is closed")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_file_on_a_read_only_medium_can_be_searched(examples_db, journal):
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(examples_db, folder))
        run_sql(path, f"PRAGMA journal_mode = {journal}")
        assert KnowledgeBase(examples_db).search("unroll")  # loads the modules while they can be read
        path.chmod(0o444)
        path.parent.chmod(0o555)
        child = os.fork()
        if not child:
            try:
                if os.geteuid() == 0:
                    os.setuid(65534)
                os._exit(0 if KnowledgeBase(path).search("unroll") else 1)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0


def test_a_snapshot_is_whole_and_overwrites_nothing(examples, tmp_path):
    examples.snapshot(tmp_path / "copy.db")
    assert records(tmp_path / "copy.db") == records(examples.path)
    with KnowledgeBase(tmp_path / "copy.db") as copy:
        assert copy.status(check=True).problems == []
    with pytest.raises(KnowledgeBaseError, match="exists already"):
        examples.snapshot(examples.path)


@pytest.mark.parametrize(
    "name", ["7", "#7", "wren#7", "Example/Wren#7", "https://github.com/example/wren/pull/7/files"]
)
def test_a_discussion_answers_to_its_short_names(base, name):
    feed(base, pull(), pull(number=17))
    assert base.show(name).key == "example/wren#7"


def test_an_ambiguous_number_lists_its_meanings(base):
    feed(base, pull(), pull(html_url="https://github.com/example/tern/pull/7"))
    with pytest.raises(NotFound, match="example/tern#7, example/wren#7"):
        base.show("7")

import gzip
import io
import os
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from ingest import limits
from ingest.items import BadInput, Progress
from tests.sources.samples import Read, mail, mbox, read_bytes

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(mail(Path(name).name))


def test_a_folder_is_read_in_order_of_name(tmp_path):
    write(tmp_path, "z", "m/y", "a", "m/b/c")
    assert Read(tmp_path).names == ["a", "c", "y", "z"]


def test_a_maildir_without_its_unfinished_mail(tmp_path):
    write(tmp_path, "cur/a", "new/b", "tmp/half", ".Sent/cur/c", ".Sent/new/d", "notes/tmp/e")
    assert Read(tmp_path).names == ["c", "d", "a", "b", "e"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(mbox(mail("a"), mail("b"))))))
    read = Read("-")
    assert read.names == ["a", "b"]
    assert read.of(Progress)[-1].total is None


@pytest.mark.parametrize(("name", "cause"), [("absent", "no such file or directory"), (".", "holds no files")])
def test_a_source_with_nothing_to_read(tmp_path, name, cause):
    with pytest.raises(BadInput, match=cause):
        Read(tmp_path / name)


def test_progress_rises_to_the_total_of_all_files(tmp_path):
    (tmp_path / "a").write_bytes(mbox(*[mail("a", "text\n" * 999)] * 300))
    (tmp_path / "b").write_bytes(b"\0" * 999_999)
    total = sum(path.stat().st_size for path in tmp_path.iterdir())
    steps = Read(tmp_path).of(Progress)
    assert len(steps) > 3
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert {(step.total, step.unit) for step in steps} == {(total, "bytes")}
    assert steps[-1].done == total


def test_git_and_sqlite_files_are_passed_over(tmp_path):
    write(tmp_path, "a", ".git/b")
    with closing(sqlite3.connect(tmp_path / "data")) as db:
        db.execute("create table t (x)")
    read = Read(tmp_path)
    assert (read.names, read.failures) == (["a"], [])
    assert Read(tmp_path / "data").causes == ["a SQLite database, not review data"]


def test_a_database_in_use_is_never_opened(tmp_path, monkeypatch):
    write(tmp_path, "a")
    opened, real = [], Path.open
    monkeypatch.setattr(Path, "open", lambda path, mode: opened.append(path.name) or real(path, mode))
    with closing(sqlite3.connect(tmp_path / "reviews.db")) as db:
        db.executescript("pragma journal_mode = wal; create table t (x)")
        assert Read(tmp_path).failures == []
    assert opened == ["a"]


def test_an_unreadable_file_costs_only_itself(tmp_path, monkeypatch):
    write(tmp_path, "a", "b", "c")
    real = Path.open

    def guarded(path, mode):
        if path.name == "b":
            raise PermissionError(13, "Permission denied")
        return real(path, mode)

    monkeypatch.setattr(Path, "open", guarded)
    read = Read(tmp_path)
    assert (read.names, read.causes) == (["a", "c"], ["permission denied"])


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ITEM_BYTES", limits.MEGABYTE)
    assert read_bytes(tmp_path, mail("a", "x" * limits.MEGABYTE)).causes == ["larger than the limit of 1 MB"]


@posix
def test_loops_of_links_and_pipes_do_not_hold_up_a_folder(tmp_path):
    write(tmp_path, "in/sub/a", "elsewhere/b")
    folder = tmp_path / "in"
    for name, target in {"sub/up": "..", "self": "self", "broken": "absent", "z": "../elsewhere"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")
    read = Read(folder)
    assert (read.names, read.failures) == (["a", "b"], [])
    assert [Path(each.location).name for each in read.ignored] == ["broken", "pipe", "self"]


@posix
def test_a_pipe_that_is_named_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(mail("a"),), daemon=True).start()
    assert Read(tmp_path / "pipe").names == ["a"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9")).write_bytes(mail("a"))
    assert Read(tmp_path).items[0].location.endswith("caf\ufffd")

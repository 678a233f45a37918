import sqlite3
from contextlib import closing

import pytest
import zstandard

from kb import KnowledgeBase, NotFound, UsageError
from tests.made_up import BEN, column, comment, feed, mail, patch, pull, records

SECRET = "xyzzyplugh"


def traces(base):
    """Whether the word is anywhere in the file, in the clear or in a kept input."""
    base.close()
    with closing(sqlite3.connect(base.path)) as db:
        kept = [zstandard.decompress(data) for (data,) in db.execute("SELECT zstd FROM input_data")]
    files = [path.read_bytes() for path in base.path.parent.glob("reviews.db*")]
    return any(SECRET.encode() in data for data in kept + files)


@pytest.fixture
def folder(base, tmp_path, fake_models):
    folder = tmp_path / "saved"
    folder.mkdir()
    comments = [comment(1, "bokoro", f"My password is {SECRET}, so do not tell."), comment(2, "cmarsh", "LGTM")]
    (folder / "7.json").write_text(pull(comments))
    (folder / "8.json").write_text(pull(number=8))
    base.ingest(folder)
    assert traces(base)
    return folder


def assert_gone_for_good(base):
    for _ in range(2):
        assert not traces(base)
        assert not base.search(SECRET, mode="keyword")
        assert base.status(check=True).problems == []
        base.sync()
        base.rebuild()


def test_forgetting_a_discussion(base, folder):
    gone = base.forget(discussion="7")
    assert (gone.discussions, gone.messages) == (1, 3)
    (folder / "7.json").write_text(pull([comment(1, "bokoro", SECRET)], updated=900))
    assert_gone_for_good(base)
    assert column(base, "SELECT number FROM discussions") == [8]


def test_forgetting_a_person_leaves_the_others_words(base, folder):
    assert base.forget(person="bokoro").messages == 1
    newer = [comment(1, "bokoro", SECRET), comment(2, "cmarsh", "LGTM"), comment(3, "cmarsh", "Still fine.")]
    (folder / "7.json").write_text(pull(newer, updated=900))
    assert_gone_for_good(base)
    assert [message.text for message in base.show("7").messages[1:]] == ["LGTM", "Still fine."]
    assert b"bokoro" not in base.path.read_bytes()


def test_forgetting_a_source_leaves_what_a_fresh_file_would_hold(base, folder, tmp_path):
    base.ingest(folder / "8.json")
    base.forget(source=folder)
    assert_gone_for_good(base)
    KnowledgeBase(tmp_path / "fresh.db").ingest(folder / "8.json", embed=False)
    assert records(base.path) == records(tmp_path / "fresh.db")


def test_forgetting_one_file_of_a_folder(base, folder):
    base.forget(source=folder / "7.json")
    assert_gone_for_good(base)
    assert column(base, "SELECT number FROM discussions") == [8]


def test_a_forgotten_mail_thread_takes_no_new_replies_but_its_next_version_stays(base, tmp_path, fake_models):
    mbox = tmp_path / "list.mbox"
    known = (
        patch("v1") + mail("r", "Re: ring", SECRET, BEN, 5, ["v1"]) + patch("v2", "PATCH v2", minute=900, refs=["v1"])
    )
    known += mail("s", "Re: ring", "Better.", BEN, 950, ["v1", "v2"])
    mbox.write_text(known)
    base.ingest(mbox)
    base.forget(discussion="v1@x")
    mbox.write_text(known + mail("late", "Re: ring", SECRET, minute=999, refs=["v1", "r"]))
    assert_gone_for_good(base)
    assert column(base, "SELECT ref FROM messages ORDER BY position") == ["v2@x", "s@x"]


def test_what_is_not_there_cannot_be_forgotten(examples):
    before = records(examples.path)
    for what in ("source", "discussion", "person"):
        with pytest.raises(NotFound):
            examples.forget(**{what: "nothing-of-the-kind"})
    with pytest.raises(UsageError):
        examples.forget()
    assert records(examples.path) == before


def test_a_reply_whose_parent_is_missing_does_not_bring_a_forgotten_thread_back(base):
    feed(base, mail("a"), mail("other", "Caches"))
    base.forget(discussion="a@x")
    feed(base, mail("late", "Re: Ring sizes", minute=9, refs=["a", "lost"]))
    assert column(base, "SELECT key FROM discussions") == ["other@x"]

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard
from click.testing import CliRunner

from kb import KnowledgeBase, NotFound, UsageError
from kb.cli import upkeep
from kb.errors import KnowledgeBaseError
from kb.pipeline import assembler, forgetting
from kb.store import connection
from tests.made_up import BEN, CY, column, comment, feed, mail, patch, pull, records

SECRET = "xyzzyplugh"


def traces(base):
    """Whether the word is anywhere in the file, in the clear or in a kept input."""
    base.close()
    with closing(sqlite3.connect(base.path)) as db:
        rows = db.execute("SELECT zstd FROM packs UNION ALL SELECT zstd FROM parsed_inputs")
        kept = [zstandard.decompress(data) for (data,) in rows]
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


def test_others_at_a_shared_address_stay_and_may_still_come(base):
    senders = [f"{name} <team@example.org>" for name in ("Ada Quill", "Ben Okoro", "Ada Marsh", "Di Varga")]
    feed(base, *(mail(f"m{n}", f"Matter {n}", sender=sender) for n, sender in enumerate(senders[:3])))
    assert base.forget(person="Ada Quill").messages == 1
    feed(base, mail("again", "More", sender=senders[0]), mail("new", "Else", sender=senders[3]))
    assert column(base, "SELECT author FROM messages ORDER BY 1") == ["Ada Marsh", "Ben Okoro", "Di Varga"]


def test_a_login_is_forgotten_on_its_own_host_only(base):
    def change(number):
        said = [{"author": {"login": "bokoro"}, "body": "Please add a test."}]
        return json.dumps({"reviewkb": 1, "key": f"git.example.org/c/{number}", "messages": said})

    feed(base, pull([comment(1, "bokoro", SECRET)]), change(1))
    base.forget(person="bokoro")
    feed(base, change(2), pull([comment(3, "bokoro", SECRET, number=8)], number=8))
    assert not traces(base)
    assert column(base, "SELECT count(*) FROM messages WHERE author = 'bokoro'") == [2]


def test_quotes_of_a_forgotten_person_go_too_and_no_others(base):
    own = f"The cause is {SECRET} at the far end of the ring, I think."
    wrapped = f"> The cause is {SECRET} at\n> the far end of the ring, I think."
    reply = f"> > Why does it stall?\n{wrapped}\n\nAgreed."
    feed(
        base,
        mail("a", body="Why does it stall?"),
        mail("b", "Re: Ring sizes", f"> Why does it stall?\n\n{own}", BEN, 1, ["a"]),
        mail("c", "Re: Ring sizes", reply, CY, 2, ["a", "b"]),
    )
    assert base.forget(person="Ben Okoro").messages == 1
    assert column(base, "SELECT body FROM messages WHERE ref = 'c@x'") == ["> > Why does it stall?\n\nAgreed."]
    unmarked = f"So it is.\n\n-----Original Message-----\nFrom: Ben\nSent: Monday\nSubject: Ring sizes\n\n{own}"
    feed(base, mail("d", "Re: Ring sizes", reply, CY, 3, ["a", "b"]), mail("e", "Re: x", unmarked, CY, 4, ["a", "b"]))
    assert not traces(base)
    assert column(base, "SELECT text FROM messages ORDER BY created_at")[1:] == ["Agreed.", "Agreed.", "So it is."]


@pytest.mark.parametrize(
    "quote",
    [
        f"On Mon, Mar 4, 2024 at 10:00 AM {BEN} wrote:\n> Di Park wrote:\n> > Why so?\n> It is {SECRET}.",
        f"On Mon, Mar 4, 2024 at 10:00 AM {BEN}\nwrote:\n\nIt is {SECRET}.\n\nOn Sunday, Di Park wrote:\nWhy so?",
        f"From: {BEN}\nSent: Monday\n\nIt is {SECRET}.\n\nFrom: Di Park\nSent: Sunday\n\nWhy so?",
    ],
)
def test_a_quote_that_names_them_goes_though_its_mail_is_not_stored(base, quote):
    feed(base, mail("a", "Tides", sender=BEN), mail("b", "Re: Off the list", f"I see it now.\n\n{quote}", CY, 1))
    base.forget(person="Ben Okoro")
    feed(base, mail("c", "Re: Elsewhere", f"I see it now.\n\n{quote}", CY, 2))
    assert column(base, "SELECT text FROM messages WHERE body LIKE '%Why so?%'") == ["I see it now."] * 2
    assert not traces(base)


def test_a_quote_in_the_log_of_a_patch_goes_too(base):
    own = f"The cause is {SECRET} at the far end of the ring."
    answer = patch("b", sender=CY, minute=1, refs=["a"]).replace("It was", f"> {own}\n\nIt was")
    feed(base, mail("a", body=own, sender=BEN), answer)
    base.forget(person="Ben Okoro")
    feed(base, answer.replace("<b@x>", "<c@x>").replace("[PATCH]", "[PATCH v2]"))
    assert not traces(base)
    assert [text.strip() for text in column(base, "SELECT text FROM commits")] == ["It was too small."] * 2


def test_a_title_goes_with_its_writer(base):
    answered = pull([comment(1, "cmarsh", "LGTM", number=8)], number=8, title=SECRET)
    feed(base, pull(title=SECRET), answered)
    base.forget(person="aquill")
    feed(base, answered)
    assert not traces(base)
    assert base.sql("SELECT number, title FROM discussions") == [{"number": 8, "title": None}]


def test_a_subject_leaves_the_replies_that_repeat_it(base):
    subject = f"Re: On {SECRET}"
    unmarked = f"So it is.\n\n-----Original Message-----\nFrom: Ben\nSent: Monday\nSubject: On {SECRET}\n\nIt stalls."
    feed(
        base,
        mail("a", f"On {SECRET}", "It stalls.", BEN),
        mail("b", subject, unmarked, CY, 1, ["a"]),
        mail("c", subject, "No references.", minute=2),
        mail("d", "Tides (was: rings)", "A new matter.", CY, 3, ["a"]),
    )
    base.forget(person="Ben Okoro")
    feed(base, mail("e", subject, "Later.", CY, 4, ["a", "b"]), mail("f", subject, "Last.", CY, 5, ["e"]))
    base.rebuild()
    assert not traces(base)
    assert column(base, "SELECT count(*) FROM messages") == [5]
    assert column(base, "SELECT count(DISTINCT discussion) FROM messages WHERE ref != 'd@x'") == [1]
    assert column(base, "SELECT subject FROM messages WHERE subject NOT NULL") == ["Tides (was: rings)"]


def test_a_comment_that_its_forge_deleted_leaves_the_file(base):
    feed(base, pull([comment(1, "bokoro", SECRET), comment(2, "cmarsh", "LGTM")]))
    report = feed(base, pull([comment(2, "cmarsh", "LGTM")], updated=900))
    assert (report.added, report.updated, report.removed) == (0, 0, 1)
    assert not traces(base)
    feed(base, pull([comment(1, "bokoro", SECRET)], updated=5))
    assert not traces(base)


def test_a_dry_run_tells_what_would_go_and_changes_nothing(base, folder):
    before = records(base.path)
    planned = base.forget(person="bokoro", dry_run=True)
    assert (planned.names, planned.affected) == (["bokoro", "bokoro on github.com"], ["example/wren#7"])
    base.sync()
    assert records(base.path) == before
    assert base.forget(person="bokoro") == planned


@pytest.mark.parametrize(("answer", "stays"), [("n", True), ("y", False)])
def test_on_a_terminal_it_asks_first(base, folder, monkeypatch, answer, stays):
    monkeypatch.setattr(upkeep, "_is_at_terminal", lambda: True)
    result = CliRunner().invoke(upkeep.forget, ["--person", "bokoro", "--db", str(base.path)], input=answer)
    assert "Would forget 1 messages" in result.output
    assert (traces(base), bool(result.exit_code)) == (stays, stays)


def test_the_same_command_finishes_a_run_that_was_cut_short(base, folder, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(forgetting, "finalize", lambda *_: 1 / 0)
        base.forget(person="bokoro")
    base.forget(person="bokoro")
    assert not traces(base)


def test_it_does_not_report_success_while_a_reader_keeps_the_text(base, folder, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0)
    base.close()
    with closing(sqlite3.connect(base.path, isolation_level=None)) as reader:
        reader.execute("PRAGMA journal_mode = WAL")
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM messages").fetchall()
        with pytest.raises(KnowledgeBaseError, match="another program reads"):
            base.forget(person="bokoro")
        reader.execute("ROLLBACK")
        base.forget(person="bokoro")
        assert not traces(base)


def test_the_stored_records_of_a_large_thread_are_reached_too(base, monkeypatch):
    monkeypatch.setattr(assembler, "LARGE_CLUSTER", 2)
    quoting = f"> It is {SECRET}.\n\nSo it is."
    feed(
        base,
        mail("a"),
        mail("b", "Re: x", f"It is {SECRET}.", BEN, 1, ["a"]),
        mail("c", "Re: x", quoting, CY, 2, ["a", "b"]),
    )
    base.forget(person="Ben Okoro")
    feed(base, mail("d", "Re: x", "Good.", minute=3, refs=["a"]))
    assert not traces(base)
    assert column(base, "SELECT text FROM messages ORDER BY position") == ["Some words.", "So it is.", "Good."]
    assert column(base, "SELECT count(*) FROM parsed_inputs") == [3]


def test_a_quote_in_another_discussion_goes_too(base):
    words = f"The cause is {SECRET}, at the far end of the ring."
    feed(base, pull([comment(1, "bokoro", words)]), pull([comment(2, "cmarsh", f"> {words}\n\nFixed.", number=8)], 8))
    assert base.forget(person="bokoro").affected == ["example/wren#7", "example/wren#8"]
    assert not traces(base)
    assert base.show("8").messages[1].text == "Fixed."

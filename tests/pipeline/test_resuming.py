import pytest

from ingest import formats
from ingest.sources import resuming
from tests.made_up import column, mail


@pytest.fixture
def mbox(base, tmp_path, monkeypatch):
    monkeypatch.setattr(resuming, "SMALLEST", 1)
    (tmp_path / "lists").mkdir()
    path = tmp_path / "lists" / "list.mbox"
    path.write_text(mail("a") + mail("b"))
    return path


def synced(base, **options):
    report = base.sync(embed=False, **options)
    return report.added, report.already_there, report.failed


def test_sync_reads_only_the_mail_that_was_appended(base, mbox):
    base.ingest(mbox.parent, embed=False)
    assert synced(base) == (0, 0, 0)
    mbox.write_text(mail("a") + mail("b") + mail("c"))
    assert synced(base) == (1, 0, 0)
    assert column(base, "SELECT max(location) FROM origins") == [f"{mbox}, mail 3"]
    assert synced(base, full=True) == (0, 3, 0)
    assert base.ingest(mbox.parent, embed=False).already_there == 3


@pytest.mark.parametrize("now", [mail("a") + mail("x") + mail("c"), mail("x") + mail("c")], ids=["grown", "same size"])
def test_a_file_that_changed_otherwise_is_read_whole(base, mbox, now):
    base.ingest(mbox, embed=False)
    mbox.write_text(now)
    assert synced(base)[0] == 2


def test_a_mail_that_was_half_written_is_read_again(base, mbox):
    base.ingest(mbox, embed=False)
    mbox.write_text(mail("a") + mail("b") + "And the rest of it.\n\n" + mail("c"))
    synced(base)
    assert column(base, "SELECT text FROM messages WHERE ref = 'b@x'") == ["Some words.\n\nAnd the rest of it."]


def test_a_mail_that_failed_is_tried_again(base, mbox, monkeypatch):
    parse = formats.parse_in_steps
    with monkeypatch.context() as patched:
        patched.setattr(formats, "parse_in_steps", lambda *item: 1 / 0 if b"<b@x>" in item[1] else parse(*item))
        assert base.ingest(mbox, embed=False).failed == 1
    assert synced(base) == (1, 1, 0)

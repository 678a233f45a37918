"""Real archives lose no mail and double none. What they hold is counted with the standard library."""

import gzip
import re
from collections import Counter
from email.parser import BytesHeaderParser
from email.utils import parsedate_tz

import pytest

from kb import KnowledgeBase
from tests.sources.samples import Read


@pytest.mark.parametrize(
    ("name", "formats"),
    [
        ("io-uring", {"mail": 10_000}),
        ("twisted", {"mail": 2998, "pipermail-page": 219}),
        # One of them has a separator without a date.
        ("apache", {"mail": 2039}),
    ],
)
def test_every_entry_is_found(corpora, name, formats):
    read = Read(corpora / name)
    assert (Counter(item.format for item in read.items), read.failures) == (formats, [])


def distinct_mails(folder):
    """The Message-ID and date of each entry that has both."""
    mails = set()
    for path in filter(lambda path: path.is_file(), folder.iterdir()):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for entry in re.split(rb"(?m)^From .* \d\d:\d\d:\d\d \d{4}\r?\n", data):
            headers = BytesHeaderParser().parsebytes(entry.partition(b"\n\n")[0])
            if headers["Message-ID"]:
                mails.add((re.search(r"[^<>\s]+", headers["Message-ID"])[0], parsedate_tz(headers["Date"])))
    return mails


# Apache has two mails without a Message-ID, and a relayed comment whose edit is a second mail.
@pytest.mark.parametrize(("name", "unnamed", "repeated"), [("io-uring", 0, 0), ("twisted", 0, 0), ("apache", 2, 1)])
def test_no_distinct_mail_is_lost_and_none_doubled(corpora, base, name, unnamed, repeated):
    assert base.ingest(corpora / name, embed=False).failures == []
    mails = distinct_mails(corpora / name)
    refs = {row["ref"] for row in base.sql("select ref from messages where kind != 'recovered'")}
    aliases = {row["alias"] for row in base.sql("select alias from aliases")}
    assert {identifier for identifier, _ in mails} <= refs | aliases
    assert len(refs) == len(mails) + unnamed - repeated


@pytest.mark.parametrize(("pages", "text"), [("2016-March", "2016-March.txt"), ("2020-May", "2020-May.txt.gz")])
def test_the_pages_and_the_text_of_a_month_are_the_same_messages(corpora, tmp_path, pages, text):
    def messages(*names):
        with KnowledgeBase(tmp_path / f"{'+'.join(names)}.db") as base:
            assert base.ingest([corpora / "twisted" / name for name in names], embed=False).failures == []
            return base.sql("select ref, created_at from messages order by ref")

    assert messages(pages) == messages(text) == messages(pages, text) != []


def test_nothing_among_other_tools_test_files_stops_a_run(corpora, base):
    report = base.ingest(corpora / "formats", embed=False)
    assert report.added > 500
    assert all(failure.cause and "\n" not in failure.cause for failure in report.failures)
    assert base.status(check=True).problems == []


def test_each_of_their_mail_files_is_read(corpora):
    paths = [path for path in (corpora / "formats").rglob("*") if path.suffix in (".mbox", ".eml")]
    assert len(paths) > 100
    assert [path for path in paths if not Read(path).items] == []

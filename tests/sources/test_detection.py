import bz2
import gzip
import lzma
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import PARSERS
from ingest.items import Failure, Ignored, Item
from ingest.sources import content
from tests.sources.samples import Read, mail, mbox, read_bytes, tarred, zipped

EXAMPLES = Path(__file__).parents[2] / "examples"
ARTICLE = b"<!DOCTYPE HTML><HTML><H1>Title</H1>\n<!--beginarticle-->\n<PRE>Hi</PRE>\n<!--endarticle-->\n"
LINE = b'{"reviewkb": 1, "key": "k"}'


@pytest.mark.parametrize(
    ("data", "format"),
    [
        (mail("a"), "mail"),
        (b"Received: by example.org;\n\tMon, 4 Mar 2024\nX-Odd: 1\nSubject: s\n\nText\n", "mail"),
        (b"From: ada@example.org\n\nText\n", "mail"),
        (b"from: Ada <ada@example.org>\nsubject: s\n\nText\n", "mail"),
        (ARTICLE, "pipermail-page"),
        (LINE, "jsonl"),
        (b"[\n " + LINE + b"]", "jsonl"),
        (LINE.decode().encode("utf-16"), "jsonl"),
        (b"# People\nAda Quill <ada@example.org> <aq@old.example.org>\n", "mailmap"),
        ((EXAMPLES / "pages/inline-single-caller.txt").read_bytes(), "page"),
    ],
)
def test_the_content_tells_the_format_whatever_the_name(tmp_path, data, format):
    assert [item.format for item in read_bytes(tmp_path, data, "file.zip").items] == [format]


def test_only_its_name_tells_a_mailmap_from_a_list_of_authors(tmp_path):
    for name in (".mailmap", "AUTHORS"):
        (tmp_path / name).write_text("Ada Quill <ada@example.org>\n")
    assert [(Path(item.location).name, item.format) for item in Read(tmp_path).items] == [(".mailmap", "mailmap")]


@pytest.mark.parametrize(
    "data",
    [
        b"# Notes\n\nNothing here.\n",
        b"title: A post\ndate: 2024-03-04\nsubject: compilers\n",
        b"From the start, this was a poem.\nNote: it does not rhyme.\n",
        b"<html><body>An index</body></html>",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b'{"name": "a package"}',
        b"",
    ],
)
def test_an_unknown_file_fails_if_named_and_is_ignored_in_a_folder(tmp_path, data):
    named, inside = read_bytes(tmp_path, data), Read(tmp_path)
    assert (named.items, len(named.failures), named.ignored) == ([], 1, [])
    assert (inside.items, inside.failures, len(inside.ignored)) == ([], [], 1)


@pytest.mark.parametrize(
    ("name", "data"),
    [("1.json", b""), ("1.json", b"<html>Bad Gateway</html>"), ("1.json", LINE[:15]), ("a.mbox.gz", b"\0" * 99)],
)
def test_a_damaged_input_fails_in_a_folder_too(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert [Path(failure.location).name[: len(name)] for failure in Read(tmp_path).failures] == [name]


SEEDS = [
    pack(plain)
    for plain in (mbox(mail("a"), mail("b")), ARTICLE, LINE, mail("a").decode().encode("utf-16"))
    for pack in (
        bytes, bz2.compress, lzma.compress, lambda data: gzip.compress(data, mtime=0), lambda data: tarred({"a": data}),
        lambda data: zipped({"a": data}),
    )
]  # fmt: skip


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from(SEEDS)))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, min(len(data), 700)))
        data[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data[: draw(st.none() | st.integers(0, 700))])


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.binary() | damaged())
def test_no_bytes_crash_detection_or_splitting(data):
    for event in content.guarded(content.events(iter([data]), "input"), "input"):
        assert isinstance(event, Item | Failure | Ignored)
        assert event.format in PARSERS if isinstance(event, Item) else "\n" not in event.cause

import gzip
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import limits
from ingest.items import Item
from ingest.sources import content
from ingest.streams import chunks
from ingest.streams import mbox as splitter
from tests.sources.samples import mail, mbox, read_bytes

PATCH = (
    f"From {'3f' * 20} Mon Sep 17 00:00:00 2001\nFrom: Ada Quill <ada@example.org>\n"
    "Date: Mon, 4 Mar 2024 10:00:00 +0000\nSubject: [PATCH] Mend it\n\n---\n-old\n+new\n"
)
THREE = mbox(mail("a", "Zoë agrees.\n"), mail("b"), mail("c"))


@pytest.mark.parametrize(
    "separator",
    [
        "From ada@example.org Mon Mar  4 10:00:00 2024",
        "From ada at example.org  Mon Mar  4 10:00:00 2024",
        "From mboxrd@z Thu Jan  1 00:00:00 1970",
        "From - Mon Mar 04 10:00:00 2024",
        "From 1792@xxx Mon Mar 04 10:00:00 +0000 2024",
        "From MAILER-DAEMON Mon Mar 4 10:00 2024",
        "From ada@example.org Mon, 04 Mar 2024 10:00:00 +0000",
        "From ada@example.org 2024-03-04T10:00:00Z",
        "From ",
        "From nobody",
    ],
)
def test_separators_of_each_dialect(tmp_path, separator):
    data = mbox(mail("a"), mail("b"), separator=f"{separator}\n".encode())
    assert read_bytes(tmp_path, data).names == ["a", "b"]


def test_a_separator_needs_no_blank_line_before_it(tmp_path):
    assert read_bytes(tmp_path, mbox(mail("a")) + mbox(mail("b"))).names == ["a", "b"]


@pytest.mark.parametrize(
    "body",
    [
        "From what I can tell, it works.\n",
        "From Mar 4 10:00 on I am away.\nNote: no mail then.\n",
        "From me\nSubject: a joke\n",
        "From ada@example.org Mon Mar  4 10:00:00 2024\n\nis what a separator looks like.\n",
        PATCH,
    ],
)
def test_a_from_line_in_a_body_separates_nothing(tmp_path, body):
    read = read_bytes(tmp_path, mbox(mail("a", f"Hello.\n\n{body}"), mail("b")))
    assert read.names == ["a", "b"]
    assert read.items[0].data.endswith(body.encode())


def test_format_patch_output_is_split_at_each_patch(tmp_path):
    assert [item.data.decode() for item in read_bytes(tmp_path, f"{PATCH}\n{PATCH}".encode()).items] == [PATCH] * 2


def test_a_mailed_patch_appended_to_an_mbox_is_a_mail(tmp_path):
    sent = PATCH.replace("Subject:", "Message-ID: <b@example.org>\nSubject:")
    assert read_bytes(tmp_path, mbox(mail("a")) + b"\n" + sent.encode()).names == ["a", "b"]


def test_one_level_of_escaping_is_undone(tmp_path):
    read = read_bytes(tmp_path, mbox(mail("a", ">From here\n>>From there\n> From a quote\n")))
    assert read.items[0].data.endswith(b"\n\nFrom here\n>From there\n> From a quote\n")


def test_content_length_keeps_an_unescaped_mbox_inside_its_mail(tmp_path):
    body = "See these:\n\n" + mbox(mail("x"), mail("y")).decode()
    outer = mail("a", body, headers=f"Content-Length: {len(body)}\n")
    assert read_bytes(tmp_path, mbox(outer, mail("b"))).names == ["a", "b"]
    assert read_bytes(tmp_path, mbox(mail("b"), outer)).names == ["b", "a"]


@pytest.mark.parametrize("length", [0, 40, 99999])
def test_a_stale_content_length_loses_nothing(tmp_path, length):
    first = mail("a", headers=f"Content-Length: {length}\n")
    assert read_bytes(tmp_path, mbox(first, mail("b"), mail("c"))).names == ["a", "b", "c"]


@pytest.mark.parametrize(
    "saved",
    [
        THREE.replace(b"\n", b"\r\n"),
        THREE.replace(b"\n", b"\r\r\n"),
        THREE.replace(b"\n", b"\r"),
        THREE.decode().encode("utf-8-sig"),
        THREE.decode().replace("\n", "\r\n").encode("utf-16"),
        THREE.decode().encode("utf-16-be"),
        b"\n \r\n" + THREE + b"\n\n\n",
        THREE.rstrip(),
        THREE.replace(b"\n\nFrom ", b"\n\n\n\nFrom "),
    ],
    ids=["crlf", "crcrlf", "cr", "bom", "utf-16", "utf-16-unmarked", "blank-lines", "no-last-newline", "gaps"],
)
def test_however_it_is_saved_the_items_are_the_same(tmp_path, saved):
    assert read_bytes(tmp_path, saved).items == read_bytes(tmp_path, THREE).items


def test_a_file_that_lost_its_start_keeps_its_other_mail(tmp_path):
    read = read_bytes(tmp_path, THREE[THREE.index(b"Zo") :])
    assert (read.names, read.causes) == (["b", "c"], ["text without mail headers comes before the first mail"])
    assert read_bytes(tmp_path, THREE.partition(b"\n")[2], "list.mbox").names == ["a", "b", "c"]


def test_a_single_mail_is_not_split_at_an_mbox_that_it_shows(tmp_path):
    assert read_bytes(tmp_path, mail("outer", THREE.decode())).names == ["outer"]


def test_a_cut_off_download_keeps_the_whole_mails_and_no_half_one(tmp_path):
    mails = [mail(f"m{number}", f"{number**9}\nThe end.\n") for number in range(300)]
    packed = gzip.compress(mbox(*mails))
    read = read_bytes(tmp_path, packed[: len(packed) // 2])
    assert read.causes == ["the gzip file is cut off"]
    assert len(read.items) > 100
    assert all(item.data.endswith(b"The end.\n") for item in read.items)


@pytest.mark.parametrize("size", [600_000, 3_000_000])
def test_an_oversized_mail_alone_is_refused(tmp_path, monkeypatch, size):
    monkeypatch.setattr(limits, "ITEM_BYTES", 500_000)
    read = read_bytes(tmp_path, mbox(mail("a"), mail("big", "x" * size + "\n"), mail("c")))
    assert read.names == ["a", "c"]
    assert [(each.location[-6:], each.cause) for each in read.failures] == [
        ("mail 2", "larger than the limit of 500,000 bytes")
    ]


def test_memory_does_not_grow_with_the_file():
    piece = mbox(*[mail("a", "A line of text.\n" * 1000)] * 10) + b"\n"
    tracemalloc.start()
    count = sum(isinstance(event, Item) for event in content.events(iter([piece] * 300), "long"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000
    assert peak < len(piece) * 300 / 10


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 9000), min_size=1, max_size=6), st.integers(1, 9000))
def test_where_the_chunks_end_makes_no_difference(sizes, step):
    mails = [
        mail(f"m{number}", "From x\n" * (size // 7) + "." * (size % 7) + ".\n") for number, size in enumerate(sizes)
    ]
    data = mbox(*mails).replace(b"\n", b"\r\n")
    pieces = (data[start : start + step] for start in range(0, len(data), step))
    found = splitter.items(chunks.with_newlines(pieces, data), "pieces")
    assert [item.data for item in found] == [mbox(each) for each in mails]

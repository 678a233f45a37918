import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import diffs, mailmap
from ingest.items import BadInput
from ingest.mail import parser, pipermail_page, zones
from tests.mail.samples import DIFF, mail, message, quoted

PIECES = [
    *DIFF.splitlines(keepends=True),
    *quoted(DIFF).splitlines(keepends=True),
    *["\n", "\r", " ", "\0", "> ", ">", "-- \n", "--\n", "-" * 40 + "\n", "[...]\n", "words ", "Thanks,\nAda\n"],
    *["From: ", "Sent: ", "Subject: ", "Date: ", "Re: ", "[PATCH v2 1/2]", "On 1 June 2020, Bo wrote:\n"],
    *["=?utf-8?b?", "=?utf-16?q?", "?=", "<", "@", '"', "(", " at ", " via ", "1 Jun 2020 1:2:3 ", "+9999"],
    *["Content-Type: multipart/mixed; boundary=b\n", "Content-Type: text/html\n", "--b\n", "<pre>", "&#1"],
    *["Content-Type: text/plain; format=flowed\n", "Content-Transfer-Encoding: base64\n", "<H1>a</H1>"],
    *["<!--beginarticle-->", "<!--endarticle-->", "-------------- next part --------------\n"],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join)
inputs = st.binary() | texts.map(str.encode) | texts.map(lambda text: b"From: a\n" + text.encode()) | texts.map(mail)
TIME = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")


@given(inputs)
def test_any_bytes_give_storable_records_or_a_refusal(data):
    for parse in (parser.parse, pipermail_page.parse):
        with contextlib.suppress(BadInput):
            for found in (found for record in parse(data) for found in record.messages):
                assert b"\0" not in f"{found.subject}{found.body}{found.text}{found.ref}".encode()
                assert found.created_at is None or TIME.fullmatch(found.created_at)
    assert all(seen.address for _, seen in mailmap.entries(data))


@given(texts, st.sampled_from([None, "a.cpp", "a.py", "a.lua", "a.ll"]))
def test_any_text_can_be_read_as_a_diff(text, path):
    assert all(hunk.text.startswith("@@ -") for hunk in diffs.hunks(text))
    assert all(diffs.paths(text))
    assert (diffs.patch_id(text) is None) == (not diffs.hunks(text))
    assert diffs.function_at_end(text, path) != ""
    assert diffs.Locator([text]).locate(text[-80:]).path in [None, *diffs.paths(text)]


@given(texts)
def test_nothing_that_is_quoted_becomes_the_writers_words(text):
    assert zones.split(quoted(text.replace("\r", ""))).remarks == ()


def test_a_line_of_five_megabytes():
    line = "word " * 1_000_000 + "end"
    assert message(mail(f"> {line}\n\n{line}")).text == line


def test_ten_thousand_quote_levels():
    (remark,) = message(mail("> " * 10_000 + "Why?\n\nBecause.")).remarks
    assert (remark.quote, remark.text) == ("Why?", "Because.")


def test_ten_thousand_remarks_are_all_kept():
    assert len(message(mail("> +\tpush();\n\nWhy?\n\n" * 10_000)).remarks) == 10_000


@pytest.mark.parametrize("markup", ["<div>" * 50_000, "<blockquote>" * 10_000, "<" * 100_000, "&#" + "1" * 5000])
def test_hostile_html(markup):
    assert message(mail(f"<p>Hello.</p>{markup}", Content_Type="text/html")).text.startswith("Hello.")

"""No input crashes the readers of pages and of robots' mail."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.items import BadInput
from ingest.mail import parser as mail_parser
from ingest.pages import parser
from ingest.pages.detect import is_page
from tests.pages.threads import FOOTER, SCRUBBED
from tests.relays.mails import DIFF, HUNK, SHA

URL = "https://github.com/llvm/llvm-project/pull/42"
LINES = [
    *FOOTER, *SCRUBBED, *DIFF.split("\n"), "", "", "", "=" * 16, "-" * 16, "-" * 13, "#" * 10, "-- ", "---", "```",
    "toy dev - Mar 2021 - [RFC] Slots", "[llvm] Slots (PR #42)", "[ada]", "[bo]", "[Bo Lind via llvm-commits]",
    "The table would grow with every inlined call, and nothing ever frees it before the end of", "the run.",
    "We could free it when the function has been emitted, as the old pass always did.", "+1", "Hi Ada,",
    "-Ada", "Bo", "Thanks,", "Cheers,", "P.S. No.", "wrote:", "On 1.3.2021 15:00, Bo Lind wrote:",
    "On Feb 30, 2021, at 14:10, Ada Byron <ada at example.org> wrote:", "From: Ada Byron <ada at example.org>",
    "From:", "Sent: Monday, March 1, 2021 2:10 PM", "To: Lind, Bo", "Subject: Slots", "2021-Mar-01 14:10 UTC",
    "bo wrote:", "llvmbot wrote:", "<!--LLVM PR SUMMARY COMMENT-->", URL, f"https://github.com/ada created {URL}",
    "https://github.com/bo approved this pull request.", f"From {SHA} Mon Sep 17 00:00:00 2001",
    "bo added inline comments.", "bo created this revision.", "Comment at: a.c:3", "https://reviews.llvm.org/D7",
    "INLINE COMMENTS", "Closed by commit rL1: x", f"Author: Ada\nDate: x\nNew Revision: {SHA}\n\nLOG: x (#1)",
    f"bo commented on code in PR #42:\nURL: {URL}#discussion_r1", "Review Comment:", "a.c line 3:",
    f"Github user bo opened a pull request:\n\n    {URL}", "PR: https://git.openjdk.org/jdk/pull/1#discussion_r1",
    f"-- \nReply to this email directly or view it on GitHub:\n{URL}#pullrequestreview-1",
]  # fmt: skip
lines = st.tuples(st.sampled_from(["", "", "", "> ", "> > ", " "]), st.sampled_from(LINES) | st.text(max_size=8))
texts = st.lists(lines.map("".join), max_size=30).map("\n".join)


def check_page(data):
    is_page(data.decode(errors="replace"))
    with suppress(BadInput):
        for record in parser.parse(data):
            assert record.key
            for place, message in enumerate(record.messages):
                assert message.parent is None or int(message.parent[1:]) < place
                assert all(remark.text.strip() for remark in message.remarks)


@settings(max_examples=300)
@given(texts.map(str.encode) | st.binary(max_size=200))
def test_any_page(data):
    check_page(data)


@settings(max_examples=200)
@given(st.sampled_from(["[llvm] Slots (PR #42)", "[PATCH] D7: Slots", "RFR: Slots", "x git commit: y"]), texts)
def test_any_mail_from_a_robot(subject, text):
    head = f"From: Bo via Phabricator <notifications@github.com>\nSubject: {subject}\n\n"
    (record,) = mail_parser.parse((head + text).encode())
    assert record.messages


def test_ten_thousand_quote_levels():
    page = f"toy dev - Mar 2021 - Slots\n\nOn 1.3.2021 15:00, Bo Lind wrote:\n{'>' * 10_000} Deep down.\n\nYes.\n"
    assert [message.text for message in parser.parse(page.encode())[0].messages] == ["Yes."]


def test_a_chain_of_five_thousand_quoted_mails():
    older = (f"From: Writer N{n}\nSent: 2021-03-01\n\nPoint {n} is that{n} slots{n} grow.\n" for n in range(5000))
    (record,) = parser.parse(("toy dev - Mar 2021 - Slots\n\nYes.\n\n" + "\n".join(older)).encode())
    assert [message.parent for message in record.messages] == [None, *(f"@{n}" for n in range(5000))]


@pytest.mark.parametrize("top", ["Slots\n\n[ada]\n\n", f"bo wrote:\n\n{HUNK}\n\n"])
def test_a_very_long_line(top):
    (record,) = parser.parse(f"{top}{'word ' * 100_000}\n\n{URL}".encode())
    assert record.messages[0].text.count("word") == 100_000

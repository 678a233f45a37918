from functools import partial
from unicodedata import normalize

import pytest

from ingest.items import BadInput
from ingest.pages.detect import is_page
from ingest.pages.parser import parse
from ingest.records import Person
from tests.relays.mails import HUNK, gist

URL = "https://github.com/llvm/llvm-project/pull/42"
TITLE = "[llvm] [Tern] Scale slots (PR #42)\n\n"
LABEL = "[Bo Lind via llvm-commits]\n\n"
INLINE = f"{'=' * 16}\n{HUNK}\n{'-' * 16}\nbo-l wrote:\n\nOverflow?"
EVENTS = [
    (f"bo-l wrote:\n\nWhy?\n\n[ada]\n\nknows.\n\n{URL}", ("comment", "bo-l", None, "Why?\n\n[ada]\n\nknows.")),
    (f"{INLINE}\n\n{URL}", ("inline", "bo-l", None, "Overflow?")),
    (f"https://github.com/bo-l approved this pull request.\n\nLGTM\n\n{URL}", ("review", "bo-l", "approved", "LGTM")),
    (f"https://github.com/bo-l created {URL}\n\nSlots differ.", ("description", "bo-l", None, "Slots differ.")),
    (f"https://github.com/bo-l closed {URL}", ("event", "bo-l", "closed", "")),
]


def read(text):
    assert is_page(text)
    return parse(text.encode())


@pytest.mark.parametrize(("body", "message"), EVENTS)
@pytest.mark.parametrize("top", [TITLE + LABEL, (TITLE + LABEL).replace("\n\n", "\n"), TITLE, LABEL, ""])
def test_any_event_with_any_part_of_its_head(top, body, message):
    (record,) = read(top + body)
    assert (record.key, gist(record), record.envelope) == ("llvm/llvm-project#42", [message], None)
    assert record.title == ("[Tern] Scale slots" if "Scale" in top else None)
    assert record.messages[0].author == Person(login="bo-l", name="Bo Lind" if "Lind" in top else None)
    assert (record.created_at, record.messages[0].created_at) == (None, None)


@pytest.mark.parametrize(
    "label", ["[via llvm-commits]\n\n", "[None via cfe-commits]\n\n", "[bo-l via Mlir-commits]\n\n"]
)
def test_a_sender_without_a_name(label):
    assert read(f"{TITLE}{label}{INLINE}\n\n{URL}")[0].messages[0].author == Person(login="bo-l")


def test_a_sender_without_via():
    assert read(f"{TITLE}[Bo Lind]\n\n{INLINE}\n\n{URL}")[0].messages[0].author == Person(login="bo-l", name="Bo Lind")


def test_words_in_brackets_are_no_sender():
    assert read(f"{TITLE}{LABEL}{INLINE}\n\n[Design Notes]\n\n{URL}")[0].messages[0].text.endswith("[Design Notes]")


def test_without_its_link_the_title_names_the_pull_request_or_nothing_does():
    assert read(TITLE + LABEL + INLINE)[0].key == "llvm/llvm-project#42"
    (record,) = read(f"[llvm] Scale slots\n\n{LABEL}{INLINE}")
    assert (record.key[:5], record.kind, record.messages[0].code.hunk) == ("page:", "pull_request", HUNK)


def test_an_article_as_a_browser_saves_it():
    (record,) = read(
        f"{TITLE.strip()}\nBo Lind via llvm-commits llvm-commits at lists.llvm.org\nMon May  6 03:00:00 PDT 2024\n\n"
        "    Previous message: Other\n    Next message: Another\n    Messages sorted by: [ date ] [ thread ]\n\n"
        f"{INLINE}\n\n{URL}\n\n    Previous message: Other\n    Messages sorted by: [ date ] [ thread ]\n\n"
        "More information about the llvm-commits mailing list\n"
    )
    (message,) = record.messages
    assert (message.text, message.author.name, message.created_at) == ("Overflow?", "Bo Lind", "2024-05-06T10:00:00Z")


@pytest.mark.parametrize("between", ["\n\n", f"\n\n{TITLE}"])
def test_several_mails_in_one_file_keep_their_order(between):
    (record,) = read(TITLE + between.join(LABEL + body for body, _ in EVENTS))
    assert gist(record) == [message for _, message in EVENTS]
    assert (record.author.login, record.state) == ("bo-l", "closed")


def test_mails_of_two_pull_requests_in_one_file():
    page = f"{TITLE}{LABEL}{INLINE}\n\n{URL}"
    records = read(f"{page}\n\n{page.replace('42', '43').replace('Scale', 'Shrink')}")
    assert [(record.number, record.title, record.messages[0].text) for record in records] == [
        (42, "[Tern] Scale slots", "Overflow?"), (43, "[Tern] Shrink slots", "Overflow?"),
    ]  # fmt: skip


def test_a_persons_reply_to_the_relay():
    (record,) = read(f"{TITLE}{LABEL}> Overflow?\n\nNot with 64 slots.\n\n-Bo\n")
    assert (record.key, gist(record)) == ("llvm/llvm-project#42", [("mail", None, None, "Not with 64 slots.")])


@pytest.mark.parametrize("top", ["", "[PATCH] D77: Scale slots\n\n[Bo Lind via Phabricator via llvm-commits]\n\n"])
def test_phabricator(top):
    (record,) = read(f"{top}bo accepted this revision.\nbo added a comment.\n\nFine.\n\nhttps://reviews.llvm.org/D77\n")
    assert (record.key, gist(record)) == ("reviews.llvm.org/D77", [("review", "bo", "approved", "Fine.")])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "page", [f"{TITLE}{LABEL}{INLINE} Très.", "Hoist loads\n\n[ada]\n\nC'est très bien.\n\n[bo]\n\n+1"]
)
def test_line_ends_encodings_and_blank_lines_change_nothing(page, encoding):
    assert parse(f"\n\n{page}\n\n\n".replace("\n", "\r\n").encode(encoding)) == parse(page.encode())


@pytest.mark.parametrize(
    "copied",
    [lambda text: text.replace("\n", "  \n"), lambda text: text.replace(" ", "\xa0"), partial(normalize, "NFD")],
)
def test_what_copying_from_a_browser_does_changes_nothing(copied):
    page = f"Scale slots\n\n{LABEL}{INLINE} Très."
    assert parse(copied(page).encode()) == parse(page.encode())


def test_an_empty_line_of_context_stays_in_the_hunk():
    hunk = "@@ -1,2 +1,3 @@\n }\n \n+int size;"
    assert read(TITLE + LABEL + INLINE.replace(HUNK, hunk))[0].messages[0].code.hunk == hunk


@pytest.mark.parametrize(
    "text",
    ["", "Shopping\n\nmilk\neggs\n", "[core]\nname = a b c\n\n[user]\nemail = ada@example.org\n",
     "# Settings\n\n[build]\n\n# how to build it all\nfast = true\n", "[tool]\nkey: value\n\n[other]\nkey: 2\n",
     "Notes\n\nAs Ada wrote:\n\n> Keep it small.\n\nSo we did.\n",
     "[INFO] Building it all\n[INFO]\n[INFO] Done with it all\n",
     "Changelog\n\n[Unreleased]\n\n- Added a way to sync\n\n[1.0.0]\n\n- First release of it\n"],
)  # fmt: skip
def test_other_text_is_no_page(text):
    assert not is_page(text)


def test_a_page_with_no_message_is_refused():
    with pytest.raises(BadInput, match="no message"):
        parse(b"toy dev - Mar 2021 - [RFC] Slots\n\n-- \nAda\n")


def test_a_wrapped_title_is_read_whole():
    (record,) = read(TITLE.replace(" slots", "\n slots") + LABEL + INLINE)
    assert (record.key, record.title) == ("llvm/llvm-project#42", "[Tern] Scale slots")

import pytest

from ingest.records import Code, Person
from tests.relays.mails import DIFF, gist, read
from tests.relays.render import LIST_FOOTER

URL = "https://reviews.llvm.org/D77"
FOOTER = f"\n\n\nRepository:\n  rG LLVM Github Monorepo\n\nCHANGES SINCE LAST ACTION\n  {URL}/new/\n\n{URL}\n\n"
SENDER = "Bo Lind via Phabricator via llvm-commits <llvm-commits@lists.llvm.org>"


def relayed(body, tail="", sender=SENDER):
    return read(sender, "[PATCH] D77: [Tern] Scale slots", f"{body}{FOOTER}{tail}\n{LIST_FOOTER}")


def inline(place, text):
    return f"\n\n{'=' * 16}\nComment at: {place}\n   int size = 4;\n+  size *= slot;\n{'-' * 16}\n{text}\n"


def test_a_new_revision_gives_description_author_and_files():
    record = relayed(
        "bo.l created this revision.\nbo.l added reviewers: ada, cy.\nHerald added a project: LLVM.\n"
        "bo.l requested review of this revision.\n\nSlots differ.",
        f"Files:\n  lib/Spill.cpp\n  test/spill.ll\n\n\n{DIFF}",
    )
    assert (record.key, record.kind, record.title) == ("reviews.llvm.org/D77", "revision", "[Tern] Scale slots")
    assert gist(record) == [("description", "bo.l", None, "Slots differ.")]
    assert (record.author, record.messages[0].ref) == (Person(login="bo.l", name="Bo Lind"), URL)
    assert (record.files, record.commits[0].diff) == (("lib/Spill.cpp", "test/spill.ll"), DIFF)


@pytest.mark.parametrize(
    ("body", "messages", "state"),
    [("bo added a comment.\n\nada added a test, I see.", [("comment", "bo", None, "ada added a test, I see.")], None),
     ("bo accepted this revision.\nThis revision is now accepted and ready to land.",
      [("review", "bo", "approved", "")], None),
     ("bo accepted this revision as: bo.\nbo added a comment.\n\nNice.", [("review", "bo", "approved", "Nice.")], None),
     ("bo requested changes to this revision.\nbo added a comment.\nThis revision now requires changes to proceed."
      "\n\nNeeds a test.", [("review", "bo", "changes_requested", "Needs a test.")], None),
     ("bo abandoned this revision.\nbo added a comment.\n\nToo slow.",
      [("comment", "bo", None, "Too slow."), ("event", "bo", "abandoned", "")], "abandoned"),
     ("bo reopened this revision.\nThis revision is now accepted and ready to land.",
      [("event", "bo", "reopened", "")], "open"),
     ("bo closed this revision.", [("event", "bo", "merged", "")], "merged"),
     ("bo updated this revision to Diff 901.\nbo marked 2 inline comments as done.",
      [("event", "bo", "pushed", "")], None),
     ("bo added a reverting change: rG0123456789ab: Revert \"Scale slots\".", [("event", "bo", "reverted", "")], None),
     ("Herald added a subscriber: cy.\nbo added a reviewer: ada.", [("event", "bo", None, "")], None)],
)  # fmt: skip
def test_what_was_done(body, messages, state):
    record = relayed(body)
    assert (gist(record), record.state) == (messages, state)


@pytest.mark.parametrize(("name", "commit"), [("rG0123456789ab", "0123456789ab"), ("rL345678", "r345678")])
def test_a_committed_revision_is_merged(name, commit):
    record = relayed(
        "This revision was automatically updated to reflect the committed changes.\n"
        f"Closed by commit {name}: Scale slots (authored by ada).\n\nChanged prior to commit:\n  {URL}?vs=1#toc",
        sender="Phabricator via llvm-commits <llvm-commits@lists.llvm.org>",
    )
    assert (gist(record), record.state, record.merge_commit) == ([("event", None, "merged", "")], "merged", commit)


def test_each_inline_comment_is_a_message_that_answers_the_last_one_quoted():
    earlier = "cy wrote:\n> ada wrote:\n> > Overflow?\n> Not with 64 slots.\nThen assert it."
    record = relayed(
        "bo added a comment.\n\nIn D77#123 <https://reviews.llvm.org/D77#123>, @ada wrote:\n\n> Ready?\n\nNearly."
        + inline("lib/Spill.cpp:11", earlier)
        + inline("lib/My Slot.cpp:20-24", "Rename.")
    )
    assert [[(r.quote, r.text) for r in message.remarks] for message in record.messages] == [
        [("Ready?", "Nearly.")], [("Not with 64 slots.", "Then assert it.")], [(None, "Rename.")],
    ]  # fmt: skip
    hunk = "   int size = 4;\n+  size *= slot;"
    assert [message.code for message in record.messages] == [
        None, Code(path="lib/Spill.cpp", line=11, hunk=hunk), Code(path="lib/My Slot.cpp", line=24, hunk=hunk),
    ]  # fmt: skip


def test_the_oldest_mails_have_no_first_line_and_another_host():
    body = f"\n  Looks right.{inline('lib/Spill.cpp:11', 'Typo.')}\nhttp://llvm-reviews.chandlerc.com/D77\n"
    record = read("Bo Lind <bo@example.org>", "Re: [PATCH] Scale slots", body)
    assert (record.key, record.title) == ("reviews.llvm.org/D77", "Scale slots")
    assert [(m.author.name, m.text) for m in record.messages] == [("Bo Lind", "Looks right."), ("Bo Lind", "Typo.")]


def test_a_stock_installation():
    record = read(
        '"bo (Bo Lind)" <phabricator@phab.example.org>',
        "[Differential] [Accepted] D5: tern: scale slots",
        "bo accepted this revision.\nbo added a comment.\n\n\n  Fine.\n  \n  Two nits.\n\nINLINE COMMENTS\n\n"
        "> spill.py:12\n> +    size *= slot\n\nOverflow?\n\n> ada wrote in slot.py:3\n> Rename?\n\nDone.\n\n"
        "REPOSITORY\n  rT Tern\n\nREVISION DETAIL\n  https://phab.example.org/D5\n\nTo: ada, bo\nCc: cy\n",
    )
    assert (record.key, record.title) == ("phab.example.org/D5", "tern: scale slots")
    assert [message.text for message in record.messages] == ["Fine.\n\nTwo nits.", "Overflow?", "Done."]
    assert record.messages[0].author == Person(login="bo", name="Bo Lind")
    assert record.messages[1].code == Code(path="spill.py", line=12, hunk="+    size *= slot")
    assert record.messages[2].remarks[0].quote == "Rename?"


def test_a_person_who_quotes_the_robot_writes_their_own_mail():
    body = f"Agreed.\n\n-----Original Message-----\nFrom: Bo\nSent: today\n\nbo accepted this revision.\n\n{URL}\n"
    record = read("Cy <cy@example.org>", "RE: [PATCH] D77: Scale slots", body)
    assert (record.key, gist(record)) == ("reviews.llvm.org/D77", [("mail", None, None, "Agreed.")])


def test_a_mail_cut_before_its_link_is_placed_by_its_sender():
    record = read(
        "Bo Lind via Phabricator <reviews@reviews.llvm.org>", "[PATCH] D77: Slots", "bo added a comment.\n\nHm."
    )
    assert (record.key, gist(record)) == ("reviews.llvm.org/D77", [("comment", "bo", None, "Hm.")])

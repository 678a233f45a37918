import re
from textwrap import indent

import pytest

from ingest.records import Code, Person
from tests.relays.mails import DIFF, HUNK, SHA, gist, read

URL = "https://github.com/apache/tern/pull/42"
NOTICE = "This is an automated message from the Apache Git Service.\nTo respond, log on to GitHub.\n"
CODE = Code(path="src/spill.c", line=11, hunk=HUNK, side="new")


def gitbox(first, anchor, body, ruler="-- "):
    text = f"{first}\nURL: {URL}{anchor}\n\n{body}\n\n{ruler}\n{NOTICE}"
    return read("GitBox <git@apache.org>", "Re: [PR] Scale slots [tern]", text, Date=None)


def older(deed, anchor, body, title="Scale slots"):
    text = f"Github user bo {deed}:\n\n    {URL}{anchor}\n  \n{body}\n\n\n---\nIf your project is set up for it\n---\n"
    return read("bo <git@git.apache.org>", f"[GitHub] tern pull request #42: {title}", text)


@pytest.mark.parametrize(
    "first", ["bo commented on PR #42:", "bo commented on issue #42: Scale slots", "bo commented on pull request #42:"]
)
def test_a_comment(first):
    record = gitbox(first, "#issuecomment-9", "   > Why?\n   \n   Speed.")
    (message,) = record.messages
    assert (record.key, record.title, message.author) == ("apache/tern#42", "Scale slots", Person(login="bo"))
    assert (message.ref, message.created_at) == (f"{URL}#issuecomment-9", None)
    assert [(remark.quote, remark.text) for remark in message.remarks] == [("Why?", "Speed.")]


@pytest.mark.parametrize(
    ("first", "body", "ruler"),
    [("bo commented on code in PR #42:",
      f"##########\nsrc/spill.c:\n##########\n{HUNK}\n\nReview Comment:\n   Overflow?", "-- "),
     ("bo commented on a change in pull request #42: Scale slots",
      indent(f"##########\nFile path: src/spill.c\n##########\n{HUNK}\n\nReview comment:\n  Overflow?", " "),
      "-" * 64)],
)  # fmt: skip
def test_an_inline_comment(first, body, ruler):
    (message,) = gitbox(first, "#discussion_r7", body, ruler).messages
    assert (message.kind, message.text, message.code) == ("inline", "Overflow?", CODE)


@pytest.mark.parametrize(
    ("first", "body", "message", "state"),
    [("bo opened a new pull request, #42:", "   Slots differ.", ("description", "bo", None, "Slots differ."), "open"),
     ("bo opened a new pull request #42: Scale slots", "   (no comment)", ("description", "bo", None, ""), "open"),
     ("bo merged PR #42:", "", ("event", "bo", "merged", ""), "merged"),
     ("bo closed pull request #42: Scale slots", f"The diff is below:\n\n{DIFF}",
      ("event", "bo", "closed", ""), "closed")],
)  # fmt: skip
def test_opening_and_closing(first, body, message, state):
    record = gitbox(first, "", body)
    assert (gist(record), record.state) == ([message], state)
    assert record.files == (("lib/Spill.cpp",) if state == "closed" else ())


def test_a_removed_comment_is_marked_deleted():
    assert gitbox("bo removed a comment on pull request #42:", "#issuecomment-9", "   Oops.").messages[0].deleted


def test_the_older_robot_opens_a_pull_request():
    record = older(
        "opened a pull request",
        "",
        "    Scale slots by their size\n\n    Slots differ.\n\nYou can merge this pull request into a Git repository"
        f" by running:\n\n----\ncommit {SHA}\nAuthor: Bo <bo@example.org>\nDate:   2017\n\n    Scale\n\n----",
        title="Scale slots by...",
    )
    assert (record.title, gist(record)) == ("Scale slots by their size", [("description", "bo", None, "Slots differ.")])
    assert [(commit.sha, commit.subject) for commit in record.commits] == [(SHA, "Scale")]


def test_the_older_robot_relays_an_inline_comment():
    body = indent(f"--- Diff: src/spill.c ---\n{HUNK}\n--- End diff --\n\nOverflow?\n---\nOr not.", "    ")
    (message,) = older("commented on a diff in the pull request", "#discussion_r7", body).messages
    assert (message.text, message.code) == ("Overflow?\n---\nOr not.", CODE)


def test_a_title_that_was_cut_short_yields_to_a_whole_one():
    assert older("closed the pull request at", "", "", title="Scale slo...").title is None
    assert older("commented on the issue", "", "    Fine.", title="Scale slo...").updated_at is None


def test_every_github_mail_of_the_apache_corpus_goes_to_its_pull_request(base, corpora):
    files = sorted((corpora / "apache").glob("maven-dev-2017-1?-*sao.mbox"))
    assert base.ingest(files, embed=False).failures == []
    left = base.sql("select subject from messages where subject like '[GitHub]%'")
    texts = base.sql("select text from messages join discussions d on key = discussion where d.kind = 'pull_request'")
    assert left == []
    assert len(texts) > 150
    assert [row for row in texts if re.search("Apache Git Service|End diff|To unsubscribe", row["text"])] == []

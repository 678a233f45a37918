import pytest

from ingest.records import Person
from tests.relays.mails import HUNK, gist, read

URL = "https://github.com/example/tern/pull/42"


def notified(body, place="", url=URL, **fields):
    footer = (
        f"\n\n-- \nReply to this email directly or view it on GitHub:\n{url}{place}\n"
        "You are receiving this because you are subscribed to this thread.\n"
    )
    fields = {"X_GitHub_Sender": "bo-l", **fields}
    subject = "Re: [example/tern] Scale slots (PR #42)"
    return read("Bo Lind <notifications@github.com>", subject, body + footer, **fields)


@pytest.mark.parametrize("opening", ["", "bo-l left a comment (example/tern#42)\n\n"])
def test_a_comment_has_the_ref_that_the_api_gives_it(opening):
    record = notified(f"{opening}Why four?", "#issuecomment-9")
    (message,) = record.messages
    assert (record.key, record.title, message.text) == ("example/tern#42", "Scale slots", "Why four?")
    assert (message.ref, message.author) == (f"{URL}#issuecomment-9", Person(login="bo-l", name="Bo Lind"))


def test_an_archive_that_drops_headers_leaves_the_name():
    assert notified("Why?", "#issuecomment-9", X_GitHub_Sender=None).messages[0].author == Person(name="Bo Lind")


def test_a_new_pull_request():
    record = notified(
        f"Slots differ.\nYou can view, comment on, or merge this pull request online at:\n\n  {URL}\n\n"
        "-- Commit Summary --\n\n  * Scale slots\n\n-- File Changes --\n\n    M src/spill.c (3)\n"
    )
    assert (gist(record), record.files) == ([("description", "bo-l", None, "Slots differ.")], ("src/spill.c",))


def test_a_review_with_its_inline_comments():
    record = notified(
        f"@bo-l requested changes on this pull request.\n\n> - one point\n\nNot yet.\n\n> {HUNK}\n\nOverflow?\n\n"
        "> +  return size;\n\n> Why not long?\n\nIt is an int elsewhere.",
        "#pullrequestreview-8",
    )
    assert gist(record) == [
        ("review", "bo-l", "changes_requested", "Not yet."),
        ("inline", "bo-l", None, "Overflow?"),
        ("inline", "bo-l", None, "It is an int elsewhere."),
    ]
    assert [message.code.hunk for message in record.messages[1:]] == [HUNK, "+  return size;"]


@pytest.mark.parametrize("place", ["#discussion_r7", "/files/ab12#r7"])
def test_a_single_inline_comment(place):
    (message,) = notified(f"@bo-l commented on this pull request.\n\n\n\n> {HUNK}\n\nDone.", place).messages
    assert (message.ref, message.text, message.code.line) == (f"{URL}#discussion_r7", "Done.", 11)


@pytest.mark.parametrize(
    ("body", "place", "action", "state"),
    [("Merged #42 into main.", "#event-1", "merged", "merged"), ("Closed #42.", "#event-1", "closed", "closed"),
     ("Reopened #42.", "#event-1", "reopened", "open"), ("Assigned #42 to @ada.", "#event-1", None, None),
     ("@bo-l pushed 1 commit.\n\n1f1f1f1  Scale slots\n", "/files/12ab..34cd", "pushed", None)],
)  # fmt: skip
def test_events(body, place, action, state):
    record = notified(body, place)
    assert (gist(record), record.state) == ([("event", "bo-l", action, "")], state)


def test_github_enterprise_has_its_host_in_the_key():
    url = "https://git.example.org/example/tern/pull/42"
    assert notified("Why?", "#issuecomment-9", url).key == "git.example.org/example/tern#42"

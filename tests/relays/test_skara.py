import pytest

from ingest.formats import parse
from ingest.records import Code, Person
from tests.relays.mails import SHA, gist, read

LINK = "https://git.openjdk.org/jdk/pull/42"
URL = "https://github.com/openjdk/jdk/pull/42"
PARENT = "On Mon, 6 May 2024 09:00:00 GMT, Ada Byron <ada at openjdk.org> wrote:\n\n"
PLACE = "src/Spill.java line 11:\n\n> 10:   int size = 4;\n> 11:   size *= slot;\n\n"
CODE = Code(path="src/Spill.java", line=11, hunk="   int size = 4;\n   size *= slot;")


def relayed(body, footer=f"PR: {LINK}", word="RFR", sender="Bo Lind <blind@openjdk.org>"):
    return read(sender, f"{word}: 8000001: Scale slots [v2]", f"{body}\n\n-------------\n\n{footer}\n")


def test_a_new_pull_request():
    record = relayed("Slots differ.", f"Commit messages:\n - Scale\n\nChanges: {LINK}/files\n\nPR: {LINK}")
    assert (record.key, record.title) == ("openjdk/jdk#42", "8000001: Scale slots")
    assert (gist(record), record.commits[0].subject) == ([("description", None, None, "Slots differ.")], "Scale")
    assert record.author == Person(name="Bo Lind", address="blind@openjdk.org")


def test_a_push_does_not_repeat_the_description():
    body = "> Slots differ.\n\nBo Lind has updated the pull request incrementally with one additional commit:\n\n  Fix"
    assert gist(relayed(body, f"Changes:\n  - all: {LINK}/files\n\nPR: {LINK}")) == [("event", None, "pushed", "")]


def test_a_review_and_its_inline_comments_get_their_own_links():
    record = relayed(
        f"{PARENT}> Slots differ.\n\nOne nit.\n\n{PLACE}Overflow?",
        f"Marked as reviewed by blind (Reviewer).\n\nPR Review: {LINK}#pullrequestreview-8\n"
        f"PR Review Comment: {LINK}#discussion_r7",
    )
    assert gist(record) == [("review", None, "approved", "One nit."), ("inline", None, None, "Overflow?")]
    assert [message.ref for message in record.messages] == [f"{URL}#pullrequestreview-8", f"{URL}#discussion_r7"]
    assert record.messages[1].code == CODE


def test_a_verdict_with_no_words():
    record = relayed(f"{PARENT}> Slots differ.\n\nChanges requested by blind (Committer).")
    assert gist(record) == [("review", None, "changes_requested", "")]


@pytest.mark.parametrize("quoted", [f"{PLACE}Overflow?", "> " + f"{PLACE}Why?".replace("\n", "\n> ") + "\n\nOverflow?"])
def test_a_reply_to_an_inline_comment_has_its_place(quoted):
    quote = "> Slots differ.\n\n" + quoted
    (message,) = relayed(PARENT + "".join(f"> {line}\n" for line in quote.split("\n")) + "\nNever.").messages
    assert (message.kind, message.code) == ("inline", CODE)
    assert [(remark.quote, remark.text) for remark in message.remarks] == [("Overflow?", "Never.")]


def test_integrated_and_withdrawn():
    landed = f"This pull request has now been integrated.\n\nChangeset: 1f1f1f1f\nURL:       {LINK[:-8]}/commit/{SHA}"
    record = relayed(f"{PARENT}> Slots differ.\n\n{landed}", word="Integrated")
    assert (record.state, record.merge_commit) == ("merged", SHA)
    closed = "This pull request has been closed without being integrated."
    assert relayed(f"{PARENT}> Slots differ.\n\n{closed}", word="Withdrawn").state == "closed"


@pytest.mark.parametrize(
    ("sender", "person"),
    [("Cy Okafor <duke@openjdk.java.net>", Person(name="Cy Okafor")), ("duke <duke@openjdk.org>", None),
     ("Cy Okafor <github.com+123+cy-o@openjdk.java.net>", Person(login="cy-o", name="Cy Okafor"))],
)  # fmt: skip
def test_guests_do_not_share_the_robots_address(sender, person):
    assert relayed(f"{PARENT}> Slots differ.\n\nThanks.", sender=sender).messages[0].author == person


def test_a_saved_page_of_the_archive(corpora):
    page = corpora / "formats/openjdk/bric3/valhalla-dev/2026-January/017402.html"
    pages = [page, corpora / "formats/openjdk/hixon10/middleEmailPage.html"]
    records = [record for each in pages for record in parse("pipermail-page", each.read_bytes())]
    (record,) = [record for record in records if record.key]
    assert (record.key, len(record.messages[0].text.split())) == ("openjdk/valhalla#636", 5)

"""Pushes, and what a comment says of its place, from a dump and from the live client alike."""

import pytest

from ingest.records import Revision
from tests.forge import dumps
from tests.forge.dumps import at, backup, comment, committed, force_pushed, inline, pull, record, review
from tests.forge.live import Follower

LATE = {"updated_at": at(20)}


@pytest.fixture(params=["dump", "live"])
def read(request, github):
    def live(content):
        github.add(content)
        return dumps.parsed(Follower(f"github:{dumps.REPOSITORY}#7").run())[0]

    return record if request.param == "dump" else live


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([committed("a", at(5)), committed("z", at(6))], [("z", at(7))]),
        ([committed("a", at(6)), committed("b", at(8)), committed("z", at(8))], [("a", at(7)), ("z", at(8))]),
        (
            [committed("b", at(8)), force_pushed("b", at(9)), committed("z", at(11))],
            [(None, at(7)), ("b", at(9)), ("z", at(11))],
        ),
        ([committed("z", at(8)), force_pushed(None, at(9))], [(None, at(7)), ("z", at(9))]),
        ([committed("z", at(300))], [(None, at(7)), ("z", at(20))]),
        ([], [("z", None)]),
    ],
    ids=["no push", "one push of two", "forced, then not", "forced to a lost commit", "wrong clock", "no history"],
)
def test_revisions(read, events, expected):
    found = read(backup(events=events, head={"sha": "z"}, **LATE)).revisions
    assert [(each.sha, each.created_at) for each in found] == expected
    assert sum(each.forced for each in found) == sum("commit_id" in each for each in events)


def test_a_comment_is_outdated_only_by_a_push_after_it(read):
    inlines = [
        inline(1, original_commit_id="gone"),
        inline(2, original_commit_id="gone", line=14),
        inline(3, original_commit_id="a", created_at=at(10)),
        inline(4, original_commit_id="gone", subject_type="file", line=1, original_line=1),
    ]
    events = [committed("a", at(8)), committed("z", at(8)), force_pushed("z", at(9))]
    found = sorted(read(backup(inlines=inlines, events=events, **LATE)).messages[1:], key=lambda each: each.ref)
    assert [(each.outdated, each.code.line) for each in found] == [(True, 12), (False, 12), (None, 12), (None, None)]


def test_side_commit_role_and_hiding(read):
    spam = comment(1, minimized={"reason": "OFF-TOPIC"}, author_association="FIRST_TIMER")
    left = inline(2, side="LEFT", commit_id="z", original_commit_id="a")
    found = read(
        backup(comments=[spam], reviews=[review(3, commit_id="b")], inlines=[left], author_association="OWNER")
    )
    by_kind = {each.kind: each for each in found.messages}
    assert (by_kind["comment"].hidden, by_kind["comment"].association) == ("off_topic", "first_time")
    assert (by_kind["inline"].code.side, by_kind["inline"].sha, by_kind["review"].sha) == ("old", "a", "b")
    assert by_kind["description"].association == "owner"


def test_ids_and_the_commit_that_landed(read):
    ids = {"id": 9, "node_id": "PR_kwAFCQ", "base": {"ref": "main", "repo": {"id": 5}}}
    found = read(backup(events=[{"event": "merged", "commit_id": "landed"}], merged_at=at(9), **ids))
    assert (found.platform_id, found.repository_id, found.merge_commit) == ("pull_request/9", "5", "landed")


def test_an_old_pull_requests_trial_merge_is_not_taken_for_what_landed():
    assert record(pull(merged_at="2015-03-01T00:00:00Z")).merge_commit is None


def test_a_webhook_dates_its_push():
    found = record({"action": "synchronize", "pull_request": pull(head={"sha": "z"}), "repository": {"id": 5}})
    assert (found.revisions, found.repository_id) == ((Revision(sha="z", created_at=at(7, 18)),), "5")


def test_comments_that_carry_only_the_pages_url_stay_apart():
    page = {"html_url": f"{dumps.WEB}/pull/7"}
    assert len({each.ref for each in record(backup(comments=[comment(1, **page), comment(2, **page)])).messages}) == 3


@pytest.mark.parametrize(("login", "is_bot"), [("heronbot", True), ("Examplebot", True), ("talbot", False)])
def test_an_account_named_after_the_project_is_a_bot(login, is_bot):
    assert record(backup(comments=[comment(1, login=login)])).messages[1].author.is_bot == is_bot


def test_gh_writes_a_deleted_author_as_an_app_without_a_name():
    assert record({"url": f"{dumps.WEB}/pull/7", "author": {"login": "app/", "is_bot": True}}).author is None

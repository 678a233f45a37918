import pytest

from ingest.items import BadInput, Item
from ingest.records import Link
from tests.forge import dumps
from tests.forge.dumps import WEB, at, backup, comment, discussed, issue, only, record
from tests.forge.github_server import Fault
from tests.forge.live import Follower, as_in_a_dump

SOURCE = f"github:{dumps.REPOSITORY}"
FIXER = {"__typename": "PullRequest", "url": f"{WEB}/pull/7"}


def closed(number, reason, closer=None, **fields):
    closing = {"event": "closed", "actor": dumps.user("wrenna"), "closer": closer}
    return issue(number, events=[closing], state="closed", closed_at=at(20), state_reason=reason, **fields)


def test_an_issue_in_each_layout():
    saved = issue(comments=[comment(1, 8)])
    head, (reply,) = saved["issue"], saved["events"]
    node = {"url": head["html_url"], "number": 8, "title": "Slow", "body": "By one."}
    node["comments"] = [{"url": reply["html_url"], "body": "Why here?"}]
    layouts = [saved, head | {"comment_data": [reply]}, {"action": "created", "issue": head, "comment": reply}]
    for content in [*layouts, node, {"data": {"repository": {"issues": {"nodes": [node]}}}}]:
        found = record(content)
        assert (found.kind, found.key, found.url) == ("issue", "example/heron#8", f"{WEB}/issues/8")
        assert [(each.kind, each.text) for each in found.messages] == [
            ("description", "By one."),
            ("comment", "Why here?"),
        ]
    assert record(reply).key == "example/heron#8"


def test_a_duplicate_is_named_by_the_comment_that_marked_it():
    marking = [comment(1, 8, "Duplicate of #3")]
    assert record(closed(8, "duplicate", comments=marking)).links == (Link("duplicates", "example/heron#3"),)
    assert record(closed(8, "completed", comments=marking)).links == ()


def test_a_deleted_issue_loses_its_words():
    (message,) = record({"action": "deleted", "issue": issue()["issue"]}).messages
    assert (message.deleted, message.body) == (True, "")


def test_live_issues_are_as_in_a_dump_and_are_kept_up_with(github):
    github.add(backup(7), issue(8, comments=[comment(1, 8)]), closed(9, "not_planned"))
    follower = Follower(SOURCE)
    follower.run()
    assert [as_in_a_dump(follower.records[n]) for n in (8, 9)] == [
        as_in_a_dump(record(github.issues[n])) for n in (8, 9)
    ]
    assert (follower.records[9].state_reason, follower.records[9].closed_by.login) == ("not_planned", "wrenna")
    assert only(Item, follower.run()) == []
    github.issues[8]["events"][0] |= {"body": "Edited.", "updated_at": at(30)}
    assert [each.messages[-1].text for each in dumps.parsed(follower.run())] == ["Edited."]


def test_live_links(github, monkeypatch):
    # Only github.com is asked what an issue duplicates. The API on loopback stands in for it.
    monkeypatch.setenv("GH_HOST", "github.com")
    by_commit = {"__typename": "Commit", "associatedPullRequests": {"nodes": [FIXER]}}
    closes = [{"url": f"{WEB}/issues/8"}]
    github.add(backup(6, closes=closes), discussed(7, closes=closes), closed(8, "completed", FIXER))
    github.add(closed(9, "completed", by_commit), closed(10, "duplicate", duplicate_of=closes[0]))
    found = {each.number: each.links for each in dumps.parsed(Follower(SOURCE).run())}
    assert (found[6], found[7]) == ((), (Link("fixes", "example/heron#8"),))
    assert found[8] == found[9] == (Link("fixed_by", "example/heron#7"),)
    assert found[10] == (Link("duplicates", "example/heron#8"),)


@pytest.mark.parametrize(
    ("source", "options", "fetched"),
    [
        (SOURCE, {"issues": False}, [7]),
        (f"{WEB}/pulls", {}, [7]),
        (f"{WEB}/issues", {}, [9, 8]),
        (f"{WEB}/issues/8", {}, [8]),
        (SOURCE, {"wants": lambda title, labels, files: "mud" in labels}, [9]),
    ],
)
def test_only_what_is_asked_for_is_fetched(github, source, options, fetched):
    github.add(backup(7), issue(8), issue(9, labels=[{"name": "mud"}]))
    Follower(source, **options).run()
    assert github.fetched == fetched


def test_an_interrupted_run_fetches_nothing_twice(github):
    github.add(*map(backup, range(61, 91)), *map(issue, range(1, 61)))
    follower = Follower(SOURCE)
    for _ in range(4):
        follower.run(checkpoints=4)
    assert github.fetched == list(range(90, 0, -1))


def test_one_issue_needs_no_token(github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.add(issue(8, comments=[comment(1, 8)]))
    assert dumps.parsed(Follower(f"{SOURCE}#8").run()) == [record(github.issues[8])]


def test_a_token_that_may_not_read_issues_still_gets_the_pull_requests(github):
    github.add(backup(7))
    github.faults[None, "issues"] = [Fault("Resource not accessible", "FORBIDDEN")]
    follower = Follower(SOURCE)
    with pytest.raises(BadInput, match="--no-issues"):
        follower.run()
    assert list(follower.records) == [7]


def test_real_issues(corpora):
    found = [record(path.read_bytes()) for path in (corpora / "secp256k1" / "issues").iterdir()]
    assert ({each.kind for each in found}, len(found)) == ({"issue"}, 517)
    assert sum(len(each.messages) for each in found) == 517 + 2168

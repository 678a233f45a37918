import pytest

from ingest.items import BadInput, Failure, Ignored, Item
from tests.forge import dumps
from tests.forge.dumps import backup, comment, only
from tests.forge.github_server import TOKEN, Fault
from tests.forge.live import Follower
from tests.servers import CUT_OFF, HANG_UP, PASS, Reply

SOURCE = f"github:{dumps.REPOSITORY}"
SPENT = {
    "X-RateLimit-Remaining": "0",
    "X-RateLimit-Reset": "1700000600",
    "Date": "Tue, 14 Nov 2023 22:13:20 GMT",
}
RATE_LIMITED = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
SECONDARY = {"message": "You have exceeded a secondary rate limit."}
TIMED_OUT = {"data": None, "errors": [{"message": "Something went wrong while executing your query."}]}
FAULTS = {
    "spent quota with 200": (Reply(json=RATE_LIMITED, headers=SPENT), 601),
    "spent quota with 403": (Reply(403, json={"message": "No"}, headers=SPENT), 601),
    "retry-after": (Reply(403, json=SECONDARY, headers={"Retry-After": "17"} | SPENT), 17),
    "secondary limit": (Reply(403, json=SECONDARY), 60),
    "secondary limit with 200": (Reply(json={"errors": [SECONDARY]}), 60),
    "retry-after with 200": (Reply(json=TIMED_OUT, headers={"Retry-After": "90"}), 90),
    "429": (Reply(429), 60),
    "502": (Reply(502, "<html>Bad gateway</html>"), 1),
    "504": (Reply(504), 1),
    "time-out with 200": (Reply(json=TIMED_OUT), 1),
    "half an answer": (Reply(body='{"data": {"repos'), 1),
    "hang-up": (HANG_UP, 1),
}


@pytest.fixture
def follower(github, waits):
    github.add(*(backup(number) for number in range(1, 31)))
    return Follower(SOURCE, issues=False)


@pytest.mark.parametrize("calls_before", [0, 3])
@pytest.mark.parametrize("name", FAULTS)
def test_a_passing_fault_is_waited_out_aloud(github, follower, waits, name, calls_before):
    fault, seconds = FAULTS[name]
    github.server.fail(*[PASS] * calls_before, fault)
    assert only(Failure, follower.run()) == []
    assert github.fetched == list(range(30, 0, -1))
    assert waits == [seconds]
    assert ("waiting 10 min" if seconds == 601 else f"waiting {seconds} s") in follower.notices[0]


def test_an_answer_that_breaks_off_is_asked_for_again(github, follower):
    github.server.fail(PASS, PASS, CUT_OFF)
    assert len(only(Item, follower.run())) == 30


def test_the_last_point_of_the_quota_is_followed_by_a_wait_not_a_refusal(github, follower, waits):
    answer = github.server.answer
    github.server.answer = lambda call: Reply(
        json=answer(call).json, headers=SPENT if len(github.server.calls) == 1 else {}
    )
    follower.run()
    assert (waits, len(github.server.calls)) == ([601], 4)


def test_a_limit_that_never_lifts_ends_the_run_and_sync_goes_on(github, follower, waits):
    github.server.fail(PASS, PASS, PASS, *[Reply(403, json=SECONDARY)] * 7)
    with pytest.raises(BadInput, match="rate limit"):
        follower.run()
    assert (waits, len(follower.records)) == ([60, 120, 240, 480, 960, 1920], 25)
    follower.run()
    assert github.fetched == list(range(30, 0, -1))


def test_a_call_that_is_too_heavy_is_halved(github, follower):
    github.intercept = lambda query: Reply(502) if query.count("pullRequest(") > 6 else None
    follower.run()
    assert github.fetched == list(range(30, 0, -1))


def test_a_pull_request_that_is_too_heavy_gets_smaller_pages(github, waits):
    github.add(backup(7, comments=[comment(each) for each in range(1, 61)]))
    github.intercept = lambda query: Reply(502) if "first: 100" in query else None
    (record,) = dumps.parsed(Follower(f"{SOURCE}#7").run())
    assert len(record.messages) == 61


def test_a_pull_request_that_always_fails_is_named_and_tried_at_the_next_sync(github, follower):
    github.intercept = lambda query: Reply(502) if "number: 12)" in query else None
    assert [(each.location[-8:], each.cause[-15:]) for each in only(Failure, follower.run())] == [
        ("heron#12", "502 Bad Gateway")
    ]
    assert len(follower.records) == 29
    github.intercept = lambda query: None
    assert [each.number for each in dumps.parsed(follower.run())] == [12]
    assert only(Item, follower.run()) == []


def test_an_outage_ends_the_run_without_skipping_anything(github, follower):
    github.intercept = lambda query: Reply(503) if github.fetched else None
    with pytest.raises(BadInput, match="503"):
        follower.run()
    github.intercept = lambda query: None
    follower.run()
    assert github.fetched == list(range(30, 0, -1))


@pytest.mark.parametrize("field", [None, "reviews", "comments"])
def test_partial_data_is_asked_for_again(github, follower, field):
    github.faults[12, field] = [Fault("Timed out")]
    assert only(Failure, follower.run()) == []
    assert set(follower.records[12].complete) == {"comment", "review", "inline"}
    assert github.fetched.count(11) == 1


def test_an_answer_over_githubs_resource_limits_is_halved(github, follower):
    for number in range(6, 31):
        github.faults[number, None] = [Fault("Resource limits exceeded", "RESOURCE_LIMITS_EXCEEDED")]
    assert only(Failure, follower.run()) == []
    assert github.fetched == list(range(30, 0, -1))
    assert "asking for 12 at a time" in follower.notices[0]


def test_a_list_that_is_too_heavy_stays_short(github, follower, waits):
    github.intercept = lambda query: Reply(502) if "pullRequests(first: 100" in query else None
    follower.run()
    assert (len(follower.records), waits) == (30, [1])


def test_a_query_that_an_old_server_does_not_know_is_not_repeated(github, follower, waits):
    unknown = {"message": "Field 'isDraft' doesn't exist", "locations": [{"line": 1}]}
    github.server.fail(
        Reply(json={"errors": [unknown | {"path": ["query Index"], "extensions": {"code": "undefinedField"}}]})
    )
    with pytest.raises(BadInput, match="refused the query: Field 'isDraft'"):
        follower.run()
    assert waits == []


@pytest.mark.parametrize("kind", ["FORBIDDEN", None])
def test_a_part_that_stays_missing_is_named_and_deletes_nothing(github, follower, kind):
    github.faults[12, "reviews"] = [Fault("Resource not accessible", kind)] * 9
    (failure,) = only(Failure, follower.run())
    assert failure.cause == "stored with a part missing: Resource not accessible"
    assert "review" not in follower.records[12].complete


def test_a_token_that_may_not_read_commits_gets_the_rest_once(github, follower):
    for number in github.pulls:
        github.faults[number, "commits"] = [Fault("Resource not accessible", "FORBIDDEN")] * 3
    assert only(Failure, follower.run() + follower.run()) == []
    assert github.fetched == list(range(30, 0, -1))
    assert ["Contents" in each for each in follower.notices] == [True]


def test_rest_goes_on_without_commits(github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.add(backup(7, comments=[comment(1)]))
    answer = github.server.answer
    github.server.answer = lambda call: Reply(404) if call.path.endswith("/commits") else answer(call)
    assert len(dumps.parsed(Follower(f"{SOURCE}#7").run())[0].messages) == 2


def test_the_scan_for_edits_gets_past_the_deepest_page(github, follower):
    follower.run()
    github.deepest_page = 1
    for number in range(1, 26):
        edits = [comment(number * 100 + each, number, updated_at=dumps.at(40 + number)) for each in range(10)]
        github.add(backup(number, comments=edits))
    assert (len(only(Item, follower.run())), follower.notices) == (25, [])
    assert only(Item, follower.run()) == []


def test_a_pull_request_removed_after_it_was_listed_is_no_failure(github, follower):
    github.faults[12, None] = [Fault("Could not resolve", "NOT_FOUND")] * 2
    events = follower.run()
    assert (len(only(Ignored, events)), only(Failure, events), len(follower.records)) == (1, [], 29)


def test_rest_waits_for_its_quota_and_says_that_a_token_helps(github, waits, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.add(backup(7))
    github.server.fail(Reply(502), Reply(403, json={"message": "API rate limit exceeded"}, headers=SPENT))
    follower = Follower(f"{SOURCE}#7")
    follower.run()
    assert (waits, list(follower.records)) == ([1, 601], [7])
    assert "token" in follower.notices[1]


def test_a_refusal_gives_githubs_reason_without_the_token(github, follower, waits):
    github.server.fail(Reply(403, json={"message": f"{TOKEN} is not authorised\nfor this organisation"}))
    with pytest.raises(BadInput, match=r"403 Forbidden: TOKEN is not authorised for this organisation$"):
        follower.run()
    assert waits == []

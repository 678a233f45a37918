import json
from collections import Counter

import pytest

from ingest.items import BadInput, Failure, Ignored
from ingest.records import Code, Commit, Person, Remark
from tests.forge import dumps
from tests.forge.dumps import HUNK, WEB, at, backup, comment, discussed, inline, only, pull, record, review


def test_a_backup():
    found = record(discussed(7))
    assert (found.key, found.project, found.number) == ("example/heron#7", "example/heron", 7)
    assert (found.state, found.closed_by.login, found.merge_commit) == ("merged", "wrenna", "7" * 40)
    assert (found.labels, found.base_branch) == (("wading",), "main")
    assert found.commits == (Commit(sha="a" * 40, subject="Count steps", text="They were guessed."),)
    description, said, first, reply, verdict = found.messages
    assert (description.kind, description.ref) == ("description", f"{WEB}/pull/7")
    assert said.remarks == (Remark(text="Which steps?", quote="Counts the steps."),)
    assert first.code == first.remarks[0].code == Code(path="src/wade.c", line=12, hunk=HUNK)
    assert (first.parent, reply.parent) == (None, first.ref)
    assert (verdict.kind, verdict.action, verdict.created_at) == ("review", "approved", at(7, 14))


def test_both_backup_layouts_give_one_record():
    first = discussed(7)
    said, verdict, commit = first["events"]
    lists = {"comment_regular_data": [said], "review_data": [verdict], "comment_data": first["comments"]}
    second = first["pull"] | lists | {"commit_data": [{"sha": commit["sha"], "commit": commit}]}
    assert record(second) == record(first) == record(json.dumps(second, sort_keys=True, indent=4))


def test_a_closed_pull_request_has_its_closer_and_no_trial_merge():
    closings = [{"event": "closed", "actor": dumps.user(login)} for login in ("odalys", "wrenna")]
    found = record(backup(events=closings, state="closed", closed_at=at(9)))
    assert (found.state, found.closed_by.login, found.merge_commit) == ("closed", "wrenna", None)
    assert record(backup(events=closings)).closed_by is None


def test_only_lists_that_match_their_counts_are_complete():
    assert record(backup(inlines=[inline(1)], review_comments=2)).complete == ("comment",)
    assert "review" in record(backup(events=[dumps.committed("a", at(7))], commits=1)).complete
    assert record({"pull": pull(), "events": [], "comments": []}).complete == ()
    assert record(pull(comments=0, review_comments=0)).complete == ()
    assert record(pull(comment_data=[])).complete == ()
    assert record(pull(comment_data=[], review_comments=0)).complete == ("inline",)


def test_null_users_and_absent_keys_lose_nothing_else():
    bare = {"pull": {"html_url": f"{WEB}/pull/7", "title": "T", "user": None, "labels": None}}
    found = record(bare | {"events": [None, {"event": "commented", "body": "Still here."}], "comments": None})
    assert [(each.author, each.text) for each in found.messages] == [(None, ""), (None, "Still here.")]


def test_an_empty_review_is_kept_and_a_pending_one_is_not():
    found = record(backup(reviews=[review(1), review(2, state="PENDING", body="Draft", submitted_at=None)]))
    assert [(each.kind, each.text) for each in found.messages[1:]] == [("review", "")]


def test_half_an_emoji_a_nul_and_a_stray_byte_are_mended():
    assert record(pull(body="a\ud83d b\0")).messages[0].text == "a? b"
    assert record(json.dumps(pull(body="caf#")).encode().replace(b"caf#", b"caf\xe9")).messages[0].text == "café"


def test_a_field_of_the_wrong_type_is_named():
    with pytest.raises(BadInput, match=r"\$\.pull\.title"):
        record(backup(title=[]))


def test_pages_of_pulls_comments_and_reviews():
    pages = [[pull()], [inline(3), inline(4, in_reply_to_id=3)], [review(5)], [comment(6)]]
    found = dumps.events("".join(map(json.dumps, pages)))
    messages = [message for each in dumps.parsed(found) for message in each.messages]
    assert {(each.key, each.complete) for each in dumps.parsed(found)} == {("example/heron#7", ())}
    assert [each.kind for each in messages] == ["description", "inline", "inline", "review", "comment"]
    assert messages[2].parent == messages[1].ref


def test_a_search_answer_lists_pull_requests_as_issues():
    as_issue = pull(state="closed", pull_request={"merged_at": at(9)})
    issue = {"number": 8, "title": "Slow", "html_url": f"{WEB}/issues/8"}
    found = dumps.records({"total_count": 2, "items": [as_issue, issue]})
    assert [(each.kind, each.state) for each in found] == [("pull_request", "merged"), ("issue", None)]


def test_a_webhook_and_an_archived_event_agree():
    payload = {"action": "created", "pull_request": pull(), "comment": inline(3)}
    event = {"type": "PullRequestReviewCommentEvent", "actor": dumps.user("brannock"), "payload": payload}
    assert record(payload) == record(event) == record(event | {"payload": json.dumps(payload)})
    assert [each.kind for each in record(event).messages] == ["description", "inline"]


def test_events_of_each_kind():
    def last(**payload):
        return record({"pull_request": pull()} | payload).messages[-1]

    assert last(action="submitted", review=review(5, state="changes_requested")).action == "changes_requested"
    assert last(action="resolved", thread={"comments": [inline(3)]}).resolved
    deleted = last(action="deleted", comment=inline(3))
    assert (deleted.deleted, deleted.body) == (True, "")
    issue = pull(pull_request={"html_url": f"{WEB}/pull/7"})
    assert last(action="created", pull_request=None, issue=issue, comment=comment(6)).text == "Why here?"


def test_a_slim_archived_event_still_tells_of_a_merge():
    payload = {"action": "merged", "pull_request": {"url": f"{dumps.API}/pulls/7", "number": 7}}
    found = record({"actor": dumps.user("wrenna"), "created_at": "2025-11-02 09:00:00", "payload": payload})
    assert (found.key, found.state, found.messages) == ("example/heron#7", "merged", ())
    assert (found.closed_by, found.closed_at) == (Person(login="wrenna"), "2025-11-02T09:00:00Z")


def test_other_events_are_counted_once():
    push = {"type": "PushEvent", "actor": {}, "payload": {}}
    assert dumps.events(dumps.lines(push, push)) == [
        Ignored("dump", "a GitHub event about no pull request or issue (2 of them)")
    ]


@pytest.mark.parametrize(
    ("name", "pulls", "messages", "failures"),
    [("lspconfig", 1358, 4720, 0), ("mathlib-slice", 191, 2465, 4), ("formats/gharchive", 386, 979, 0)],
)
def test_real_dumps(corpora, name, pulls, messages, failures):
    found = [event for path in (corpora / name).rglob("*.json*") for event in dumps.events(path.read_bytes())]
    sizes = Counter()
    for each in dumps.parsed(found):
        if each.kind == "pull_request":
            sizes[each.key] += len(each.messages)
    assert (len(sizes), sizes.total(), len(only(Failure, found))) == (pulls, messages, failures)

import base64
import json

import msgspec
import pytest

from ingest.items import Failure
from ingest.records import Code, Commit
from tests.forge import dumps
from tests.forge.dumps import WEB, at, only, record, records


def node_id(prefix, number):
    return f"{prefix}_{base64.urlsafe_b64encode(msgspec.msgpack.encode([0, 77, number])).decode().rstrip('=')}"


def said(id, body="Why here?", **fields):
    return {"id": id, "body": body, "author": {"login": "brannock"}, "createdAt": at(7, 13)} | fields


def node(number=7, **fields):
    return {"url": f"{WEB}/pull/{number}", "number": number, "title": "Wade", "body": "", "state": "OPEN"} | fields


def answer(pull):
    return {"data": {"repository": {"pullRequest": pull}}}


def test_an_answer_without_urls_keeps_ids_as_refs_and_still_links():
    first, second = node_id("PRRC", 2**33), base64.b64encode(b"024:PullRequestReviewComment45").decode()
    thread = {
        "isResolved": True,
        "path": "a.c",
        "line": 4,
        "comments": {"nodes": [said(first), said(second), said("?")]},
    }
    _, *messages = record(answer(node(reviewThreads={"nodes": [thread]}))).messages
    assert [(each.ref, each.parent) for each in messages] == [(first, None), (second, first), ("?", first)]
    assert [each.url for each in messages] == [
        f"{WEB}/pull/7#discussion_r{2**33}",
        f"{WEB}/pull/7#discussion_r45",
        None,
    ]
    assert {(each.code, each.resolved) for each in messages} == {(Code(path="a.c", line=4), True)}


def test_gh_pr_view_and_list():
    viewed = node(
        author={"login": "app/tidy", "is_bot": True},
        mergedBy={"login": "wrenna", "name": "Wrenna Okoro"},
        state="MERGED",
        mergeCommit={"oid": "7a"},
        labels=[{"name": "wading"}],
        files=[{"path": "a.c"}],
        commits=[{"oid": "1b", "messageHeadline": "Count ste…", "messageBody": "…ps\n\nAll of them."}],
        comments=[said("IC_x", url=f"{WEB}/pull/7#issuecomment-1")],
        reviews=[said("PRR_x", "", state="APPROVED", submittedAt=at(8))],
    )
    found = record(viewed)
    assert (found.author.login, found.closed_by.name, found.merge_commit) == ("tidy[bot]", "Wrenna Okoro", "7a")
    assert (found.labels, found.files, found.complete) == (("wading",), ("a.c",), ("comment", "review"))
    assert found.commits == (Commit(sha="1b", subject="Count steps", text="All of them."),)
    assert [(each.kind, each.action) for each in found.messages[1:]] == [("comment", None), ("review", "approved")]
    assert records([viewed, node(8)]) == [found, record(node(8))]


def test_gh_without_the_url_field_is_placed_by_its_comments():
    assert record({"comments": [said("IC_x", url=f"{WEB}/pull/7#issuecomment-1")]}).key == "example/heron#7"


def test_a_pull_request_that_nothing_places_is_kept_under_a_key_of_its_own():
    first, second = (record(answer({"number": number, "title": "Wade"})) for number in (7, 8))
    assert first.key.startswith("page:") and first.key != second.key


@pytest.mark.parametrize(
    "data",
    [
        {"repository": {"pullRequests": {"nodes": [node(1), None, node(2)]}}},
        {"repository": {"pullRequests": {"edges": [{"cursor": "a", "node": node(1)}, {"node": node(2)}]}}},
        {"repository": {"one": node(1), "two": node(2)}},
        {"search": {"nodes": [node(1), {}, node(2)]}},
    ],
)
def test_pull_requests_are_found_wherever_the_query_put_them(data):
    assert [each.number for each in records({"data": data})] == [1, 2]


def test_partial_data_is_kept_and_its_error_named():
    found = dumps.events(answer(node(comments=None)) | {"errors": [{"message": "Timed out"}]})
    assert [each.complete for each in dumps.parsed(found)] == [()]
    assert only(Failure, found)[0].cause.endswith("Timed out")


def test_an_answer_that_is_cut_off_keeps_its_whole_pull_requests():
    text = json.dumps({"data": {"repository": {"pullRequests": {"nodes": [node(1), node(2), node(3)]}}}})
    found = dumps.events(text[:-30])
    assert ([each.number for each in dumps.parsed(found)], len(only(Failure, found))) == ([1, 2], 1)


@pytest.mark.parametrize(
    ("comments", "whole"),
    [
        ({"nodes": [said("a")]}, False),
        ({"nodes": [said("a")], "totalCount": 1}, True),
        ({"nodes": [said("a")], "totalCount": 2}, False),
        ({"nodes": [said("a")], "pageInfo": {"hasNextPage": False}}, False),
        ({"nodes": [said("a")], "pageInfo": {"hasNextPage": False, "hasPreviousPage": False}}, True),
        ({"nodes": [said("a"), None], "totalCount": 2}, False),
        ({"nodes": [{"author": {"login": "brannock"}}], "totalCount": 1}, False),
        ([said(str(each)) for each in range(100)], False),
    ],
)
def test_a_list_is_complete_only_where_the_answer_shows_it(comments, whole):
    assert record(node(comments=comments)).complete == (("comment",) if whole else ())

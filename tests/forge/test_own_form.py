import re
from pathlib import Path

import pytest

from ingest import formats
from ingest.items import BadInput
from ingest.records import Link, Person, Revision, Vote
from tests.forge import dumps

LEAST = {"reviewkb": 1, "key": "gerrit.example.org/c/41"}


def test_the_example_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "forges.md").read_text(encoding="utf-8")
    found = dumps.record(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])
    assert (found.key, found.state, found.created_at) == ("review.example.org/41", "merged", "2024-03-01T08:00:00Z")
    assert [each.kind for each in found.messages] == ["description", "inline", "comment", "review"]
    assert found.messages[2].parent == found.messages[1].ref == f"{found.key}#a"
    assert found.messages[3].action == "approved"


def test_an_account_in_full_and_text_that_is_not_markdown():
    author = {"name": "Odalys Verne", "email": "OV@example.org"}
    (message,) = dumps.record(LEAST | {"markdown": False, "body": "> 3 items", "author": author}).messages
    assert (message.text, message.author) == ("> 3 items", Person(name="Odalys Verne", address="ov@example.org"))


def test_null_is_as_good_as_absent():
    assert dumps.record(LEAST | {"labels": None, "messages": None, "author": None}) == dumps.record(LEAST)


def test_a_forgotten_mark_is_named():
    with pytest.raises(BadInput, match="missing required field `reviewkb`"):
        dumps.record({"key": "a", "title": "Wade", "messages": []})


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"reviewkb": 2}, "$.reviewkb"),
        ({"key": " "}, "$.key"),
        ({"titel": "x"}, "unknown field `titel`"),
        ({"two\nlines" + "x" * 999: 1}, "unknown field `two lines"),
        ({"state": "done"}, "$.state"),
        ({"created_at": "03/01/2024"}, "'03/01/2024' is not an ISO 8601 time - at `$.created_at`"),
        ({"messages": [{}, {"line": "top"}]}, "$.messages[1].line"),
        ({"messages": [{"parent": "z"}]}, "no message has the id 'z' - at `$.messages[0].parent`"),
        ({"messages": [{"id": 1}, {"id": "1"}]}, "$.messages[1].id"),
    ],
)
def test_an_error_names_its_line_and_field(fields, named):
    _, item = dumps.events(dumps.lines(LEAST, LEAST | fields))
    assert item.location == "dump:2"
    with pytest.raises(BadInput, match=re.escape(named)):
        formats.parse(item.format, item.data)


def test_messages_that_share_a_url_stay_apart():
    url, other = "https://example.org/c/41", "https://example.org/c/41/2"
    messages = [{"id": "a", "url": url}, {"url": url, "parent": "a"}, {"url": other}, {"id": "d", "url": other}]
    found = dumps.record({"reviewkb": 1, "key": "c/41", "url": url, "body": "Why", "messages": messages})
    assert [each.ref for each in found.messages] == [url, "c/41#a", None, other, "c/41#d"]
    assert found.messages[2].parent == "c/41#a"


def test_revisions_votes_commits_and_links():
    vote = {"votes": [{"label": "Code-Review", "value": 2}], "revision": 2, "association": "member"}
    inline = {
        "path": "a.c",
        "line": 3,
        "side": "old",
        "outdated": True,
        "author": {"login": "bo", "host": "Example.org"},
    }
    found = dumps.record({
        "reviewkb": 1, "key": "c/41", "complete": True, "platform_id": 41, "messages": [vote, inline],
        "revisions": [{"number": 2, "sha": "b2", "created_at": "2024-03-01T09:00:00+01:00"}],
        "commits": [{"sha": "b2", "message": "Count\n\nSteps."}], "links": [{"kind": "reverts", "target": "c/40"}],
    })  # fmt: skip
    review, remark = found.messages
    assert (review.kind, review.votes, review.revision) == ("review", (Vote("Code-Review", 2),), 2)
    assert (remark.code.side, remark.outdated, remark.author.host) == ("old", True, "example.org")
    assert found.revisions == (Revision(number=2, sha="b2", created_at="2024-03-01T08:00:00Z"),)
    assert (found.commits[0].subject, found.links, found.platform_id) == ("Count", (Link("reverts", "c/40"),), "41")
    assert "comment" in found.complete

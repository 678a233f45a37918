"""A discussion that is deleted or hidden on its forge after it was stored."""

import json

import pytest

from kb import KnowledgeBase
from tests.forge import dumps, gerrit_server, gitlab_server
from tests.forge.discourse_server import topic
from tests.forge.gerrit_server import Gerrit, change
from tests.forge.gitlab_server import GitLab, issue, merge_request
from tests.made_up import feed
from tests.servers import Reply


def stored(kb):
    return [(row["kind"], row["number"]) for row in kb.sql("SELECT kind, number FROM discussions ORDER BY 1, 2")]


def test_an_issue_that_turns_confidential_leaves_the_file_and_may_come_back(tmp_path, monkeypatch):
    hole = issue(1, title="A zugzwang in the parser")
    with GitLab([merge_request(1)], [hole]) as gitlab, KnowledgeBase(tmp_path / "x.db") as kb:
        monkeypatch.setenv("GITLAB_HOST", gitlab.url)
        monkeypatch.setenv("GITLAB_TOKEN", gitlab_server.TOKEN)
        kb.ingest(f"gitlab:{gitlab_server.PATH}", embed=False)
        hole |= {"confidential": True, "updated_at": gitlab_server.at(3000)}
        assert kb.sync(embed=False).removed == 1
        assert stored(kb) == [("merge_request", 1)] and len(kb.sql("SELECT 1 FROM inputs")) == 1
        assert not any(b"zugzwang" in path.read_bytes() for path in tmp_path.glob("x.db*"))
        hole |= {"confidential": False, "updated_at": gitlab_server.at(4000)}
        kb.sync(embed=False)
        assert stored(kb) == [("issue", 1), ("merge_request", 1)]


def test_a_full_sync_drops_the_changes_that_are_gone_or_hidden_and_not_those_of_other_sources(tmp_path, monkeypatch):
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    changes = [change(1), change(2), change(3), change(4, project="other")]
    with Gerrit(changes) as gerrit, KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest([f"{gerrit.url}/q/project:{name}" for name in (gerrit_server.PROJECT, "other")], embed=False)
        del gerrit.changes[1]
        gerrit.changes[2]["is_private"] = True
        assert kb.sync(embed=False, full=True).failures == []
        assert stored(kb) == [("change", 3), ("change", 4)]


def test_a_deleted_issue_goes_but_a_tracker_that_is_turned_off_stays(github, tmp_path):
    github.add(dumps.backup(1), dumps.issue(2), dumps.issue(3))
    with KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest(f"github:{dumps.REPOSITORY}", embed=False)
        for number in (2, 3):
            del github.issues[number]
            kb.sync(embed=False, full=True)
            assert stored(kb) == [("issue", 3), ("pull_request", 1)]


def test_a_source_of_one_discussion_loses_it_too(github, forum, tmp_path, monkeypatch):
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    github.add(dumps.issue(2))
    forum.add(topic(3))
    with (
        GitLab([merge_request(1)], []) as gitlab,
        Gerrit([change(4), change(5)]) as gerrit,
        KnowledgeBase(tmp_path / "x.db") as kb,
    ):
        monkeypatch.setenv("GITLAB_HOST", gitlab.url)
        monkeypatch.setenv("GITLAB_TOKEN", gitlab_server.TOKEN)
        sources = [f"gitlab:{gitlab_server.PATH}!1", f"github:{dumps.REPOSITORY}#2", f"{forum.server.url}/t/3"]
        kb.ingest([*sources, f"{gerrit.url}/c/{gerrit_server.PROJECT}/+/4"], embed=False)
        assert len(stored(kb)) == 4
        for held in (gitlab.merge_requests, github.issues, forum.topics):
            held.clear()
        del gerrit.changes[4]
        for _ in range(2):
            assert (kb.sync(embed=False).failures, stored(kb)) == ([], [])


def test_a_site_that_cannot_be_seen_takes_nothing_away(forum, tmp_path):
    forum.add(topic(3))
    with KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest(f"{forum.server.url}/t/3", embed=False)
        forum.server.answer = lambda call: Reply(403)
        assert len(kb.sync(embed=False).failures) == len(stored(kb)) == 1


@pytest.mark.parametrize(
    "lacking",
    [
        {"comments": {}},
        {"comments": {}, "total_comment_count": None},
        {"messages": []},
        {"messages": None, "comments": None, "revisions": None, "owner": {"_account_id": 1}},
    ],
)
def test_a_partial_dump_of_a_change_takes_nothing_away(base, lacking):
    comments = {"src/wade.c": [gerrit_server.comment("c", 10, 2, "This can overflow.", line=3)]}
    whole = change(1, [gerrit_server.said(10, 2, "Why?")], comments, total_comment_count=1, site="https://example.org")
    feed(base, json.dumps(whole))
    rows = "SELECT d.author, m.author AS writer, text FROM messages m JOIN discussions d ON key = discussion"
    before = base.sql(rows)
    feed(base, json.dumps(whole | lacking | {"updated": gerrit_server.at(3000)}))
    assert base.sql(rows) == before and len(before) == 3

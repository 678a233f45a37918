import os

import pytest

from ingest.items import BadInput, Failure, Ignored, Item, Withdrawn
from kb import KnowledgeBase
from tests.forge import notedb
from tests.forge.dumps import only, parsed
from tests.forge.gerrit_server import PROJECT, Gerrit, account, at, change, comment, said
from tests.forge.live import Follower
from tests.servers import CUT_OFF, HANG_UP, PASS, Reply, waits  # noqa: F401

pytestmark = pytest.mark.usefixtures("waits")


@pytest.fixture(autouse=True)
def netrc(tmp_path, monkeypatch):
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    return tmp_path / "netrc"


def follower(gerrit, **narrowing):
    return Follower(f"{gerrit.url}/q/project:{PROJECT}", **narrowing)


def fetched(gerrit):
    return [int(path.partition("~")[2]) for path in gerrit.server.paths() if "~" in path and "comments" not in path]


@pytest.mark.parametrize("prefix", ["", "/r"])
@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        (f"/c/{PROJECT}/+/2/1/src/wade.c", {2}),
        ("/#/c/2/", {2}),
        ("/2", {2}),
        ("/q/project:birds%252Fheron", {1, 2}),
        (f"/#/q/project:{PROJECT}", {1, 2}),
        (f"/admin/repos/{PROJECT},general", {1, 2}),
        (f"/{PROJECT}", {1, 2}),
    ],
)
def test_each_form_of_url_is_read(prefix, path, numbers):
    with Gerrit([change(1), change(2), change(3, project="other")], prefix=prefix) as gerrit:
        reader = Follower(gerrit.url + path)
        reader.run()
    assert set(reader.records) == numbers
    assert reader.records[2].key == f"{gerrit.host}/c/2"


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (f"/q/project:{PROJECT}+status:open", "filtered list"),
        ("/q/project:birds/egret", "no project birds/egret"),
        (f"/c/{PROJECT}/+/9", "404"),
        ("/", "give the URL of a change"),
    ],
)
def test_a_wrong_url_is_told_why(path, cause):
    with Gerrit([change(1)]) as gerrit, pytest.raises(BadInput, match=cause):
        Follower(gerrit.url + path).run()


def test_all_changes_come_newest_first_and_once_even_if_many_share_a_second_and_every_run_is_cut_short():
    changes = [change(number, updated=at(500 if 4 < number < 20 else number * 100)) for number in range(1, 25)]
    with Gerrit(changes, cap=4) as gerrit:
        reader = follower(gerrit)
        while not reader.cursor.get("mark"):
            reader.run(checkpoints=3)
    assert fetched(gerrit) == list(range(24, 0, -1))
    assert len(reader.records) == 24


def test_sync_fetches_only_what_changed_and_drops_a_removed_comment(tmp_path):
    discussed = change(2, comments={"src/wade.c": [comment("a", 5, 2, "A rude word.", line=1)]})
    with Gerrit([change(1), discussed]) as gerrit, KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest(f"{gerrit.url}/q/project:{PROJECT}", embed=False)
        assert kb.sql("SELECT 1 FROM messages WHERE text LIKE '%rude%'")
        discussed["comments"]["src/wade.c"][0]["message"] = "Comment removed by: An Administrator"
        discussed["messages"].append(said(3000, 2, "Patch Set 1: Code-Review+2"))
        discussed["updated"] = at(3000)
        gerrit.server.calls.clear()
        kb.sync(embed=False)
        assert fetched(gerrit) == [2]
        assert not kb.sql("SELECT 1 FROM messages WHERE text LIKE '%rude%'")
        assert kb.sql("SELECT label, value FROM votes") == [{"label": "Code-Review", "value": 2}]


def test_since_and_paths_spare_the_server():
    changes = [change(1, updated=at(0)), change(2, updated=at(3000)), change(3, updated=at(3001))]
    changes[2]["revisions"][changes[2]["current_revision"]]["files"] = {"docs/wade.md": {}}
    with Gerrit(changes) as gerrit:
        follower(gerrit, since="2024-03-02", wants=lambda title, labels, files: "src/wade.c" in files).run()
    assert fetched(gerrit) == [2]


def test_waits_are_announced_and_one_broken_change_is_tried_again_at_the_next_sync():
    with Gerrit([change(1), change(2)]) as gerrit:
        gerrit.server.fail(Reply(429, headers={"Retry-After": "7"}), HANG_UP, CUT_OFF, path="~1")
        gerrit.server.fail(*[Reply(500, "Internal server error")] * 5, path="~2")
        reader = follower(gerrit)
        (failure,) = only(Failure, reader.run())
        assert failure.location.endswith("/2") and set(reader.records) == {1}
        assert any("429" in notice and "waiting 7 s" in notice for notice in reader.notices)
        assert not only(Failure, reader.run())
    assert set(reader.records) == {1, 2}


def test_an_old_server_gives_comments_without_their_code():
    lines = [{"line_number": 1, "context_line": "{"}]
    comments = {"src/wade.c": [comment("a", 5, 2, "Why?", line=1, context_lines=lines)]}
    with Gerrit([change(1, comments=comments), change(2, comments=comments)], has_context=False) as gerrit:
        reader = follower(gerrit)
        reader.run()
    assert [(each.text, each.code.hunk) for each in reader.records[1].messages[1:]] == [("Why?", None)]
    assert sum(bool(call.get("enable-context")) for call in gerrit.server.calls) == 1


def test_a_password_is_used_for_its_own_host_and_private_changes_are_left_out_unless_asked_for(netrc):
    with Gerrit([change(1), change(2, is_private=True)], login="odalys:made-up") as gerrit:
        netrc.write_text("machine other.example.org login a password b\ndefault login odalys password made-up\n")
        follower(gerrit).run()
        assert not any("authorization" in call.headers for call in gerrit.server.calls)
        netrc.write_text("machine 127.0.0.1 login odalys password made-up\n")
        plain, asked = follower(gerrit), follower(gerrit, internal=True)
        found = plain.run()
        asked.run()
        assert (set(plain.records), set(asked.records)) == ({1}, {1, 2})
        assert "private" in only(Ignored, found)[0].cause and "made-up" not in repr(found)
        netrc.write_text("machine 127.0.0.1 login odalys password expired\n")
        with pytest.raises(BadInput, match=r"401.*netrc"):
            follower(gerrit).run()


def test_a_password_in_the_url_reaches_no_link_and_no_kept_input():
    with Gerrit([change(1)]) as gerrit:
        found = Follower(f"http://odalys:made-up@{gerrit.host}/q/project:{PROJECT}").run()
    assert len(only(Item, found)) == 1 and "made-up" not in repr(found)


def test_a_draft_of_an_old_server_is_private():
    with Gerrit([change(1), change(2, status="DRAFT")]) as gerrit:
        assert [each.number for each in only(Withdrawn, follower(gerrit).run())] == [2]


def test_a_server_that_knows_changes_only_by_number_is_read():
    with Gerrit([change(1, comments={"a.c": [comment("a", 5, 2, "Why?")]})], takes_project=False) as gerrit:
        (found,) = parsed(follower(gerrit).run())
    assert found.messages[-1].text == "Why?"


def test_a_reply_to_a_robot_has_the_comment_that_it_answers():
    finding = {"src/wade.c": [comment("r", 5, 3, "Unused.", line=1, robot_id="tidy")]}
    reply = {"src/wade.c": [comment("a", 6, 1, "A macro uses it.", line=1, in_reply_to="r")]}
    with Gerrit([change(1, comments=reply, robot_comments=finding), change(2, comments=reply)]) as gerrit:
        _, robot, person = parsed(follower(gerrit).run())[1].messages
    assert (robot.author.name, robot.author.is_bot, person.parent) == ("tidy", True, robot.ref)
    assert sum("robotcomments" in path for path in gerrit.server.paths()) == 1


@pytest.mark.parametrize(
    ("vote", "then", "current", "stances", "decision"),
    [
        ("+2", "Uploaded patch set 2: Patch Set 1 was rebased.", 2, ["approve"], "approved"),
        ("+2", "Uploaded patch set 2.", 0, ["stale"], "undecided"),
        ("-2", "Uploaded patch set 2.", -2, ["reject"], "changes_requested"),
        ("-2", "Removed Code-Review-2 by <GERRIT_ACCOUNT_2>", 0, ["none"], "undecided"),
    ],
)
def test_a_vote_stands_as_long_as_gerrit_holds_it(tmp_path, vote, then, current, stances, decision):
    patch_sets = 2 if then.startswith("Uploaded") else 1
    messages = [said(10, 2, f"Patch Set 1: Code-Review{vote}"), said(100, 1, then, patch_sets)]
    labels = {"Code-Review": {"all": [account(2) | {"value": current}]}}
    given = change(1, messages, patch_sets=patch_sets, labels=labels)
    with Gerrit([given]) as gerrit, KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest(f"{gerrit.url}/q/project:{PROJECT}", embed=False)
        assert [row["stance"] for row in kb.sql("SELECT stance FROM reviews")] == stances
        assert kb.sql("SELECT decision FROM discussions") == [{"decision": decision}]
        assert len(kb.sql("SELECT 1 FROM votes WHERE value != 0")) == 1


def test_a_login_page_is_not_taken_for_an_answer():
    with Gerrit([change(1)]) as gerrit, pytest.raises(BadInput, match="may want a login"):
        gerrit.server.fail(Reply(body="<html>Sign in</html>"))
        follower(gerrit).run()


def test_the_corpus_arrives_whole_through_faults_and_each_decision_agrees_with_its_status(corpora, tmp_path):
    files = sorted((corpora / "gerrit").glob("*.jsonl"))
    step = 1 if os.environ.get("REVIEWKB_THOROUGH") else 25
    changes = [each for path in files for each in notedb.changes(path)[::step]]
    with Gerrit(changes, cap=60) as gerrit, KnowledgeBase(tmp_path / "x.db") as kb:
        for fault in [Reply(429, headers={"Retry-After": "1"}), Reply(502), HANG_UP, CUT_OFF, Reply(503)] * 4:
            gerrit.server.fail(fault, *[PASS] * 8)
        kb.ingest([f"{gerrit.url}/q/project:{path.stem}" for path in files], embed=False)
        stored = {row["number"]: row["decision"] for row in kb.sql("SELECT number, decision FROM discussions")}
        comments = kb.sql("SELECT ref FROM messages WHERE ref LIKE '%/comment/%'")
    fitting = {
        "MERGED": {"merged", "reverted"},
        "ABANDONED": {"closed", "rejected", "withdrawn", "superseded"},
        "NEW": {"approved", "changes_requested", "undecided"},
    }
    assert [each["_number"] for each in changes if stored.get(each["_number"]) not in fitting[each["status"]]] == []
    assert len(comments) == sum(len(found) for each in changes for found in each["comments"].values())


def test_real_saved_answers(corpora, tmp_path):
    with KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest([corpora / "formats/gerrit-rest", corpora / "formats/perceval/gerrit"], embed=False)
        rows = kb.sql("SELECT key, decision FROM discussions WHERE kind = 'change'")
        inline = kb.sql("SELECT count(*) AS n FROM messages WHERE kind = 'inline'")
    assert len(rows) == 8 and inline == [{"n": 5}]
    assert {row["key"]: row["decision"] for row in rows}["gerrit.wikimedia.org/c/416443"] == "merged"

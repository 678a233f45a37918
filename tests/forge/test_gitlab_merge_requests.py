import pytest

from ingest import references
from ingest.items import Ignored
from ingest.records import Code, Link
from kb import KnowledgeBase
from tests.forge.dumps import events, lines, record
from tests.forge.gitlab_server import PATH, SITE, at, issue, merge_request, note, on_line, thread, user, version

PROJECT = f"gitlab.example.org/{PATH}"


def test_a_merged_merge_request():
    merged = {"state": "merged", "merged_at": at(90), "merge_user": user("wrenna"), "squash_commit_sha": "5" * 40}
    versions = [version(3, "b", 60), version(2, "a", 30), version(1, "a", 0)]
    closes = [{"web_url": f"{SITE}/{PATH}/-/issues/7"}]
    found = record(merge_request(labels=["wading"], versions=versions, closes_issues=closes, **merged))
    assert (found.kind, found.key, found.project, found.number) == ("merge_request", f"{PROJECT}!7", PROJECT, 7)
    assert (found.state, found.closed_at, found.closed_by.login) == ("merged", "2024-03-01T01:30:00Z", "wrenna")
    assert (found.merge_commit, found.labels, found.files) == ("5" * 40, ("wading",), ("src/wade.c", "docs/wade.md"))
    assert [each.subject for each in found.commits] == ["Count steps", "Test the count"]
    assert [each.sha[0] for each in found.revisions] == ["a", "b"]
    assert found.links == (Link("fixes", f"{PROJECT}#7"),)


def test_a_waiting_automatic_merge_closes_nothing_and_a_draft_loses_its_prefix():
    found = record(merge_request(title="Draft: wade: count steps", draft=True, merge_user=user("wrenna")))
    assert (found.state, found.closed_by, found.draft, found.title) == ("open", None, True, "wade: count steps")


@pytest.mark.parametrize("where", ["[version 2 of the diff](/x)", "version 2 of the diff"])
def test_a_note_on_code_has_its_hunk_and_thread(where):
    changed = note(7, f"changed this line in {where}", "odalys", system=True)
    removed = {"head_sha": "b" * 40, "old_path": "src/wade.c", "new_path": "src/wade.c", "old_line": 11}
    threads = [
        thread(on_line(5, "Why zero?", resolved=True), on_line(6, "Mended.", "odalys", resolved=True), changed),
        thread(on_line(8, "This was right.", position=removed)),
    ]
    given = merge_request(threads=threads, versions=[version(1, "a", 0), version(2, "b", 7)], sha="b" * 40)
    _, first, reply, second = record(given).messages
    start = "@@ -10,3 +10,3 @@ int wade(int depth)\n {\n-  int steps = 1;"
    assert first.code == Code(path="src/wade.c", line=11, hunk=f"{start}\n+  int steps = 0;", side="new")
    assert (first.url, first.resolved, first.outdated) == (f"{SITE}/{PATH}/-/merge_requests/7#note_5", True, True)
    assert (reply.parent, reply.kind) == (first.ref, "inline")
    assert (second.code.hunk, second.code.side, second.resolved, second.outdated) == (start, "old", False, False)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("approved this merge request", [("review", "approved")]),
        ("unapproved this merge request", [("review", "dismissed")]),
        ("requested changes", [("review", "changes_requested")]),
        ("marked this merge request as **draft**", [("event", "draft")]),
        ("unmarked as a **Work In Progress**", [("event", "ready")]),
        ("Status changed to closed", [("event", "closed")]),
        ("added 2 commits\n\n<ul><li>Count steps</li></ul>", [("event", "pushed")]),
        ("mentioned in issue #3", []),
    ],
)
def test_a_system_note_is_an_event_and_nobodys_words(body, expected):
    found = record(merge_request(threads=[thread(note(5, body, system=True))], versions=None)).messages[1:]
    assert [(each.kind, each.action) for each in found] == expected
    assert not any(each.text for each in found)


def test_a_person_who_writes_what_a_system_note_says_has_only_commented():
    (said,) = record(merge_request(threads=[thread(note(5, "approved this merge request"))])).messages[1:]
    assert (said.kind, said.action) == ("comment", None)


def test_an_approval_counts_once_with_or_without_its_note():
    approvals = {"approved_by": [{"user": user("brannock")}, {"user": user("wrenna")}]}
    noted = thread(note(5, "approved this merge request", system=True))
    found = record(merge_request(threads=[noted], approvals=approvals)).messages
    assert sorted(each.author.login for each in found if each.action == "approved") == ["brannock", "wrenna"]


def test_deleted_people_are_nobody_and_tokens_are_bots():
    threads = [thread(note(5, "Why?", "ghost1")), thread(note(6, "Built.", "project_12_bot_3fa9"))]
    _, deleted, bot = record(merge_request(threads=threads)).messages
    assert deleted.author is None and bot.author.is_bot


def test_an_issue_says_how_it_was_closed():
    marked = thread(note(5, "marked this issue as a duplicate of egret#3", system=True))
    fixes = [{"web_url": f"{SITE}/{PATH}/-/merge_requests/{n}", "state": s} for n, s in [(1, "closed"), (2, "merged")]]
    duplicate = record(issue(threads=[marked], state="closed"))
    fixed = record(issue(state="closed", closing_merge_requests=fixes))
    assert (duplicate.kind, duplicate.key, duplicate.state_reason) == ("issue", f"{PROJECT}#7", "duplicate")
    assert duplicate.links == (Link("duplicates", "gitlab.example.org/birds/waders/egret#3"),)
    assert (fixed.state_reason, fixed.links) == ("completed", (Link("fixed_by", f"{PROJECT}!2"),))


def test_answers_that_were_saved_apart_join_and_what_is_internal_is_left_out(tmp_path):
    threads = [
        thread(note(5, "Why zero?"), note(6, "It counts up.", "odalys")),
        thread(note(8, "Hush.", internal=True)),
    ]
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/a.json").write_text(lines(threads))
    (tmp_path / "answers/b.json").write_text(lines(merge_request(discussions=None), issue(confidential=True)))
    with KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest(tmp_path / "answers", embed=False)
        assert kb.sql("SELECT key FROM discussions") == [{"key": f"{PROJECT}!7"}]
        said = [row["text"] for row in kb.sql("SELECT text FROM messages ORDER BY text")]
        assert said == ["It counts up.", "They were guessed.", "Why zero?"]


def test_versions_by_themselves_say_where_they_belong():
    (found,) = events(version(1, "a", 0) | {"merge_request_id": 9007})
    assert isinstance(found, Ignored) and not found.understood and "`versions`" in found.cause


@pytest.mark.parametrize("key", [f"{PROJECT}!1", f"{PROJECT}#1"])
def test_short_forms_link(key):
    text = f"See !7, #7, MR!8, egret!3, other/group/kite#4 and {SITE}/a/b/-/work_items/5#note_1."
    assert references.find(text, key, PROJECT) == [
        f"{PROJECT}!7", f"{PROJECT}#7", f"{PROJECT}!8", "gitlab.example.org/birds/waders/egret!3",
        "gitlab.example.org/other/group/kite#4", "gitlab.example.org/a/b#5",
    ]  # fmt: skip


def test_on_github_an_exclamation_mark_links_nothing():
    assert references.find("See !7 and #8.", "example/heron#1", "example/heron") == ["example/heron#8"]


def test_a_merge_commit_names_its_merge_request():
    (found,) = references.in_commit("Merge branch 'steps' into 'main'", f"wade: count\n\nSee merge request {PATH}!7")
    assert (found.repository, found.sign, found.number) == (PATH, "!", 7)


def test_real_saved_answers(corpora, tmp_path):
    with KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest([corpora / "formats/gitlab4j", corpora / "formats/perceval/gitlab"], embed=False)
        decisions = {row["key"]: row["decision"] for row in kb.sql("SELECT key, decision FROM discussions")}
        inline = kb.sql("SELECT path, line FROM threads WHERE path IS NOT NULL")
    assert decisions["gitlab.com/fdroid/fdroiddata!1"] == "merged"
    assert "gitlab.com/fdroid/fdroiddata#639" in decisions
    assert inline == [{"path": "package.json", "line": 27}]

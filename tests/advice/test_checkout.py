"""Precedents and reviewers with a checkout."""

import pytest

from ingest.sources import git
from kb.errors import KnowledgeBaseError, UsageError
from kb.mcp.advice import AdviceTools
from kb.render import advice_markdown
from tests.advice.checkouts import GROWN, LINE, RING
from tests.advice.history import DAY, POINT, diff, inline, merged
from tests.made_up import feed, pull

DOUBLED = GROWN.replace("sizeof(*slots)", "sizeof(*slots) * 2")


@pytest.fixture
def wren(base, repository):
    """The lines of #7 are changed on a branch."""
    feed(base, pull([inline(1, line=LINE)], **merged(sha=repository.commit("Make room"))))
    repository.branch("double")
    repository.commit("Double the block", DOUBLED)
    return base


def origins(found):
    return [(each.discussion, each.lines) for hunk in found.hunks for each in hunk.origins]


@pytest.mark.parametrize("revision", ["HEAD", "double", "main..", "main...double", "HEAD~1..HEAD"])
def test_a_revision_or_a_range_is_a_change(wren, repository, revision):
    found = wren.precedents(revision, checkout=repository.root)
    assert ([each.text for each in found.hunks[0].precedents], origins(found)) == ([POINT], [("example/wren#7", 1)])
    people = wren.reviewers(revision, author="aquill", checkout=repository.root)
    assert (people.read_as, [each.name for each in people.reviewers]) == ("revision", ["bokoro"])


def test_a_diff_is_blamed_whether_or_not_it_is_committed(wren, repository):
    committed = repository.git("diff", "main...")
    assert origins(wren.precedents(committed, checkout=repository.root)) == [("example/wren#7", 1)]
    repository.git("checkout", "--quiet", "main")
    repository.ring.write_text(DOUBLED)
    assert origins(wren.precedents(repository.git("diff"), checkout=repository.root)) == [("example/wren#7", 1)]
    assert origins(wren.precedents(committed, checkout=repository.root, until="2001")) == []


def test_a_diff_of_another_tree_is_not_blamed(wren, repository):
    assert origins(wren.precedents(diff("-\tother();\n+\tanother();", line=LINE), checkout=repository.root)) == []


def test_an_origin_alone_is_not_worth_a_comment(base, repository):
    feed(base, pull(**merged(sha=repository.commit("Make room"))))
    repository.commit("Double the block", DOUBLED)
    found = base.precedents("HEAD", checkout=repository.root)
    assert (origins(found), advice_markdown.comment(found)) == ([("example/wren#7", 1)], "")


def test_a_commit_s_own_review_is_no_precedent(wren, repository):
    assert wren.precedents("main", checkout=repository.root).hunks == ()


def test_a_redo_is_known_by_the_reverted_commit_s_code(base, repository):
    feed(base, pull(**merged(sha=repository.commit("Make room"))))
    repository.commit("Take it back", RING)
    feed(base, pull(number=8, title="Revert the growth", body="Reverts #7. It hangs.", **merged(DAY)))
    repository.ring.write_text(GROWN)
    (hunk,) = base.precedents(repository.git("diff"), checkout=repository.root).hunks
    assert [(each.discussion, each.decision) for each in hunk.warnings] == [("example/wren#7", "reverted")]


def test_a_number_or_a_file_is_never_a_revision(wren, repository):
    for name in ("7", "src"):
        repository.git("branch", name)
    kinds = [wren.reviewers(name, checkout=repository.root).read_as for name in ("7", "src", "growth")]
    assert kinds == ["discussion", "paths", "description"]


@pytest.mark.parametrize(
    ("revision", "words"),
    [
        ("HEAD~9", "there is no revision"),
        ("main..nowhere", "there is no revision"),
        ("double..main", "changes nothing"),
        ("--stat", "does not start with a dash"),
        ("main..--stat", "does not start with a dash"),
    ],
)
def test_bad_revisions_are_named(wren, repository, revision, words):
    for method in (wren.precedents, wren.reviewers):
        with pytest.raises(KnowledgeBaseError, match=words):
            method(revision, checkout=repository.root)


def test_without_a_checkout_git_is_never_run(wren, repository, monkeypatch):
    change = repository.git("diff", "main...")
    monkeypatch.chdir(repository.root)
    monkeypatch.setattr(git, "run", lambda *_, **__: pytest.fail("git was run"))
    assert origins(wren.precedents(change)) == []
    for text in ("HEAD~1", "main..double", "HEAD@{1}", "0ae17e3"):
        with pytest.raises(UsageError, match="looks like a git revision"):
            wren.reviewers(text)


def test_mcp_resolves_only_in_the_checkout_that_it_was_started_in(wren, repository, monkeypatch, tmp_path):
    tools = AdviceTools(wren)
    monkeypatch.chdir(tmp_path)
    for options in ({"commit": "HEAD"}, {"function": "ring_grow"}):
        with pytest.raises(UsageError, match="takes no path"):
            tools.why(str(repository.root), **options)
    monkeypatch.chdir(repository.root)
    assert "Double the block" in tools.why(commit="HEAD")
    assert POINT in tools.precedents("main..")

import subprocess

import pytest

from kb import KnowledgeBase
from tests.advice.checkouts import repository as repository
from tests.derive.made_up import at, decision, derived, feed, patch, pull, reply, series

THREE = ["spill: count slots", "spill: reuse slots", "spill: test it"]
REASON = "It makes the scheduler hang on every build with debug info."


@pytest.fixture
def commit(repository, monkeypatch):
    """Commits, on a day, the change that the made-up patch `name` makes."""

    def make(message, name="other", path="lib/spill.c", day=5):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", at(day).isoformat())
        monkeypatch.setenv("GIT_AUTHOR_NAME", "Ana Moss")
        repository.commit(f"Reset {path}", "old\n", path)
        return repository.commit(message, f"{name}\n", path)

    return make


def read(base, root, **options):
    report = base.ingest(f"git:{root}", embed=False, **options)
    assert report.failures == []
    return report


def ending(base, name):
    found = decision(base, name)
    return found["decision"], found["basis"]


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("Reworded by the maintainer", "p"),
        ("spill: reuse slots", "mended"),
        ("Reworded\n\nMessage-ID: <p@example.org>", "mended"),
    ],
    ids=["patch id", "subject", "trailer"],
)
def test_a_commit_shows_that_an_unanswered_patch_landed(base, repository, commit, message, name):
    sha = commit(message, name)
    feed(base, patch("p"))
    assert read(base, repository.root).commits == 3
    assert ending(base, "p") == ("merged", "git")
    assert base.sql("SELECT sha FROM landed_patches") == [{"sha": sha}]
    assert base.sql("SELECT person, changes_merged FROM maintainers") == [{"person": "Ada Quill", "changes_merged": 1}]


def test_only_the_version_that_a_commit_came_from_is_merged_in_any_order(base, repository, commit, tmp_path):
    commit("spill: reuse slots", "b")
    mails = [patch("a"), patch("b", version=2, day=1)]
    read(base, repository.root)
    for each in mails:
        feed(base, each)
    assert [decision(base, name)["decision"] for name in "ab"] == ["superseded", "merged"]
    with KnowledgeBase(tmp_path / "other.db") as other:
        feed(other, *mails)
        read(other, repository.root)
        other.rebuild(embed=False)
        assert derived(other) == derived(base)


def test_a_series_is_merged_once_sync_finds_most_of_it(base, repository, commit):
    commit(THREE[0], "p1", "lib/1.c")
    feed(base, *series("p", THREE))
    read(base, repository.root)
    assert decision(base, "p")["decision"] == "undecided"
    assert "1 of 3 patches" in base.history("p@example.org").summary
    commit(THREE[2], "p3", "lib/3.c")
    assert base.sync(embed=False).commits == 2
    assert ending(base, "p") == ("merged", "git")
    assert [row["subject"] for row in base.sql("SELECT subject FROM landed_patches")] == THREE[::2]


def test_a_revert_counts_until_it_is_reverted(base, repository, commit):
    sha = commit("spill: reuse slots", "p")
    revert = commit(f'Revert "spill: reuse slots"\n\nThis reverts commit {sha}.\n\n{REASON}', day=6)
    feed(base, patch("p"), reply("p", "Applied, thanks!"))
    read(base, repository.root)
    assert (ending(base, "p"), decision(base, "p")["evidence"]) == (("reverted", "git"), f"{revert[:12]} {REASON}")
    commit(f"Try again\n\nThis reverts commit {revert}.", day=7)
    base.sync(embed=False)
    assert ending(base, "p") == ("merged", "git")


@pytest.mark.parametrize(("project", "expected"), [(None, "merged"), ("tern", "merged"), ("heron", "closed")])
def test_a_number_merges_a_closed_pull_request_of_the_named_project(base, repository, commit, project, expected):
    commit("Cache the register map (#1)", day=1)
    feed(base, pull(1, state="closed"))
    read(base, repository.root, project=project)
    assert decision(base, 1)["decision"] == expected


def test_a_commit_that_leaves_the_history_or_the_file_takes_its_effect_away(base, repository, commit):
    sha = commit("spill: reuse slots", "p")
    feed(base, patch("p"))
    read(base, repository.root)
    repository.git("reset", "--hard", "HEAD~")
    base.sync(embed=False)
    assert decision(base, "p")["decision"] == "undecided"
    repository.git("reset", "--hard", sha)
    base.sync(embed=False)
    assert decision(base, "p")["decision"] == "merged"
    base.forget(source=f"git:{repository.root}")
    assert (decision(base, "p")["decision"], base.sql("SELECT * FROM git_commits")) == ("undecided", [])


def test_a_forgotten_persons_commits_go_and_stay_gone(base, repository, commit):
    commit("spill: reuse slots", "p")
    feed(base, patch("p"))
    read(base, repository.root)
    base.forget(person="Ana Moss")
    base.sync(embed=False)
    assert base.sql("SELECT subject FROM git_commits") == [{"subject": "Start"}]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_gives_what_it_has(base, repository, commit, tmp_path, option):
    commit("spill: reuse slots", "p")
    repository.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", option, repository.root.as_uri(), clone], check=True)
    feed(base, patch("p"))
    read(base, clone)
    assert ending(base, "p") == ("merged", "git")


def test_a_folder_that_is_no_repository_is_a_failure_that_says_so(base, repository, tmp_path):
    (failure,) = base.ingest(f"git:{tmp_path}", embed=False).failures
    assert "not a git repository" in failure.cause

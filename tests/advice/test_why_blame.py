"""From a line to the commit that wrote it."""

import subprocess

import pytest

from kb.errors import KnowledgeBaseError
from tests.advice.checkouts import GROWN, LINE, RING, SLOTS, WANTED
from tests.advice.history import POINT, inline
from tests.made_up import feed, pull


@pytest.fixture
def wren(base):
    feed(base, pull([inline(1, line=LINE)]))
    return base


@pytest.fixture
def written(repository):
    return repository.commit("Make room (#7)")


def trail(found):
    return [*(each.sha for each in found.skipped), found.commit.sha]


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Use spaces", GROWN.replace("\t", "    ")),
        ("Line ends", GROWN.replace("\n", "\r\n")),
        ("Wrap at 60", GROWN.replace("ring->slots, ", "ring->slots,\n\t\t")),
        ("Run clang-format", GROWN.replace("wanted * sizeof(*slots)", "(wanted * sizeof(*slots))")),
    ],
)
def test_formatting_is_looked_past(wren, repository, written, subject, text):
    formatted = repository.commit(subject, text)
    assert trail(wren.why(repository.ring, LINE)) == [formatted, written]


@pytest.mark.parametrize(
    ("subject", "new"),
    [("Run clang-format", "wanted + sizeof(*slots)"), ("Swap the factors", "sizeof(*slots) * wanted")],
)
def test_a_change_of_meaning_is_not(wren, repository, written, subject, new):
    changed = repository.commit(subject, GROWN.replace("wanted * sizeof(*slots)", new))
    assert trail(wren.why(repository.ring, LINE)) == [changed]


def test_commenting_a_line_out_is_no_formatting(wren, repository, written):
    changed = repository.commit("Not yet", GROWN.replace("\tslots =", "// slots ="))
    assert trail(wren.why(repository.ring, LINE)) == [changed]


@pytest.mark.parametrize("name", [".git-blame-ignore-revs", "tools/ignored"])
def test_listed_revisions_are_ignored(wren, repository, written, name):
    renamed = repository.commit("Rename", GROWN.replace("wanted", "new_size"))
    repository.commit("List it", f"# A rename\n{'0' * 40}\nnonsense\n{renamed} # here\n", name)
    repository.git("config", "blame.ignoreRevsFile", "tools/ignored")
    assert trail(wren.why(repository.ring, LINE)) == [renamed, written]


def test_a_line_that_is_new_in_an_ignored_commit_stays_with_it(wren, repository, written):
    repository.commit("List it", f"{written}\n", ".git-blame-ignore-revs")
    assert trail(wren.why(repository.ring, LINE)) == [written]


def test_code_moved_to_another_file_is_followed(wren, repository, written):
    repository.ring.write_text(RING)
    moved = repository.commit("Split", f"void make_room(void)\n{{\n{WANTED}{SLOTS}}}\n", "lib/room.c")
    found = wren.why(repository.root / "lib" / "room.c", 4)
    assert (trail(found), found.commit.path, found.commit.line) == ([moved, written], "src/ring.c", LINE)
    assert [each.text for each in found.review.threads] == [POINT]


def test_a_renamed_file_with_an_odd_name_is_followed(wren, repository):
    written = repository.commit("Add (#7)", "one\ntwo\n", "-a [b] é.txt")
    repository.git("mv", "--", "-a [b] é.txt", "plain.txt")
    repository.git("commit", "--quiet", "--message", "Rename")
    commit = wren.why(repository.root / "plain.txt", 2).commit
    assert (commit.sha, commit.path) == (written, "-a [b] é.txt")


def test_lines_are_those_of_the_working_tree(wren, repository, written, monkeypatch):
    repository.ring.write_text(f"/* new */\n{GROWN}/* also new */\n")
    monkeypatch.chdir(repository.ring.parent)
    assert trail(wren.why("ring.c", LINE + 1)) == [written]
    fresh = wren.why("ring.c", 1)
    assert (fresh.code, fresh.commit, fresh.notices) == ("/* new */", None, ("This line is not committed yet.",))


def test_a_shallow_clone_does_not_credit_its_oldest_commit(wren, repository, written):
    repository.commit("Add notes (#7)", "notes\n", "NOTES")
    repository.git("clone", "--quiet", "--depth=1", repository.root.as_uri(), "../shallow")
    found = wren.why(repository.root.parent / "shallow" / "src" / "ring.c", LINE)
    assert (found.review, "git fetch --unshallow" in found.notices[0]) == (None, True)


def test_nothing_that_the_checkout_configures_is_run(wren, repository, written, tmp_path):
    repository.commit("Wrap", GROWN.replace("ring->slots, ", "ring->slots,\n\t\t"))
    repository.commit("Attributes", "* diff=ours filter=ours\n", ".gitattributes")
    repository.ring.write_text(repository.ring.read_text() + "/* edited */\n")
    ran = tmp_path / "ran"
    settings = "core.pager pager.blame core.fsmonitor diff.external diff.ours.command diff.ours.textconv gpg.program"
    for setting in [*settings.split(), "filter.ours.clean", "filter.ours.smudge"]:
        repository.git("config", setting, f"touch '{ran.as_posix()}'; cat")
    assert wren.why(repository.ring, LINE).commit.sha == written
    assert wren.why(repository.ring, 1).review is None
    assert not ran.exists()
    subprocess.run(["git", "-C", repository.root, "blame", "src/ring.c"], capture_output=True, input=b"")
    assert ran.exists(), "plain git would have run them"


def test_a_hook_s_repository_is_not_taken_for_the_file_s(wren, repository, written, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    assert wren.why(repository.ring, LINE).commit.sha == written


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("../loose.c", 1, "is not in a git checkout"),
        ("src/none.c", 1, "there is no file"),
        ("src", 1, "is a folder"),
        ("untracked.c", 1, "has never been committed"),
        ("logo.png", 1, "is a binary file"),
        ("src/ring.c", 0, "has no line 0"),
        ("src/ring.c", 9, "has no line 9: it has 8"),
    ],
)
def test_bad_places_are_named(wren, repository, name, line, words):
    repository.commit("Add a logo", "\0\1\n", "logo.png")
    for loose in ("../loose.c", "untracked.c"):
        (repository.root / loose).write_text("int x;\n")
    with pytest.raises(KnowledgeBaseError, match=words):
        wren.why(repository.root / name, line)


def test_without_git(wren, repository, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(KnowledgeBaseError, match="needs the git command"):
        wren.why(repository.ring, 1)


def test_a_copied_line_belongs_to_whoever_copied_it(wren, repository, written):
    copied = repository.commit("Shrink too", f"{GROWN}\nint ring_shrink(struct ring *ring)\n{{\n{WANTED}{SLOTS}}}\n")
    assert trail(wren.why(repository.ring, 15)) == [copied]
    assert trail(wren.why(repository.ring, LINE)) == [written]


def test_a_short_line_that_goes_in_one_place_and_comes_in_another_did_not_move(wren, repository, written):
    repository.ring.write_text(GROWN.replace("\t\treturn 0;\n", "\t\treturn spare;\n"))
    added = repository.commit("Add a stub", "int stub(void)\n{\n\treturn 0;\n}\n", "src/stub.c")
    assert trail(wren.why(repository.root / "src" / "stub.c", 3)) == [added]


LOOP = "def wade(pools):\n    for pool in pools:\n        probe(pool)\n        report(pool, pools)\n"
JOBS = "jobs:\n  test:\n    steps:\n    - run: make\n    timeout: 5\n"
RULE = "FLAGS = -O2 \\\n\t-Wall\nall:\n\tcc wade.c\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "line", "is_layout"),
    [
        ("wade.py", LOOP, LOOP.replace("    report", "report"), 4, False),
        ("wade.py", LOOP, LOOP.replace("    ", "\t"), 4, True),
        ("wade.py", LOOP, LOOP.replace("pool, ", "pool,\n               "), 5, True),
        ("ci.yml", JOBS, JOBS.replace("    timeout", "      timeout"), 5, False),
        ("ci.yml", JOBS, JOBS.replace("- run", "  - run"), 4, True),
        ("Makefile", RULE.replace("\tcc", "    cc"), RULE, 4, False),
        ("Makefile", RULE, RULE.replace("\t-Wall", "  -Wall"), 2, True),
    ],
)
def test_an_indent_is_layout_only_if_the_line_stays_in_its_block(
    wren, repository, path, before, after, line, is_layout
):
    first = repository.commit("Start to wade", before, path)
    (repository.root / path).write_text(after)
    if not is_layout:
        assert wren.why(repository.root / path, line).commit is None
    second = repository.commit("Mend the white space", after, path)
    assert trail(wren.why(repository.root / path, line)) == ([second, first] if is_layout else [second])

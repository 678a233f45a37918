import json

import pytest
from click.testing import CliRunner

from kb.cli import cli
from tests.advice.checkouts import LINE
from tests.advice.history import POINT, diff, inline
from tests.made_up import feed, pull, url


@pytest.fixture
def run(base, tmp_path, monkeypatch):
    feed(base, pull([inline(1, f"\x1b[2J\x07{POINT}", line=LINE)]))
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(cli, [*arguments, "--db", str(base.path)], stdin, catch_exceptions=False, color=True)

    return invoke


def test_precedents_reads_a_pipe_or_files_and_prints_no_escape_codes_of_a_comment(run, tmp_path):
    (tmp_path / "grow.patch").write_text(diff(), encoding="utf-16")
    piped = run("precedents", stdin=diff())
    assert all(words in piped.stdout for words in ("src/ring.c:40 in ring_grow", POINT, f"{url()}#discussion_r1"))
    assert "\x1b[2J" not in piped.stdout and "\x07" not in piped.stdout
    assert run("precedents", "grow.patch").stdout == run("precedents", "-", stdin=diff()).stdout == piped.stdout
    assert "1 of 2 hunks" in run("precedents", "grow.patch", "grow.patch").stdout


def test_precedents_as_json_and_markdown(run):
    found = json.loads(run("precedents", "--json", stdin=diff()).stdout)
    assert found["hunks"][0]["precedents"][0]["discussion"] == "example/wren#7"
    assert run("precedents", "--markdown", stdin=diff()).stdout.startswith("### ")
    silent = run("precedents", "--markdown", "--until", "2001", stdin=diff())
    assert (silent.exit_code, silent.stdout, silent.stderr[:18]) == (0, "", "Found no precedent")


def test_reviewers_tells_a_patch_from_a_file_that_is_changed(run, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "ring.c").write_text("int zebra;\n")
    (tmp_path / "change").write_text(diff())
    for arguments in (["src/ring.c"], ["src"], ["change"], ["grow", "the", "queue"], []):
        found = json.loads(run("reviewers", *arguments, "--author", "aquill", "--json", stdin=diff()).stdout)
        assert [each["name"] for each in found["reviewers"]] == ["bokoro"], arguments
    assert f"{url()}#discussion_r1" in run("reviewers", "src/ring.c").stdout


def test_why(run, repository):
    sha = repository.commit("Make room (#7)")
    printed = run("why", f"{repository.ring}:{LINE}").stdout
    assert all(words in printed for words in (sha[:12], 'The commit says "(#7)"', "Decision: ", POINT))
    assert json.loads(run("why", f"{repository.ring}:{LINE}:3", "--json").stdout)["review"]["link"] == "number"
    assert "If it was reviewed" in run("why", f"{repository.ring}:1").stdout


@pytest.mark.parametrize(
    ("arguments", "stdin", "code", "words"),
    [
        (["precedents"], "", 2, "the input is empty"),
        (["precedents"], b"\x89PNG\r\n\x1a\n\0\0\xff", 2, "the input is no diff"),
        (["precedents"], "diff --git a/a b/b\nrename from a\nrename to b\n", 0, "only binary files, renames"),
        (["precedents", "gone.patch"], "", 1, "there is no file gone.patch"),
        (["precedents", "."], "", 1, ". cannot be read"),
        (["precedents", "--json", "--markdown"], "", 2, "choose one"),
        (["reviewers", "gone.diff"], "", 1, "there is no file gone.diff"),
        (["reviewers", "#99"], "", 1, "no discussion '#99'"),
        (["why", "src/ring.c"], "", 2, "write PATH:LINE"),
    ],
)
def test_each_fault_gets_one_line(run, arguments, stdin, code, words):
    result = run(*arguments, stdin=stdin)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert words in result.stderr


def test_why_takes_a_range_a_function_or_a_commit(run, repository, monkeypatch):
    sha = repository.commit("Make room (#7)\n\nA full ring dropped packets.")
    monkeypatch.chdir(repository.root)
    places = {"src/ring.c:7-8": 8, "src/ring.c#L7-L8": 8, "src/ring.c:ring_grow": 10, "ring_grow()": 10, "HEAD": None}
    for place, end in places.items():
        assert json.loads(run("why", place, "--json").stdout)["end_line"] == end
        assert sha[:12] in run("why", place).stdout
    assert "| A full ring dropped packets." in run("why", sha).stdout
    assert "is no commit and no function" in run("why", "ring_shrink").stderr
    assert 'Read as commits that change 1 path ("Make room (#7)")' in run("reviewers", "HEAD").stdout

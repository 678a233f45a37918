import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from kb.cli import progress
from kb.cli.progress import Lines, figures
from tests.conftest import EXAMPLES
from tests.made_up import comment, feed, mail, pull
from tests.store.test_released_files import first_format


def test_ingest_ends_with_counts_and_names_each_failure(run, tmp_path):
    (tmp_path / "good.mbox").write_text(mail("a") + mail("b", "Other"))
    (tmp_path / "odd.bin").write_bytes(bytes(range(256)))
    result = run("ingest", "--no-embed", *(tmp_path / name for name in ("good.mbox", "odd.bin", "absent")))
    assert (result.exit_code, result.stdout) == (1, "2 added, 0 updated, 0 already there, 0 ignored, 2 failed\n")
    odd, absent = result.stderr.splitlines()
    assert "odd.bin" in odd and "format" in odd
    assert "absent" in absent and "no such file" in absent.lower()
    status = json.loads(run("status", "--json").stdout)
    assert status["counts"]["messages"] == 2
    assert [source["name"] for source in status["sources"]] == [str(tmp_path / "good.mbox")]


def test_ingest_reads_standard_input_and_reports_in_json(run):
    result = run("ingest", "-", "--no-embed", "--json", input=mail("a"))
    assert (result.exit_code, json.loads(result.stdout)["added"]) == (0, 1)
    assert run("sync", "--no-embed").stdout.startswith("0 added, 0 updated, 0 already there")


def test_without_the_model_all_is_stored_and_the_command_that_finishes_is_named(run, monkeypatch):
    from kb import ModelUnavailable
    from kb.search import embedding

    def unavailable(*_, **__):
        raise ModelUnavailable("the model could not be downloaded")

    monkeypatch.setattr(embedding, "embed", unavailable)
    result = run("ingest", EXAMPLES)
    assert result.exit_code == 1 and "reviewkb embed" in result.stderr
    found = run("search", "unroll")
    assert "example/tern#101" in found.stdout and "keyword" in found.stderr.lower()


def test_show_prints_the_digest_and_then_the_threads(run, examples):
    printed = run("show", "101").stdout
    assert printed.index("rejected by ivarnhagen") < printed.index("lib/Passes/Pipeline.cpp:61 in Pipeline::")
    assert "@@ -58" not in run("show", "101", "--digest").stdout
    assert json.loads(run("show", "101", "--json").stdout)["decision"] == "rejected"


def test_exit_codes(run, examples):
    assert run("status", "--check").exit_code == 0
    missing = run("show", "no-such-key")
    assert (missing.exit_code, missing.stderr.count("\n")) == (1, 1)
    assert [run(*arguments).exit_code for arguments in (["forget"], ["ingest"], ["unknown"])] == [2, 2, 2]


@pytest.mark.parametrize("command", ["show 7", "show 7 --json", "search ring --facets", "search ring --json", "status"])
def test_escape_codes_never_reach_the_terminal(run, base, command):
    hostile = "ring \x1b[2J\x1b]0;owned\x07 \x9b31m \u202e [bold]x[/bold]"
    inline = comment(1, f"b{hostile}", hostile, path=hostile, diff_hunk=f"@@ -1 +1 @@\n+{hostile}")
    feed(base, pull([inline], title=hostile, labels=[{"name": hostile}]), mail("a"), project=hostile)
    result = run(*command.split(), color=True)
    assert "ring" in result.stdout
    assert not [code for code in ("\x1b[2J", "\x1b]", "\x07", "\x9b", "\u202e") if code in result.output]


def test_progress_goes_on_from_one_task_to_the_next(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=iter([0, 0, 20, 30, 50, 60]).__next__))
    shown = Lines()
    for task, done, left in [("Reading", 0, None), ("Reading", 60, 80), *(("Deriving", n, 50 + n) for n in (0, 0, 30))]:
        shown.remaining(left)
        shown.progress(task, done, 90, "items")
    assert capsys.readouterr().err.splitlines() == [
        "Reading: 60 of 90 items, 3.0/s; 20% of all, 0:01:20 left",
        "Deriving: 0 of 90 items, 0.0/s; 50% of all, 0:00:50 left",
        "Deriving: 30 of 90 items, 1.0/s; 50% of all, 0:01:20 left",
    ]


def test_progress_has_a_rate():
    assert figures(20_000_000, 80_000_000, "bytes", 2e6) == "20 of 80 MB, 2.0/s"
    assert figures(5, None, "topics", 0) == "5 topics, 0.0/s"
    assert figures(1303, 1464, "discussions", 171.2) == "1,303 of 1,464 discussions, 171/s"


def start(base, *arguments):
    command = [sys.executable, "-m", "kb", *arguments, "--db", str(base.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(examples, form):
    with start(examples, "show", "101", *form) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_ends_quietly(base):
    with start(base, "ingest", "-", "--no-embed") as process:
        # More than a pipe holds, so that this returns only once the command is reading.
        process.stdin.write("".join(mail(f"m{n}", body="word " * 400) for n in range(100)).encode())
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1].decode()
    assert (process.returncode, errors.splitlines()[-1]) == (130, "Stopped. What was finished is kept.")
    assert "Traceback" not in errors


@pytest.mark.parametrize("command", ["status", "show 101", "history 124", "triage", "why a.c:1", "snapshot new.db"])
def test_a_command_that_only_reads_says_that_it_upgrades_the_file(run, base, monkeypatch, command):
    monkeypatch.chdir(base.path.parent)
    first_format(base)
    assert "Upgrading the file to format" in run(*command.split()).stderr

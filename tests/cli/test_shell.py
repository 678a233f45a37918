"""SQL, CSV, completion, the pager, and finding the file without being told."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from kb.cli import cli, database_path
from kb.render.csv import cell

ROOT = Path(__file__).parents[2]


def test_sql_prints_a_table_json_or_csv(run, examples):
    query = ["sql", "SELECT key, number FROM discussions WHERE number = :n", "-p", "n", "101"]
    assert run(*query).stdout == "key               number\n----------------  ------\nexample/tern#101  101\n"
    assert json.loads(run(*query, "--json").stdout) == [{"key": "example/tern#101", "number": 101}]
    assert run(*query, "--csv").stdout.splitlines() == ["key,number", "example/tern#101,101"]


def test_sql_keeps_the_header_of_no_rows_and_columns_of_one_name(run, examples):
    assert run("sql", "SELECT key FROM discussions WHERE 0", "--csv").stdout.strip() == "key"
    assert json.loads(run("sql", "-", "--json", input="SELECT 1 a, x'ff' a").stdout) == [{"a:1": 1, "a": "ff"}]


def test_sql_has_the_search_functions(run, examples):
    assert "example/tern" in run("sql", "SELECT search_messages('unroll', 3)", "--json").stdout


@pytest.mark.parametrize("query", ["DELETE FROM reviews", "SELECT nothing FROM reviews", "VACUUM INTO 'copy.db'"])
def test_sql_changes_nothing_and_says_why_it_failed(run, examples, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = examples.path.read_bytes()
    result = run("sql", query)
    assert result.exit_code and result.stderr.count("\n") == 1
    assert examples.path.read_bytes() == before and not Path("copy.db").exists()


def test_the_file_is_offered_to_sqlite_utils(examples):
    assert examples.database["discussions"].get("example/tern#101")["number"] == 101


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1 from me", "@SUM(A1)", "\t=1", "  =1", "\r=1", "＝1"])
def test_no_cell_runs_as_a_formula(run, examples, text):
    printed = run("sql", "SELECT :t AS '=t', -1 AS n", "-p", "t", text, "--csv").stdout_bytes.decode()
    assert list(csv.reader(io.StringIO(printed, newline=""))) == [["'=t", "n"], [f"'{text}", "-1"]]


def test_plain_cells_stay_as_they_are():
    assert [cell(value) for value in ("a=b", "", None, -2.5, ["x"])] == ["a=b", "", None, -2.5, '["x"]']


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("show example/tern#10", "example/tern#101"),
        ("search --reviewer iva", "ivarnhagen"),
        ("search --decision rej", "rejected"),
        ("search --topic loopu", "LoopUnroll"),
    ],
)
def test_completion_knows_the_files_names(examples, typed, offered):
    words = f"reviewkb {typed}"
    environment = {"_REVIEWKB_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    result = CliRunner(env=environment | {"REVIEWKB_DB": str(examples.path)}).invoke(cli, prog_name="reviewkb")
    assert result.stdout.splitlines() == [f"plain,{offered}"]


def test_in_a_checkout_the_file_is_found_above_or_in_the_config(tmp_path, monkeypatch):
    top = tmp_path / "checkout"
    (top / "src").mkdir(parents=True)
    (tmp_path / "reviews.db").touch()
    subprocess.run(["git", "init", "-q", top], check=True)
    monkeypatch.chdir(top / "src")
    assert database_path.default() == Path("reviews.db")
    (top / "reviews.db").touch()
    assert database_path.default() == top / "reviews.db"
    subprocess.run(["git", "config", "reviewkb.db", "data/tern.db"], check=True)
    assert database_path.default() == top / "data/tern.db"
    Path("reviews.db").touch()
    assert database_path.default() == Path("reviews.db")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("rows", "is_paged"), [(2, False), (200, True)])
def test_only_long_output_goes_to_the_pager(examples, tmp_path, rows, is_paged):
    ours, theirs = os.openpty()
    query = f"SELECT 'row' FROM messages, messages AS more LIMIT {rows}"
    environment = os.environ | {"PAGER": f"dd status=none of={tmp_path / 'paged'}", "LINES": "24", "COLUMNS": "80"}
    command = [sys.executable, "-m", "kb", "sql", query, "-d", examples.path]
    subprocess.run(command, stdin=theirs, stdout=theirs, env=environment, check=True)
    shown = (tmp_path / "paged").read_bytes() if is_paged else os.read(ours, 1000)
    os.close(ours), os.close(theirs)
    assert shown.count(b"row") == rows + 1


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_demo_keeps_a_file_with_corrections(examples, tmp_path):
    """`ingest` and `search` are left out: only the step that would delete the file is run."""
    (tmp_path / "venv/bin").mkdir(parents=True)
    command = tmp_path / "venv/bin/reviewkb"
    command.write_text(f'#!/bin/sh\n[ "$1" != correct ] || exec {sys.executable} -m kb "$@"\n')
    command.chmod(0o755)
    demo = ["make", "-f", ROOT / "Makefile", "-o", "venv/.installed", "demo", "VENV=venv"]
    for is_corrected in (False, True):
        if is_corrected:
            examples.correct("decision", "example/tern#101", "closed")
        shutil.copy(examples.path, tmp_path / "demo.db")
        subprocess.run(demo, cwd=tmp_path, check=True, capture_output=True)
        assert (tmp_path / "demo.db").exists() == is_corrected

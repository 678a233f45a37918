import csv
import io
import json

import pytest
from click.testing import CliRunner

from kb.cli import cli
from kb.fields import FIELDS
from tests.search.archive import SMALL, discussion, ingest, said


def run(base, *arguments):
    return CliRunner().invoke(cli, [arguments[0], "--db", str(base.path), *arguments[1:]])


def test_a_hit_is_printed_with_its_code_and_decision(small):
    assert run(small, "search", "valid", "slot", "--by", "message", "-n", "1", "--mode", "keyword").stdout.splitlines()[
        :7
    ] == [
        " 1. [Scheduler] Undo sinking when occupancy drops [merged]",
        "    noor (reviewer) · 2024-03-02 · example/wren#1 · Scheduler · thread accepted",
        "    lib/sched/Stage.cpp:11 · PreRARematStage::rollback",
        "    | @@ -10,3 +10,4 @@",
        "    |  void PreRARematStage::rollback(int slot) {",
        "    | +  restore_live_range(slot);",
        "    Is the old slot still valid here?",
    ]


def test_facets_say_what_they_count(small):
    printed = run(small, "search", "--reviewer", "pia", "--facets").stdout
    assert "Counts are of discussions, among the 2 found." in printed
    assert "year      2024 (1), 2023 (1)" in printed


def test_json_goes_to_stdout_and_notices_to_stderr(base, fake_models):
    ingest(base, *SMALL, embed=False)
    result = run(base, "search", "mutex", "--json")
    answer = json.loads(result.stdout)
    assert (answer["hits"][0]["author"], answer["facets"]["decision"]) == ("pia", {"merged": 1})
    assert "reviewkb embed" in result.stderr
    assert json.loads(run(base, "embed", "--json").stdout)["embedded"] == 12
    assert run(base, "search", "mutex").stderr == ""


def test_a_query_may_start_with_a_minus_sign(small):
    assert "try -Wall" in run(small, "search", "-Wall").stdout
    assert run(small, "search", "mutex", "--reviewr", "pia").exit_code == 2


def test_mistakes_get_one_line(small):
    unknown, invalid = run(small, "search", "--reviewer", "nooor"), run(small, "search", "since:soon")
    assert (unknown.exit_code, unknown.stderr.count("\n"), "noor" in unknown.stderr) == (1, 1, True)
    assert (invalid.exit_code, invalid.stderr.count("\n")) == (2, 1)


def test_escape_codes_never_reach_the_terminal(small):
    evil = "zebra \x1b]0;title\x07 \x1b[2J \x9b31m"
    ingest(small, discussion(3, evil, evil, said("x", evil, evil, path=evil, line=1, hunk=f"@@ -1 +1 @@\n+{evil}")))
    ingest(small, discussion(4, "zebra title", "zebra title"))
    printed = run(small, "search", "zebra", "--facets").stdout + run(small, "similar", "4").stdout
    assert "likeness" in printed
    assert not set(printed) & set("\x1b\x07\x9b")


def test_the_terminal_lists_discussions_and_json_lists_messages(small):
    assert run(small, "search", "valid", "slot", "--mode", "keyword").stdout.splitlines()[:3] == [
        " 1. [Scheduler] Undo sinking when occupancy drops [merged]",
        "    example/wren#1 · otto · 2024-03-01",
        '    - noor: "Is the old slot still valid here?"',
    ]
    assert json.loads(run(small, "search", "slot", "--json").stdout)["hits"][0]["ref"] == "example/wren#1#remat"
    assert json.loads(run(small, "search", "slot", "--json", "--by", "discussion").stdout)["hits"][0]["versions"]


@pytest.mark.parametrize("by", ["discussion", "message"])
def test_csv_runs_no_formula(small, by):
    ingest(small, discussion(3, "=zebra()", "@zebra, twice"))
    (row,) = csv.DictReader(io.StringIO(run(small, "search", "zebra", "--csv", "--by", by).stdout))
    assert (row["title"], row.get("snippet") or row["hits"]) == ("'=zebra()", "'@zebra, twice")


def test_every_field_is_an_option(small):
    printed = run(small, "search", "--help").stdout
    assert [name for name in FIELDS if f"--{name} " not in printed] == []


def test_sqlite_utils_searches_the_messages(small):
    from sqlite_utils.cli import cli as sqlite_utils

    found = CliRunner().invoke(sqlite_utils, ["search", str(small.path), "messages", "sluggish"])
    assert [row["ref"] for row in json.loads(found.stdout)] == ["example/wren#1#mutex"]

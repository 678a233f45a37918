"""The server as a process, through the SDK's own client."""

import asyncio
import os
import subprocess
import sys

import pytest

from kb.mcp import answers
from tests.advice.checkouts import LINE, repository  # noqa: F401
from tests.advice.history import POINT, diff, inline, merged
from tests.made_up import comment, feed, pull, url

pytest.importorskip("mcp.server.mcpserver")

from mcp import Client, StdioServerParameters

from kb.mcp.server import build

LINK = f"{url()}#discussion_r1"


def converse(server, *calls):
    """The tools, and for each call whether it failed and its text."""

    async def talk():
        async with Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            return (await client.list_tools()).tools, [(each.is_error, each.content[0].text) for each in results]

    return asyncio.run(talk())


def test_every_tool_over_stdio(base, repository):  # noqa: F811
    feed(base, pull([inline(1, line=LINE)], **merged()))
    repository.commit("Make room (#7)")
    before = base.path.read_bytes()
    arguments = ["-m", "kb", "mcp", "--db", str(base.path)]
    tools, results = converse(
        StdioServerParameters(command=sys.executable, args=arguments, cwd=repository.root, env=dict(os.environ)),
        ("show", {"key": "example/wren#99"}),
        ("search", {"query": "overflows reviewer:bokoro"}),
        ("show", {"key": "7", "page": 1}),
        ("precedents", {"diff": diff()}),
        ("reviewers", {"change": "src/ring.c", "author": "aquill"}),
        ("why", {"path": "src/ring.c", "line": LINE}),
        ("triage", {}),
    )
    assert [tool.name for tool in tools] == [
        "search",
        "history",
        "show",
        "triage",
        "conventions",
        "precedents",
        "reviewers",
        "why",
    ]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert results[0][0] and "no discussion 'example/wren#99'" in results[0][1]
    assert [(failed, LINK in text) for failed, text in results[1:6]] == [(False, True)] * 5
    assert results[6][1].startswith("0 open proposals")
    assert base.path.read_bytes() == before


def test_a_digest_comes_first_and_the_conversation_in_pages(examples):
    _, [(_, digest), (_, page)] = converse(
        build(examples), ("show", {"key": "101"}), ("show", {"key": "101", "page": 1})
    )
    assert "Decision: rejected by ivarnhagen" in digest and "/pull/101#issuecomment-" in digest
    assert "lib/Passes/Pipeline.cpp" in page


def test_answers_are_bounded_whatever_is_stored(base):
    long = f"\x1b[2J{POINT} " * 200
    talk = [comment(number, f"person{number}", long) for number in range(100, 140)]
    points = [inline(number, f"{number} {long}", path=f"src/ring{number}.c") for number in range(1, 40)]
    feed(base, pull([*talk, *points], title="Grow " * 5000))
    change = "".join(diff(path=f"src/ring{number}.c") for number in range(1, 40))
    _, results = converse(
        build(base),
        ("search", {"query": "overflows", "limit": 15}),
        ("show", {"key": "7"}),
        ("show", {"key": "7", "page": 2}),
        ("precedents", {"diff": change}),
    )
    assert all(not failed and len(text) <= answers.LONGEST and "\x1b" not in text for failed, text in results)
    assert results[2][1].count("\n- ") == 10
    assert "Cut here" in results[3][1]


def test_faults_reach_the_assistant_in_words(examples, tmp_path):
    _, results = converse(
        build(examples),
        ("precedents", {"diff": "no diff at all"}),
        ("why", {"path": str(tmp_path / "gone.c"), "line": 1}),
        ("search", {"query": "decision:maybe"}),
        ("search", {"query": "loops", "limit": 10_000}),
    )
    expected = ["is no diff", "there is no file", "there is no decision", "less than or equal to 15"]
    assert [(failed, words in text) for (failed, text), words in zip(results, expected, strict=True)] == [
        (True, True)
    ] * 4


def test_a_missing_file_is_told_at_once(tmp_path):
    command = [sys.executable, "-m", "kb", "mcp", "--db", tmp_path / "none.db"]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (1, "")
    assert "does not exist" in done.stderr

import os
import sys

import pytest

from ingest.forges.github.client import hosts
from ingest.items import BadInput
from tests.forge import dumps
from tests.forge.github_server import TOKEN
from tests.forge.live import Follower
from tests.servers import Reply, Server

PUBLIC = "https://api.github.com/graphql"
CORPORATE = "https://git.example.org/api/graphql"
WORKFLOW = {"GITHUB_API_URL": "https://git.example.org/api/v3", "GITHUB_TOKEN": "t"}


@pytest.mark.parametrize(
    ("source", "settings", "api", "token"),
    [
        ("github:o/r", {"GITHUB_TOKEN": "t\n", "GH_TOKEN": "u"}, PUBLIC, "t"),
        ("https://www.github.com/o/r.git", {"GH_TOKEN": "u"}, PUBLIC, "u"),
        ("http://github.com/o/r/pulls?q=is:pr", {"GH_TOKEN": "u"}, PUBLIC, "u"),
        ("github:o/r", {"GITHUB_API_URL": "https://api.github.com", "GITHUB_TOKEN": "t"}, PUBLIC, "t"),
        ("github:o/r", {"GH_ENTERPRISE_TOKEN": "e"}, PUBLIC, None),
        ("https://git.example.org/o/r", {"GITHUB_TOKEN": "t", "GH_ENTERPRISE_TOKEN": "e"}, CORPORATE, None),
        ("github:o/r", {"GH_HOST": "git.example.org", "GH_ENTERPRISE_TOKEN": "e"}, CORPORATE, "e"),
        ("github:o/r", {"GH_HOST": "git.example.org", "GITHUB_TOKEN": "t"}, CORPORATE, None),
        ("https://github.com/o/r", {"GH_HOST": "git.example.org", "GITHUB_TOKEN": "t"}, PUBLIC, "t"),
        ("github:o/r", WORKFLOW, CORPORATE, "t"),
        ("https://git.example.org/o/r/pull/3#issuecomment-4", WORKFLOW, CORPORATE, "t"),
        ("https://github.com/o/r", WORKFLOW, PUBLIC, None),
        ("github:o/r", {"GITHUB_GRAPHQL_URL": CORPORATE, "GH_TOKEN": "u"}, CORPORATE, "u"),
        ("https://other.ghe.com/o/r", {"GITHUB_TOKEN": "t"}, "https://api.other.ghe.com/graphql", None),
        ("github:o/r", {"GH_HOST": "own.ghe.com", "GH_TOKEN": "u"}, "https://api.own.ghe.com/graphql", "u"),
        (
            "http://git.example.org/o/r",
            {"GH_HOST": "git.example.org", "GH_ENTERPRISE_TOKEN": "e"},
            "http://git.example.org/api/graphql",
            None,
        ),
    ],
)
def test_a_token_is_chosen_only_for_its_own_host(no_settings, monkeypatch, source, settings, api, token):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    target = hosts.target(source)
    assert (target.repository, target.graphql, hosts.token(target)) == ("o/r", api, token)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a script")
def test_gh_is_asked_for_that_hosts_token_and_sees_no_other(no_settings, monkeypatch, tmp_path):
    program = tmp_path / "gh"
    program.write_text(
        f"#!{sys.executable}\nimport os, sys\nprint(os.environ.get('GH_ENTERPRISE_TOKEN', sys.argv[1:]))\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for another server")
    asked = hosts.token(hosts.target("https://git.example.org/o/r"))
    assert asked == str(["auth", "token", "--hostname=git.example.org"])


def test_enterprise_by_its_url(github, monkeypatch):
    monkeypatch.delenv("GITHUB_API_URL")
    monkeypatch.setenv("GH_HOST", github.server.url.removeprefix("http://"))
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    github.add(dumps.backup(7, html_url="https://git.example.org/example/heron/pull/7"))
    follower = Follower(f"{github.server.url}/example/heron")
    events = follower.run()
    assert follower.records[7].key == "git.example.org/example/heron#7"
    assert github.server.paths()[-1] == "/api/graphql"
    assert TOKEN not in repr(events)


def test_a_server_that_only_the_source_names_gets_no_token(github, monkeypatch):
    monkeypatch.delenv("GITHUB_API_URL")
    github.add(dumps.backup(7))
    assert len(dumps.parsed(Follower(f"{github.server.url}/example/heron/pull/7").run())) == 1
    assert not any("authorization" in call.headers for call in github.server.calls)


def test_a_redirect_to_another_server_loses_the_token(github):
    with Server(lambda call: Reply(401)) as other:
        github.server.fail(Reply(307, headers={"Location": f"{other.url}/graphql"}))
        with pytest.raises(BadInput):
            Follower("github:example/heron").run()
    assert "authorization" not in other.calls[0].headers


@pytest.mark.parametrize(("token", "cause"), [("", "only with a token"), ("stale", "not accepted")])
def test_signing_in_is_explained(github, monkeypatch, token, cause):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    with pytest.raises(BadInput, match=f"{cause}: set GITHUB_TOKEN or run `gh auth login`"):
        Follower("github:example/heron").run()

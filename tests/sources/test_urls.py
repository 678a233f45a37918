import gzip
import json
from datetime import date

import httpx
import pytest

from ingest import http, sources
from ingest.forges.discourse import client as discourse
from ingest.forges.github import client as github
from ingest.items import BadInput, Checkpoint, Ignored, Item, Request
from ingest.sources import hyperkitty, pipermail, public_inbox
from tests.servers import CUT_OFF, Reply, Server
from tests.sources.list_servers import HyperKitty, Pipermail, PublicInbox
from tests.sources.samples import Read, mail, mbox, name_of

PAGE = "<!DOCTYPE html><html><body>Welcome</body></html>"
TWO = mbox(mail("a"), mail("b"))


@pytest.fixture
def reader_of(monkeypatch):
    """Tells which module a URL is handed to, without letting that module fetch anything."""
    readers = [(discourse, "read"), (github, "read"), (hyperkitty, "read"), (public_inbox, "read")]
    for module, function in [*readers, (pipermail, "read_volume")]:
        name = module.__name__.removesuffix(".client").rpartition(".")[2]
        monkeypatch.setattr(module, function, lambda request, name=name: iter([Ignored(request.source, name)]))
    return lambda url: Read(url).ignored[0].cause


@pytest.mark.parametrize(
    ("url", "reader"),
    [
        ("github:example/tern", "github"),
        ("https://github.com/example/tern", "github"),
        ("https://www.github.com/example/tern.git", "github"),
        ("https://github.com/example/tern/pulls?q=is:open", "github"),
        ("https://git.example.org/example/tern/pull/7/files#diff-1", "github"),
        ("https://forum.example.org/t/some-topic/42/3", "discourse"),
        ("https://example.org/forum/t/42.json", "discourse"),
        ("https://forum.example.org/c/compiler/back-ends/7", "discourse"),
        ("https://example.org/hyperkitty/list/dev@example.org", "hyperkitty"),
        ("https://example.org/list/dev%40example.org/thread/ABC234/#DEF", "hyperkitty"),
        ("https://example.org/pipermail/dev/Week-of-Mon-20230911/", "pipermail"),
        ("https://example.org/pipermail/dev/2023.txt.gz", "pipermail"),
        ("https://lore.kernel.org/io-uring/", "public_inbox"),
        ("https://example.org/dev/?q=s:fix", "public_inbox"),
        ("https://example.org/dev/1234.5@example.org/T/#t", "public_inbox"),
    ],
)
def test_by_shape_without_asking(reader_of, monkeypatch, url, reader):
    monkeypatch.delattr(http, "Client")
    assert sources.is_remote(url)
    assert reader_of(url) == reader


@pytest.mark.parametrize(
    ("path", "answers", "reader"),
    [
        ("/", {"/": Reply(body='<html><meta name="generator" content="Discourse 3.2">')}, "discourse"),
        ("/latest", {"/latest": Reply(body=PAGE, headers={"X-Discourse-Route": "list/latest"})}, "discourse"),
        ("", {"/latest.json": Reply(json={"topic_list": {}})}, "discourse"),
        ("/latest.json", {"/latest.json": Reply(json={"topic_list": {}})}, "discourse"),
        ("/o/r", {"/o/r": Reply(body=PAGE, headers={"X-GitHub-Enterprise-Version": "3.9"})}, "github"),
        ("/o/r", {"/o/r": Reply(body=PAGE), "/api/v3/meta": Reply(json={})}, "github"),
        ("/o/r.js", {"/api/graphql": Reply(401, json={"message": "Requires authentication"})}, "github"),
        ("/o/r", {"/o/r": Reply(404, json={"message": "Not Found"}), "/api/v3/meta": Reply(json={})}, "github"),
        (
            "/pipermail/dev/",
            {"/pipermail/dev/": Reply(302, headers={"Location": "/list/dev@example.org/"})},
            "hyperkitty",
        ),
    ],
)
def test_by_what_the_server_answers(reader_of, path, answers, reader):
    with Server(lambda call: answers.get(call.path, Reply(404))) as server:
        assert reader_of(server.url + path) == reader


@pytest.mark.parametrize("path", ["/dump", "/files/dev@example.org.mbox.gz", "/2024/03.txt"])
def test_a_file_is_fetched_once_and_read_again_only_when_changed(path):
    with Server(lambda call: Reply(body=gzip.compress(TWO, mtime=0))) as server:
        read = Read(server.url + path)
        assert (read.names, server.paths()) == (["a", "b"], [path])
        assert Read(server.url + path, cursor=read.cursor).items == []
        server.fail(CUT_OFF, Reply(body=mbox(mail("c"))))
        assert Read(server.url + path, cursor=read.cursor).names == ["c"]


def test_a_dump_in_utf16_under_a_bare_name():
    with Server(lambda call: Reply(body='{"reviewkb": 1, "key": "k"}'.encode("utf-16"))) as server:
        assert [item.format for item in Read(server.url + "/dump").items] == ["jsonl"]


def test_a_password_in_a_url_is_used_and_not_kept():
    with Server(lambda call: Reply(body=TWO)) as server:
        read = Read(server.url.replace("//", "//ada:secret@") + "/dev.mbox")
    assert server.calls[0].headers["authorization"].startswith("Basic ")
    assert read.names == ["a", "b"]
    assert "secret" not in str(read.events)


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply(body=PAGE), "is no archive"), (Reply(404), "404"), (Reply(503), "503")]
)
def test_a_url_of_nothing_readable(reply, cause):
    with Server(lambda call: reply) as server, pytest.raises(BadInput, match=cause):
        Read(server.url + "/some/page")


@pytest.mark.parametrize("url", ["http://", "https://[::1/", "http://127.0.0.1:port/", "http://127.0.0.1:99999/"])
def test_a_malformed_url(url, monkeypatch):
    monkeypatch.delattr(httpx.Client, "send")
    with pytest.raises(BadInput, match="not a valid URL"):
        Read(url)


@pytest.mark.parametrize("kind", [Pipermail, HyperKitty, PublicInbox])
def test_an_interruption_at_any_checkpoint_loses_nothing_and_repeats_little(kind):
    mails = {f"m{month}": date(2023, month, 9) for month in range(7, 13)} | {"new": date(2024, 3, 19)}
    with Server(kind(mails)) as server:
        url, before = server.url + kind.path, []
        for event in list(sources.read(Request(source=url))):
            if isinstance(event, Item):
                before.append(name_of(event))
            elif isinstance(event, Checkpoint):
                after = Read(url, cursor=json.loads(json.dumps(event.cursor))).names
                assert set(before + after) == set(mails)
                assert set(before) & set(after) <= {"new"}

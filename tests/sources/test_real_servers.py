"""Syncs from Debian's public-inbox and HyperKitty on loopback, since our imitations share our assumptions."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import httpx
import pytest

from ingest import formats, sources
from ingest.items import Item, Request
from kb import KnowledgeBase
from tests.sources.samples import mail, mbox

SYSTEM_PYTHON = "/usr/bin/python3"
LOAD_INBOX = """
use PublicInbox::Config; use PublicInbox::InboxWritable;
PublicInbox::InboxWritable->new(PublicInbox::Config->new->lookup_name('dev'))->import_mbox(\\*STDIN, 'mboxrd');
"""
MESSAGES = """SELECT ref, discussion, parent, author, created_at, subject, text, stance FROM messages ORDER BY ref"""
DISCUSSIONS = "SELECT key, kind, title, author, decision FROM discussions ORDER BY key"

needs_public_inbox = pytest.mark.skipif(not shutil.which("public-inbox-httpd"), reason="public-inbox is not installed")
needs_hyperkitty = pytest.mark.skipif(
    not Path("/usr/lib/python3/dist-packages/hyperkitty").is_dir(), reason="python3-django-hyperkitty is not installed"
)


@pytest.fixture(autouse=True)
def clock():
    """The real day, which the servers go by too."""


@pytest.fixture(scope="module")
def sample(corpora, tmp_path_factory):
    """An mbox of two runs of a real list's mail, months apart.

    HyperKitty drops References and all but the first mail with an id, so the mails that need those are left out.
    """
    items = [event for event in sources.read(Request(source=str(corpora / "io-uring"))) if isinstance(event, Item)]
    mails = {}
    for item in items[-1600:-1500] + items[-100:]:
        envelope = formats.parse(item.format, item.data)[0].envelope
        if all(parent in mails for parent in envelope.references):
            mails.setdefault(envelope.message_id, re.sub(rb"\n(>*From )", rb"\n>\1", item.data))
    assert len(mails) > 80
    path = tmp_path_factory.mktemp("sample") / "dev.mbox"
    path.write_bytes(b"\n".join(mails.values()))
    return path


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def public_inbox(folder, mails, level):
    env = os.environ | {"HOME": str(folder), "PI_CONFIG": str(folder / "config")}
    init = ["public-inbox-init", "-V2", "-L", level, "dev", folder / "dev", "http://127.0.0.1/dev", "dev@example.org"]
    subprocess.run(init, env=env, check=True, capture_output=True)
    subprocess.run(["perl", "-e", LOAD_INBOX], input=mails, env=env, check=True, capture_output=True)
    # It takes the socket as systemd would give it. Without `-l` it listens on every interface.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        start = f"LISTEN_PID=$$ LISTEN_FDS=1 exec public-inbox-httpd -W0 -l {address} 3<&0 </dev/null"
        with running(["sh", "-c", start], stdin=listener, env=env, stderr=subprocess.DEVNULL):
            yield f"http://{address}/dev/"


@contextmanager
def hyperkitty(folder, path):
    command = [SYSTEM_PYTHON, "-I", Path(__file__).with_name("hyperkitty_site.py"), folder, path]
    with running(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()


def records(path, source):
    with KnowledgeBase(path) as base:
        assert base.ingest(source, project="dev", embed=False).failures == []
        assert base.sync(embed=False).added == 0
        return base.sql(MESSAGES), base.sql(DISCUSSIONS)


def first_link(path):
    with KnowledgeBase(path) as base:
        return base.sql("SELECT url FROM messages ORDER BY ref")[0]["url"]


@needs_public_inbox
@pytest.mark.parametrize("level", ["full", "basic"])
def test_a_public_inbox_with_or_without_a_search_index_gives_the_records_of_its_mbox(sample, tmp_path, level):
    with public_inbox(tmp_path, sample.read_bytes(), level) as url:
        assert records(tmp_path / "live.db", url) == records(tmp_path / "file.db", sample)


@needs_public_inbox
def test_a_public_inbox_gives_a_thread_a_query_and_links_that_it_answers(tmp_path):
    mails = mbox(mail("beak", day=date(2024, 1, 5)), mail("wing", day=date(2024, 2, 5)))
    with public_inbox(tmp_path, mails, "full") as url:
        for number, source in enumerate([f"{url}wing@example.org/", f"{url}?q=m:wing@example.org"]):
            messages, _ = records(tmp_path / f"{number}.db", source)
            assert [row["ref"] for row in messages] == ["wing@example.org"]
            assert httpx.get(first_link(tmp_path / f"{number}.db")).status_code == 200


@needs_hyperkitty
def test_hyperkitty_gives_the_records_of_its_mbox(sample, tmp_path):
    with hyperkitty(tmp_path, sample) as url:
        live, saved = records(tmp_path / "live.db", url), records(tmp_path / "file.db", sample)
    # It drops `format=flowed`, which alone tells that an indent has one space too many.
    for row in (*live[0], *saved[0]):
        row["text"] = row["text"].split()
    assert live == saved


@needs_hyperkitty
def test_a_mail_that_breaks_hyperkittys_export_costs_only_its_day(tmp_path):
    days = {
        "older": date(2024, 1, 9),
        "before": date(2024, 2, 9),
        "BREAKS": date(2024, 2, 10),
        "after": date(2024, 2, 11),
    }
    (tmp_path / "dev.mbox").write_bytes(mbox(*(mail(name, day=day) for name, day in days.items())))
    with hyperkitty(tmp_path, tmp_path / "dev.mbox") as url, KnowledgeBase(tmp_path / "live.db") as base:
        (failure,) = base.ingest(url, embed=False).failures
        assert "start=2024-02-10&end=2024-02-11" in failure.location
        assert [row["ref"].partition("@")[0] for row in base.sql(MESSAGES)] == ["after", "before", "older"]
        assert httpx.get(first_link(tmp_path / "live.db")).status_code == 200

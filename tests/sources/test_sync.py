"""Live list archives, all the way into a knowledge base."""

from datetime import date

import pytest

from kb import KnowledgeBase
from kb.progress import Reporter
from tests.servers import PASS, Reply, Server
from tests.sources.list_servers import HyperKitty, Pipermail, PublicInbox
from tests.sources.samples import mail, mbox

MAILS = {"old": date(2023, 6, 5), "jan": date(2024, 1, 5), "feb": date(2024, 2, 5), "mar": date(2024, 3, 18)}


@pytest.fixture(params=[Pipermail, HyperKitty, PublicInbox])
def server(request):
    with Server(request.param(dict(MAILS))) as server:
        server.list = server.url + request.param.path
        yield server


def stored(base):
    return {row["ref"].partition("@")[0] for row in base.sql("select ref from messages")}


def test_ingest_then_sync_adds_only_the_new_mail(base, server):
    report = base.ingest([server.list], embed=False)
    assert (report.added, report.already_there, report.failures) == (4, 0, [])
    assert base.sql("select distinct project from discussions") == [{"project": "tern-dev"}]
    assert base.sync(embed=False).added == 0

    server.answer.mails["new"] = date(2024, 3, 20)
    server.calls.clear()
    report = base.sync(embed=False)
    assert (report.added, report.failures, stored(base)) == (1, [], {*MAILS, "new"})
    assert len(server.calls) <= 2


def test_since_is_remembered(base, server):
    base.ingest([server.list], since="2024-02-01", embed=False)
    base.sync(embed=False, full=True)
    assert stored(base) == {"feb", "mar"}


def test_a_server_that_goes_down_half_way_is_taken_up_where_it_was_left(base, server):
    server.fail(PASS, PASS, *[Reply(503)] * 15)
    assert base.ingest([server.list], embed=False).failures
    assert stored(base) == {"mar"}
    report = base.sync(embed=False)
    assert (report.added, report.failures, stored(base)) == (3, [], set(MAILS))


def test_sync_goes_on_after_ctrl_c(base, server):
    class Impatient(Reporter):
        def progress(self, task, done, total, unit):
            if done:
                raise KeyboardInterrupt

    with KnowledgeBase(base.path, reporter=Impatient()) as first, pytest.raises(KeyboardInterrupt):
        first.ingest([server.list], embed=False)
    assert base.sync(embed=False).added == 3
    assert stored(base) == set(MAILS)


def test_a_topic_brings_replies_that_were_fetched_before_their_thread_began(base):
    def volume(*mails):
        return Reply(body=mbox(*mails))

    answers = {
        "/dev/": Reply(body='<html><a href="2024-March.txt">[ 1 KB ]</a><a href="2024-February.txt">[ 1 KB ]</a>'),
        "/dev/2024-March.txt": volume(mail("reply", headers="In-Reply-To: <rfc@example.org>\n"), mail("other")),
        "/dev/2024-February.txt": volume(mail("rfc", day=date(2024, 2, 5)).replace(b"About", b"[Wren] About")),
    }
    with Server(lambda call: answers.get(call.path, Reply(404))) as server:
        base.ingest(server.url + "/dev/", topics="wren", embed=False)
        assert base.sync(embed=False).failures == []
    assert stored(base) == {"rfc", "reply"}

from datetime import date, timedelta

import pytest

from ingest.items import BadInput
from tests.servers import Reply, Server
from tests.sources.list_servers import CHALLENGE, PublicInbox
from tests.sources.samples import Read


@pytest.fixture
def server():
    mails = {"old": date(1999, 1, 1), "fix": date(2024, 1, 5), "fix-re": date(2024, 2, 9), "new": date(2024, 3, 19)}
    with Server(PublicInbox(mails)) as server:
        server.list = server.url + PublicInbox.path
        yield server


def queries(server):
    asked = [call.get("q") for call in server.calls if call.method == "POST"]
    server.calls.clear()
    return asked


def test_a_whole_inbox_in_few_requests_with_each_mail_once(server):
    server.answer.mails |= {f"d{days}": date(2024, 3, 21) - timedelta(days) for days in range(400)}
    read = Read(server.list)
    assert sorted(read.names) == sorted(server.answer.mails)
    assert {item.project for item in read.items} == {"tern-dev"}
    assert len(queries(server)) < 10


@pytest.mark.parametrize("front_page", [CHALLENGE, Reply(404)])
def test_an_inbox_is_recognised_without_its_front_page(server, front_page):
    server.fail(front_page)
    read = Read(server.list)
    assert len(read.items) == 4
    queries(server)
    Read(server.list, cursor=read.cursor)
    assert len(server.calls) == 1


def test_since_becomes_a_range_of_received_time(server):
    assert Read(server.list, since="2024-02-01").names == ["new", "fix-re"]
    assert queries(server) == ["rt:2024-02-20..", "rt:2024-01-31..2024-02-21"]


@pytest.mark.parametrize("tail", ["", "/", "/T/#u", "/t/", "/raw", "/t.mbox.gz"])
def test_one_thread_and_its_later_replies(server, tail):
    url = f"{server.list}fix@example.org{tail}"
    read = Read(url)
    assert (read.names, server.paths()) == (["fix", "fix-re"], ["/tern-dev/fix@example.org/t.mbox.gz"])
    server.answer.mails["fix-more"] = date(2024, 3, 20)
    assert "fix-more" in Read(url, cursor=read.cursor).names


def test_a_slash_in_a_message_id_stays_escaped(server):
    server.answer.mails["a/b"] = date(2024, 3, 1)
    assert Read(f"{server.list}a%2Fb@example.org/").names == ["a/b"]


def test_a_query_asks_for_whole_threads(server):
    read = Read(f"{server.list}?q=s%3Afix")
    assert (read.names, server.calls[0].get("t"), queries(server)) == (["fix", "fix-re"], "1", ["s:fix"])


def test_a_querys_sync_finds_a_late_reply_that_does_not_match(server):
    read = Read(f"{server.list}?q=s%3Afix")
    del server.answer.mails["fix-re"]
    server.answer.mails["late"], server.answer.parents["late"] = date(2024, 3, 20), "fix"
    assert Read(f"{server.list}?q=s%3Afix", cursor=read.cursor).names == ["fix", "late"]


def test_since_narrows_all_sides_of_an_or(server):
    Read(f"{server.list}?q=a+OR+b", since="2024-02-01")
    assert queries(server) == ["(a OR b) rt:2024-01-31.."]


def test_no_match_is_no_failure(server):
    read = Read(f"{server.list}?q=nothing")
    assert (read.items, read.failures) == ([], [])
    assert read.notices[0].endswith("no mail matches")


def test_an_unknown_thread(server):
    with pytest.raises(BadInput, match="404 Not Found"):
        Read(f"{server.list}absent@example.org/")


@pytest.mark.parametrize("tail", ["?q=fix", "fix@example.org/"])
def test_a_check_against_robots_is_reported_and_not_worked_round(server, tail):
    server.fail(CHALLENGE)
    with pytest.raises(BadInput, match="check against robots"):
        Read(server.list + tail)
    assert len(server.calls) == 1

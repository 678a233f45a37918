import gzip
from datetime import date
from itertools import pairwise

import pytest

from ingest.items import BadInput
from tests.servers import Reply, Server
from tests.sources.list_servers import CHALLENGE, HyperKitty, mailbox
from tests.sources.samples import Read


@pytest.fixture
def server():
    mails = {"dec": date(2023, 12, 31), "jan": date(2024, 1, 1), "feb": date(2024, 2, 29), "mar": date(2024, 3, 18)}
    with Server(HyperKitty(mails)) as server:
        server.list = server.url + HyperKitty.path
        yield server


def spans(server):
    asked = [(call.get("start"), call.get("end")) for call in server.calls if "export" in call.path]
    server.calls.clear()
    return asked


def test_a_list_is_read_month_by_month_back_to_its_first(server):
    read = Read(server.list)
    assert read.names == ["mar", "feb", "jan", "dec"]
    assert {item.project for item in read.items} == {"tern-dev"}
    days = ["2024-03-22", "2024-03-01", "2024-02-01", "2024-01-01", "2023-12-01", "1970-01-01"]
    assert spans(server) == [(start, end) for end, start in pairwise(days)]


def test_without_links_to_its_months_years_of_silence_do_not_end_a_list(server):
    server.answer.links_months = False
    server.answer.mails["old"] = date(2020, 6, 1)
    assert Read(server.list).names == ["mar", "feb", "jan", "dec", "old"]
    assert len(spans(server)) < 70


def test_a_page_that_links_only_the_present_month_hides_nothing(server):
    server.fail(Reply(body=f'<a href="{HyperKitty.path}2024/3/">All threads</a>'))
    assert Read(server.list).names == ["mar", "feb", "jan", "dec"]


def test_since_is_passed_on_and_can_be_moved_back(server):
    read = Read(server.list, since="2024-02-10")
    assert read.names == ["mar", "feb"]
    assert spans(server)[-1] == ("2024-02-10", "2024-03-01")
    assert Read(server.list, cursor=read.cursor).names == ["mar", "jan", "dec"]


def test_sync_asks_for_the_days_since_the_last_one(server, clock):
    cursor = Read(server.list).cursor
    spans(server)
    clock[0] = date(2024, 4, 25)
    server.answer.mails |= {"held": date(2024, 3, 15), "apr": date(2024, 4, 24)}
    assert Read(server.list, cursor=cursor).names == ["mar", "held", "apr"]
    assert spans(server) == [("2024-03-13", "2024-04-13"), ("2024-04-13", "2024-04-27")]


def test_sync_of_an_archive_that_lags_behind_the_clock(server, clock):
    clock[0] = date(2025, 1, 1)
    cursor = Read(server.list).cursor
    spans(server)
    server.answer.mails["apr"] = date(2024, 4, 2)
    assert Read(server.list, cursor=cursor).names == ["mar", "apr"]
    assert len(spans(server)) == 1


@pytest.mark.parametrize("size", [-12, 5, 0])
def test_a_short_gzip_is_a_failure_and_its_day_is_asked_for_again(server, size):
    short = Reply(body=gzip.compress(mailbox({"feb": date(2024, 2, 29)}))[:size])
    usual = server.answer
    server.answer = lambda call: short if call.get("start", "9") <= "2024-02-29" < call.get("end") else usual(call)
    read = Read(server.list)
    assert (read.names, read.causes) == (["mar", "jan", "dec"], ["the gzip file is cut off"])
    server.answer = usual
    again = Read(server.list, cursor=read.cursor)
    assert again.names == ["feb", "mar"]
    assert Read(server.list, cursor=again.cursor).names == ["mar"]


def test_an_answer_that_breaks_off_at_one_mail_blocks_no_other_day(server):
    def breaking(call):
        reply = usual(call)
        if call.get("start", "9") <= "2024-02-29" < call.get("end"):
            reply.headers |= {"Content-Length": "99999", "Connection": "close"}
        return reply

    usual, server.answer = server.answer, breaking
    read = Read(server.list)
    assert read.names == ["mar", "jan", "dec"]
    assert len(read.causes) == 1 and read.cursor["failed"] == [["2024-02-29", "2024-03-01"]]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Reply(400), "export is probably switched off"), (Reply(403), "403 Forbidden"), (CHALLENGE, "a web page")],
)
def test_a_refusal_ends_the_run_at_once(server, reply, cause):
    server.fail(reply, path="export")
    with pytest.raises(BadInput, match=cause):
        Read(server.list)
    assert len(spans(server)) == 1


@pytest.mark.parametrize(
    "tail", ["thread/dec/", "message/dec/", "2023/12/", "export/x.mbox.gz?start=2023-12-01&end=2024-01-01"]
)
def test_a_part_of_a_list(server, tail):
    assert Read(server.list + tail).names == ["dec"]

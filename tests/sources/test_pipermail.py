import gzip
from datetime import date, timedelta

import pytest

from ingest.items import BadInput, Progress
from tests.servers import CUT_OFF, Reply, Server
from tests.sources.list_servers import CHALLENGE, Pipermail, mailbox
from tests.sources.samples import Read


@pytest.fixture
def server():
    mails = {"dec": date(2023, 12, 5), "feb": date(2024, 2, 5), "jan": date(2024, 1, 5), "mar": date(2024, 3, 5)}
    with Server(Pipermail(mails)) as server:
        server.list = server.url + Pipermail.path
        yield server


def files(server):
    names = [path.rpartition("/")[2] for path in server.paths()]
    server.calls.clear()
    return [name for name in names if name]


@pytest.mark.parametrize("path", ["/pipermail/Tern-dev/", "/pipermail/Tern-dev", "/mailman/listinfo/Tern-dev"])
def test_a_list_is_read_newest_first(server, path):
    read = Read(server.url + path)
    assert read.names == ["mar", "feb", "jan", "dec"]
    assert {item.project for item in read.items} == {"tern-dev"}
    assert read.of(Progress)[-1] == Progress(4, 4, "volumes")


@pytest.mark.parametrize(
    ("volume", "names"),
    [
        (lambda day: f"{day:%Y-%B}", ["mar", "feb"]),
        (lambda day: f"Week-of-Mon-{day - timedelta(day.weekday()):%Y%m%d}", ["mar", "feb"]),
        (lambda day: f"{day:%Y%m%d}", ["mar", "feb"]),
        (lambda day: f"{day.year}q{(day.month + 2) // 3}", ["feb", "jan", "mar"]),
        (lambda day: f"{day.year}", ["feb", "jan", "mar"]),
    ],
    ids=["monthly", "weekly", "daily", "quarterly", "yearly"],
)
def test_since_skips_older_volumes_of_any_length(server, volume, names):
    server.answer.volume = volume
    assert Read(server.list, since="2024-02-03").names == names


@pytest.mark.parametrize("pack", [gzip.compress, bytes, lambda data: gzip.compress(gzip.compress(data))])
def test_the_compressed_file_is_read_if_there_is_no_other_whatever_it_holds(server, pack):
    server.answer.files = {".txt.gz": pack}
    assert Read(server.list).names == ["mar", "feb", "jan", "dec"]


def test_a_stale_compressed_file_is_not_used(server):
    server.answer.files[".txt.gz"] = lambda data: gzip.compress(mailbox({"stale": date(2024, 3, 1)}))
    assert "stale" not in Read(server.list).names


def test_sync_asks_only_for_what_may_have_changed(server, clock):
    cursor = Read(server.list).cursor
    files(server)
    assert Read(server.list, cursor=cursor).items == []
    assert files(server) == ["2024-March.txt"]

    clock[0] = date(2024, 5, 20)
    server.answer.mails |= {"late": date(2024, 3, 31), "may": date(2024, 5, 1), "moved": date(2024, 1, 9)}
    read = Read(server.list, cursor=cursor)
    assert read.names == ["may", "mar", "late", "jan", "moved"]
    files(server)
    Read(server.list, cursor=read.cursor)
    assert files(server) == ["2024-May.txt"]


def test_a_volume_far_in_the_future_does_not_hide_the_current_one(server):
    server.answer.mails["wrong"] = date(2036, 1, 1)
    cursor = Read(server.list).cursor
    files(server)
    Read(server.list, cursor=cursor)
    assert files(server) == ["2024-March.txt"]


def test_a_missing_volume_is_named_and_tried_again(server):
    server.fail(Reply(404), Reply(404), path="February")
    server.fail(CUT_OFF, path="January")
    read = Read(server.list)
    assert read.names == ["mar", "jan", "dec"]
    assert [(each.location.rpartition("/")[2], each.cause) for each in read.failures] == [
        ("2024-February.txt.gz", "127.0.0.1 answered 404 Not Found")
    ]
    assert Read(server.list, cursor=read.cursor).names == ["feb"]


def test_a_server_that_keeps_failing_is_left_alone(server):
    server.fail(*[Reply(503)] * 99, path=".txt")
    with pytest.raises(BadInput, match="503"):
        Read(server.list)
    assert "2023-December.txt" not in files(server)


def test_a_login_page_in_place_of_a_volume(server):
    server.fail(CHALLENGE, path=".txt")
    with pytest.raises(BadInput, match="a web page instead of mail"):
        Read(server.list)


@pytest.mark.parametrize("tail", ["/", "", "/thread.html", "/date.html#start", ".txt", ".txt.gz"])
def test_one_volume(server, tail):
    read = Read(f"{server.list}2024-February{tail}")
    assert [(read.names[0], item.project) for item in read.items] == [("feb", "tern-dev")]
    assert Read(f"{server.list}2024-February{tail}", cursor=read.cursor).items == []


def test_one_article(server):
    server.fail(Reply(body="<!DOCTYPE HTML>\n<!--beginarticle-->\n<PRE>Hi</PRE>\n<!--endarticle-->"))
    items = Read(f"{server.list}2024-March/000123.html").items
    assert [(item.format, item.project) for item in items] == [("pipermail-page", "tern-dev")]

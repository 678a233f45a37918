"""Raw input, addresses, local paths and other working state cannot be read through the site."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import httpx
import pytest

from kb import KnowledgeBase
from kb.web import metadata, server
from tests.web.client import Site, serving

ADDRESS = "ada.moss@private.example"
MAIL = f"From: Ada Moss <{ADDRESS}>\nSubject: Plan\nMessage-ID: <plan@example.org>\n\nWe sail at dawn.\n"


@pytest.fixture(scope="module")
def mail_db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-folder")
    (folder / "plan.eml").write_text(MAIL)
    KnowledgeBase(folder / "reviews.db").ingest(folder / "plan.eml", embed=False)
    with closing(sqlite3.connect(folder / "reviews.db")) as db:
        db.executescript("create table added_later (secret); create view also_later as select * from identities")
    return folder / "reviews.db"


@pytest.fixture(scope="module")
def mail_site(mail_db):
    with Site(mail_db) as served:
        yield served


def query(site, sql):
    return site.get("/reviews.json", params={"sql": sql})


def test_every_table_that_is_not_described_is_closed(mail_site):
    names = query(mail_site, "select name from sqlite_master where type in ('table', 'view')").json()["rows"]
    names = {row["name"] if isinstance(row, dict) else row[0] for row in names}
    public = {*metadata.packaged()["tables"], "messages_fts", "discussions_fts"}
    assert {"identities", "packs", "sources", "messages_fts_data", "added_later", "also_later"} < names - public
    for name in names:
        statuses = query(mail_site, f"select * from {name}").status_code, mail_site.get(f"/reviews/{name}").status_code
        assert statuses == ((200, 200) if name in public else (400, 404)), name


@pytest.mark.parametrize(
    "sql",
    [
        "select address from main.'identities'",
        "with maintainers as (select address from identities) select * from maintainers",
        f"select 1 from (select '{ADDRESS}' as address) natural join identities",
        "select 1 where ('a', 'b', 'c') in origins",
        "explain select * from identities",
        "select file from pragma_database_list",
        "select file from temp.pragma_database_list",
        "select * from dbstat",
        "select * from sqlite_stmt",
    ],
)
def test_no_way_of_naming_a_closed_table_reads_it(mail_site, sql):
    assert query(mail_site, sql).status_code == 400


@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) from maintainers, remarks, follow_ups, reviewers_by_topic",
        "with sources as (select 'stale' as origins) select origins from sources",
        "select rowid, bm25(messages_fts) from messages_fts('sail')",
        "select * from json_each(search_messages('sail')), pragma_table_info('messages')",
        "explain query plan select * from messages",
    ],
)
def test_what_is_public_can_be_asked_in_any_way(mail_site, sql):
    assert query(mail_site, sql).json()["rows"]


@pytest.mark.parametrize(
    "path",
    [
        "/reviews/messages.json?_labels=on",
        "/reviews/messages?_facet=identity",
        "/reviews/messages.json?_where=identity+in+(select+id+from+identities)&_col=text",
        '/reviews/people.json?_through={"table":"identities","column":"is_bot","value":"0"}',
        "/reviews/people/Ada+Moss",
        "/reviews/identities/1.json",
        "/reviews/packs/1.blob?_blob_column=zstd",
        "/reviews/origins.csv",
    ],
)
def test_no_argument_of_a_table_page_reaches_a_closed_table(mail_site, path):
    response = mail_site.get(path)
    assert (response.status_code == 200) == any(part in path for part in ("_labels", "_facet", "Ada+Moss"))
    assert ADDRESS not in response.text and "private-folder" not in response.text


def test_an_owner_publishes_a_table_by_describing_it(mail_db):
    described = {"databases": {"reviews": {"tables": {"added_later": {"description": "Ours."}}}}}
    with Site(mail_db, metadata=described) as site:
        assert site.get("/reviews/added_later").status_code == 200
        assert site.get("/reviews/identities").status_code == 404


def test_not_even_an_immutable_file_is_offered_for_download(mail_db):
    with Site(immutables=[mail_db]) as site:
        assert site.get("/reviews.db").status_code == 403
        assert site.page("/").css(".figures")


def test_serve_answers_only_to_its_own_names_and_tells_no_path(mail_db):
    with serving(mail_db, "--allow-host", "Reviews.Example.org") as address, httpx.Client(trust_env=False) as client:
        for host, status in {
            "localhost:1": 200, "[::1]:8001": 200, "192.0.2.7": 200, "reviews.example.org.:443": 200,
            "rebind.example": 421, "localhost.rebind.example": 421, "127.0.0.1.rebind.example": 421, "[": 421,
        }.items():  # fmt: skip
            assert client.get(f"{address}/reviews/people.json", headers={"host": host}).status_code == status, host
        assert "--allow-host" in client.get(address, headers={"host": "proxy.example"}).text
        for path in ("/", "/-/databases.json", "/-/threads.json", "/.json", "/reviews.json", "/reviews/-/search?q=a"):
            assert "private-folder" not in client.get(address + path).text, path


def test_slow_sql_leaves_threads_to_the_other_pages(mail_db, monkeypatch):
    release, register = threading.Event(), KnowledgeBase.register

    def with_wait(base, db):
        register(base, db)
        db.create_function("wait", 0, lambda: release.wait(30))

    async def visit(client):
        await client.get("/")
        paths = ["/reviews.json?sql=select+wait()", "/reviews/people.json?_where=wait()"] * 10
        slow = [asyncio.create_task(client.get(path, follow_redirects=True)) for path in paths]
        pages = [await client.get(path) for path in ("/", "/reviews/messages", "/reviews/-/search?q=sail", "/")]
        finished = [task.result().text for task in slow if task.done()]
        release.set()
        assert finished == []
        return {response.status_code for response in [*pages, *await asyncio.gather(*slow)]}

    monkeypatch.setattr(KnowledgeBase, "register", with_wait)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(server.site(mail_db).app()), base_url="http://localhost")
    assert asyncio.run(visit(client)) == {200}

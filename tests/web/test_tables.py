import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from datasette.utils import tilde_encode
from selectolax.lexbor import LexborHTMLParser
from sqlite_utils import Database

from kb.store.migrations import migrations
from kb.web import metadata, served
from tests.web.client import Site, discussion_path, find, texts, write_discussion

ROOT = Path(__file__).parents[2]
METADATA = (ROOT / "metadata.yml").read_text()
TABLES = metadata.packaged()["tables"]
INTERNAL_COLUMNS = {"id", "cluster", "digest", "identity", "author_identity", "closer_identity"}
PARAMETERS = {"question": "unroll loops", "path": "lib/", "author": "tquiroga"}


def test_every_view_and_every_public_column_is_described(examples):
    documented = re.findall(r"^\| `(\w+)` \| [^|]+ \| `", (ROOT / "docs/schema.md").read_text(), re.MULTILINE)
    views = {row["name"] for row in examples.sql("select name from sqlite_master where type = 'view'")}
    # That one holds addresses and local paths.
    assert {"messages"} < views | set(documented) - {"git_commits"} <= TABLES.keys()
    for table, entry in TABLES.items():
        columns = {row["name"] for row in examples.sql("select name from pragma_table_info(?)", [table])}
        assert entry["columns"].keys() == columns - INTERNAL_COLUMNS, table


@pytest.mark.parametrize("table", TABLES)
def test_each_table_has_its_description_and_its_facets(site, table):
    page = site.page(f"/reviews/{table}")
    assert texts(page, ".metadata-description") == [TABLES[table]["description"]]
    assert texts(page, ".about-columns dt") == list(TABLES[table]["columns"])
    assert {facet.attributes["data-column"] for facet in page.css(".facet-info")} == {*TABLES[table].get("facets", ())}


@pytest.mark.parametrize(("name", "given"), [("reviews", METADATA), ("my team.v2", METADATA), ("llvm", "")], ids=len)
def test_the_site_is_the_same_with_or_without_metadata_under_any_name(examples_db, tmp_path, name, given):
    shutil.copy(examples_db, tmp_path / f"{name}.db")
    with Site(tmp_path / f"{name}.db", metadata=yaml.safe_load(given)) as site:
        home = site.page("/")
        reviews = site.follow(find(home, ".sections a", "Reviews"))
        assert {facet.attributes["data-column"] for facet in reviews.css(".facet-info")} == {
            "reviewer",
            "topic",
            "decision",
        }
        assert site.follow(reviews.css_first("td.col-title a")).css(".digest")
        listed = texts(site.follow(find(home, ".sections a", "Tables")), ".catalogue li > a")
        assert listed[: len(TABLES)] == list(TABLES)
        assert "Search by meaning" in listed


def test_only_small_tables_are_counted_for_the_list(site, monkeypatch):
    monkeypatch.setattr(served, "MANY_ROWS", 50)
    counts = {table["name"]: table["count"] for table in site.get("/reviews.json").json()["tables"]}
    assert (counts["people"] is not None, counts["messages"]) == (True, None)


def test_the_owners_metadata_wins(examples_db):
    own = {"description": "Ours.", "facets": ["stance"], "columns": {"topic": "Our area."}}
    with Site(examples_db, metadata={"databases": {"reviews": {"tables": {"reviews": own}}}}) as site:
        page = site.page("/reviews/reviews")
        assert texts(page, ".metadata-description") == ["Ours."]
        assert [facet.attributes["data-column"] for facet in page.css(".facet-info")] == ["stance"]
        assert "Our area." in texts(page, ".about-columns dd")
        assert "Ours." in texts(site.page("/reviews"), ".catalogue li > p")


def test_keys_are_labelled_links_to_our_pages(site):
    row = site.page("/reviews/decisions?decision=rejected").css_first("tbody tr")
    link = row.css_first(".col-discussion a")
    assert (link.text(), link.attributes["href"]) == (
        "[LoopUnroll] Unroll loops by default at -O2",
        discussion_path("example/tern#101"),
    )
    assert texts(row, ".col-evidence_ref") == [f"message by {texts(row, '.col-decided_by')[0]}"]
    assert site.follow(row.css_first(".col-decided_by a")).css(".chart")
    assert site.follow(row.css_first(".col-evidence_ref a")).css(".digest")


@pytest.mark.parametrize("table", ["messages", "remarks", "threads"])
def test_a_row_has_an_address(site, examples, table):
    (row,) = examples.sql(f"select ref from {table} limit 1")
    address = f"/reviews/{table}/{tilde_encode(row['ref'])}"
    assert len(site.page(address).css("table.rows-and-columns tbody tr")) == 1
    assert [each["ref"] for each in site.get(f"{address}.json?_shape=array").json()] == [row["ref"]]


def test_the_page_of_remarks_tells_how_many_there_are(site, examples):
    count = len(examples.sql("select ref from remarks"))
    assert f"{count:,} rows" in " ".join(site.page("/reviews/remarks").body.text().split())


def test_odd_values_under_our_column_names_do_no_harm(site):
    sql = "select 1 as author, '[1' as topics, 'x' as title, null as key, 'a b' as decision, x'00' as url"
    assert texts(site.page("/reviews", params={"sql": sql}), "tbody td")[:5] == ["1", "[1", "x", "", "a b"]


@pytest.mark.parametrize(
    ("table", "words", "column", "expected"),
    [
        ("discussions", "semicolons", "title", "[Parser] Recover after a missing semicolon"),
        ("reviews", "missing semicolon", "title", "[Parser] Recover after a missing semicolon"),
        ("messages", "multiplication overflows", "author", "nhaddadine"),
        ("remarks", 'multiplication "overflows', "message", "message"),
    ],
)
def test_full_text_search(site, table, words, column, expected):
    page = site.page(f"/reviews/{table}", params={"_search": words})
    assert page.css_first("#_search").attributes["value"] == words
    assert texts(page, f"td.col-{column}") == [expected]


@pytest.mark.parametrize("name", metadata.packaged()["queries"])
def test_each_ready_query_opens_and_gives_rows(site, name):
    assert not site.page(f"/reviews/{name}").css(".message-error")
    assert site.page(f"/reviews/{name}", params=PARAMETERS).css("tbody tr")


def test_the_semantic_query_finds_what_no_word_matches(examples, fake_models, tmp_path):
    examples.ingest(write_discussion(tmp_path / "new.jsonl", "new", "Locks", ["This lock is far too slow, I fear."]))
    with Site(examples.path) as site:
        assert "too slow" in texts(site.page("/reviews/semantic_search?question=sluggish+mutex"), "td.col-text")[0]


def test_other_databases_are_left_alone(examples_db, tmp_path):
    with closing(sqlite3.connect(tmp_path / "reviews-old.db")) as other:
        other.executescript("create table reviews (author, decision); insert into reviews values ('a', 'merged')")
    with Site(examples_db, tmp_path / "reviews-old.db") as site:
        for path in ("/", "/reviews-old", "/reviews-old/reviews", "/reviews-old/reviews/1"):
            page = site.page(path)
            assert not page.css(".masthead, .badge, .facet-info, link[href*=reviewkb]"), path
        assert site.get("/reviews-old/-/search").status_code in (400, 404)
        assert site.get("/reviews-old.json?sql=select+search_messages('x')").status_code == 400
        assert site.page("/reviews/-/home").css(".figures")


def test_links_follow_base_url(examples_db):
    with Site(examples_db, base_url="/kb/") as site:
        for path in ("/kb/", "/kb/reviews/-/search?q=loop", "/kb" + discussion_path("118")):
            nodes = site.page(path).css("[href^='/'], [src^='/'], [action^='/']")
            targets = [node.attributes.get(name) for node in nodes for name in ("href", "src", "action")]
            assert {target[:4] for target in targets if target} == {"/kb/"}


def rows(site, sql, **parameters):
    return site.page("/reviews", params={"sql": sql, **parameters}).css("tbody tr")


def test_a_column_that_is_merely_named_like_ours_keeps_its_value(site):
    (row,) = rows(site, "select 'hello' as message, 'v1.2' as ref, 'x' as thread, 'k' as key, 'Nobody' as author")
    assert (texts(row, "td"), row.css("a")) == (["hello", "v1.2", "x", "k", "Nobody"], [])
    (row,) = rows(site, "select ref, author from messages where ref like '%discussion_r7013'")
    assert texts(row, "td a")[0].endswith("#discussion_r7013")
    assert site.follow(row.css_first("a")).css(".digest")


def test_a_discussion_that_is_not_stored_leads_to_its_original(base, tmp_path):
    said = ["As in #7, and in https://reviews.example.org/D12345."]
    base.ingest(write_discussion(tmp_path / "a.jsonl", "ex/heron#9", "A", said, project="ex/heron"), embed=False)
    originals = {"https://github.com/ex/heron/issues/7", "https://reviews.example.org/D12345"}
    with Site(base.path) as site:
        for path, links in [("/reviews/links", "td.col-target a"), (discussion_path("ex/heron#9"), "aside .path a")]:
            assert {link.attributes["href"] for link in site.page(path).css(links)} == originals
        assert site.page(discussion_path("ex/heron#7"), 404).css("a[href='https://github.com/ex/heron/issues/7']")


@pytest.mark.parametrize("table", ["discussions", "reviews", "review_times"])
def test_a_topic_matches_any_of_a_discussions_topics(base, tmp_path, table):
    for key, labels in {"a": ["area:build", "area:docs"], "b": ["area:docs", "area:build"], "c": ["area:docs"]}.items():
        write_discussion(tmp_path / f"{key}.jsonl", key, "A change", ["LGTM"], labels=labels)
    base.ingest(sorted(tmp_path.glob("*.jsonl")), embed=False)
    with Site(base.path, metadata=yaml.safe_load(METADATA)) as site:
        for argument, count in {"topic=docs": 3, "topic__exact=build": 2, "topic__not=build": 1}.items():
            assert len(site.get(f"/reviews/{table}.json?_shape=array&{argument}").json()) == count
        assert texts(site.page(f"/reviews/{table}?_facet=topic"), "[data-column=topic] li") == ["docs 3", "build 2"]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ready_queries_take_names_as_search_does(site):
    def found(query, **parameters):
        return texts(site.page(f"/reviews/{query}", params=parameters), "tbody tr")

    assert found("who_reviews_whom", author="kenji oyamada") == found("who_reviews_whom", author="koyamada") != []
    whole = found("comments_on_a_file", path="lib/CodeGen/Scheduler.cpp")
    assert found("comments_on_a_file", path="scheduler.cpp") == whole != []
    assert "did you mean koyamada" in site.get("/reviews/who_reviews_whom?author=koyamda").text


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("select nothing from nowhere", "syntax error"),
        ("delete from messages", "SELECT"),
        ("select search_messages('loop', 'many')", "many"),
        ("with recursive c(x) as (select 1 union all select x + 1 from c) select max(x) from c", "stopped after"),
        ("with recursive c(x) as (select 1 union all select x + 1 from c) "
         "select max(similarity(x, 'a')), max(search_messages('loop ' || x)) from c", "stopped after"),
    ],
)  # fmt: skip
def test_an_error_in_sql_has_our_frame_its_cause_and_the_query(examples_db, sql, cause):
    with Site(examples_db, sql_time_limit_ms=200) as site:
        page = LexborHTMLParser(site.get("/reviews", params={"sql": sql}).text)
    assert page.css(".masthead")
    assert cause in texts(page, "[role=alert], .message-error")[0]
    assert page.css_first("textarea[name=sql]").text() == sql


def test_a_file_of_the_last_release_is_upgraded_or_says_how(tmp_path):
    format_1_db = tmp_path / "reviews.db"
    with closing(sqlite3.connect(format_1_db)) as db:
        migrations.apply(Database(db), stop_before="m0002_revisions_and_standing")
    before = format_1_db.read_bytes()
    with Site(immutables=[format_1_db]) as site:
        assert "reviewkb snapshot" in site.page("/", 503).text()
        assert site.get("/reviews/identities").status_code == 404
    assert format_1_db.read_bytes() == before
    with Site(format_1_db) as site:
        assert "Nothing here yet" in site.page("/").text()

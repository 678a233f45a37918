import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from kb.queries import sizes
from kb.web import metadata
from tests.web.client import Site, discussion_path, find, texts, write_discussion

METADATA = (Path(__file__).parents[2] / "metadata.yml").read_text()
TABLES = metadata.packaged()["tables"]
INTERNAL_COLUMNS = {"id", "cluster", "digest", "identity", "author_identity", "closer_identity"}
PARAMETERS = {"question": "unroll loops", "path": "lib/", "author": "tquiroga"}


def test_every_view_and_every_public_column_is_described(examples):
    views = {row["name"] for row in examples.sql("select name from sqlite_master where type = 'view'")}
    assert views <= TABLES.keys()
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


def test_the_list_of_all_tables_counts_only_the_small_ones(site, monkeypatch):
    monkeypatch.setattr(sizes, "MANY", 50)
    listed = site.page("/reviews?_show_hidden=1").css(".db-table")
    counts = {table.css_first("a").text(): texts(table, "p")[-1] for table in listed}
    assert (counts["people"], counts["messages"]) == ("8 rows", "Many rows")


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


def test_odd_values_under_our_column_names_do_no_harm(site):
    sql = "select 1 as author, '[1' as topics, 'x' as title, null as key, 'a b' as decision, x'00' as url"
    assert texts(site.page("/reviews", params={"sql": sql}), "tbody td")[:5] == ["1", "[1", "x", "", "a b"]


@pytest.mark.parametrize(
    ("table", "words", "column", "expected"),
    [
        ("discussions", "semicolons", "title", "[Parser] Recover after a missing semicolon"),
        ("reviews", "missing semicolon", "reviewer", "bolowe"),
        ("messages", "multiplication overflows", "author", "nhaddadine"),
        ("remarks", 'multiplication "overflows', "message", "message by nhaddadine"),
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

from xml.etree import ElementTree

import pytest

from kb import KnowledgeBase
from tests.web.client import Site, find, texts, write_discussion

SEARCH = "/reviews/-/search"
MESSAGES = f"{SEARCH}?by=message"


def total(page):
    return int(page.css_first("#total").text().split()[0])


def test_a_hit_shows_the_words_the_code_the_writer_and_what_came_of_it(site):
    hit = site.page(f"{MESSAGES}&q=multiplication+overflows").css_first(".hit")
    assert texts(hit, "mark") == ["multiplication", "overflows"]
    assert "lib/Transforms/LoopUnroll.cpp" in texts(hit, ".code .path")[0]
    assert hit.css(".code .added")
    assert texts(hit, ".who, .role") == ["nhaddadine", "reviewer"]
    assert texts(hit, ".badge") == ["merged", "point accepted"]
    assert find(hit, "a", "original").attributes["href"].endswith("/pull/118#discussion_r7010")


def test_a_hit_leads_to_its_own_message(site):
    link = site.page(f"{MESSAGES}&q=multiplication+overflows").css_first(".hit h3 a")
    anchor = link.attributes["href"].partition("#")[2]
    assert "overflows 32 bits" in site.follow(link).css_first(f'[id="{anchor}"]').text()


@pytest.mark.parametrize("facet", ["project", "topic", "reviewer", "decision", "outcome", "path", "year"])
def test_a_facet_gives_as_many_as_it_counts_and_a_second_click_removes_it(site, facet):
    before = site.page(f"{SEARCH}?q=loop")
    choice = before.css(f"#facet-{facet} a")[-1]
    narrowed = site.follow(choice)
    assert total(narrowed) == int(choice.css_first(".number").text())
    for remove in (narrowed.css_first(f"#facet-{facet} a[aria-current]"), narrowed.css_first("a.filter")):
        assert remove.attributes["href"] == f"{SEARCH}?q=loop"


def test_a_filter_typed_into_the_query_becomes_one_to_click_away(site):
    page = site.page(f"{MESSAGES}&q=loop+reviewer:ivarnhagen")
    assert page.css_first("#q").attributes["value"] == "loop"
    assert texts(page, "a.filter b") == ["ivarnhagen"]
    assert set(texts(page, ".hit .who")) == {"ivarnhagen"}


def test_phrases_and_exclusions_survive_beside_a_typed_filter(site):
    query = '"remainder loop" -cache reviewer:ivarnhagen'
    page = site.page(SEARCH, params={"q": query})
    assert page.css_first("#q").attributes["value"] == '"remainder loop" -cache'
    assert total(page) == 1


def test_every_link_and_the_form_keep_the_rest_of_the_state(site):
    page = site.page(f"{SEARCH}?q=loop&decision=merged&mode=keyword&limit=2&page=2")
    assert find(page, ".switch a", "rerank").attributes["href"] == (
        f"{SEARCH}?q=loop&decision=merged&mode=keyword&rerank=1&limit=2"
    )
    assert find(page, "a", "JSON").attributes["href"] == (
        f"{SEARCH}.json?q=loop&decision=merged&mode=keyword&limit=2&by=discussion&page=2"
    )
    kept = {field.attributes["name"]: field.attributes["value"] for field in page.css("input[type=hidden]")}
    assert kept == {"decision": "merged", "mode": "keyword", "limit": "2"}


def test_pages_give_every_hit_once_and_in_order(site):
    page, paged = site.page(f"{MESSAGES}&q=loop&limit=7"), []
    while True:
        paged += texts(page, ".snippet")
        if not (following := page.css_first("a[rel=next]")):
            break
        page = site.follow(following)
    assert len(paged) == total(page) > 14
    assert paged == texts(site.page(f"{MESSAGES}&q=loop&limit=100"), ".snippet")


def test_json_is_what_python_gives(site, examples_db):
    answer = site.get(f"{SEARCH}.json?q=unroll&reviewer=ivarnhagen").json()
    with KnowledgeBase(examples_db) as base:
        results = base.search("unroll", 20, facets=True, reviewer="ivarnhagen")
    assert [hit["ref"] for hit in answer["hits"]] == [hit.ref for hit in results] != []
    assert answer["facets"] == results.facets


def test_the_modes_and_reranking_reach_the_search(examples, fake_models):
    examples.embed()
    with Site(examples.path) as site:
        for mode in ("hybrid", "semantic", "keyword"):
            assert site.get(f"{SEARCH}.json?q=loop&mode={mode}").json()["mode"] == mode
        scores = [site.get(f"{SEARCH}.json?q=loop+size&rerank={on}").json()["hits"][0]["score"] for on in (0, 1)]
        assert scores[0] != scores[1]


def test_a_file_without_vectors_says_so(site):
    assert "reviewkb embed" in texts(site.page(f"{SEARCH}?q=loop"), ".notice")[0]


def test_finding_nothing_says_what_to_do(site):
    page = site.page(f"{SEARCH}?q=overflows&decision=rejected")
    assert total(site.follow(find(page, ".empty a", "without any"))) > 0


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("reviewer=ivarnhagn", 404, "ivarnhagen"),
        ("since=soon", 400, "takes a date"),
        ("mode=fuzzy", 400, "no mode"),
        ("page=0", 400, "page must be"),
        ("page=%C2%B2", 400, "page must be"),
        ("limit=" + "9" * 5000, 400, "limit must be"),
        ("q=" + "x" * 10_001, 400, "the limit is"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_argument_is_explained(site, arguments, status, cause):
    assert cause in texts(site.page(f"{SEARCH}?{arguments}", status), "[role=alert]")[0]
    answer = site.get(f"{SEARCH}.json?{arguments}")
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True)


@pytest.mark.parametrize("query", ["%22", "A::b", "C%2B%2B", "%00", "%ff%fe", "-", "*", "%E6%97%A5", "path:%5B"])
def test_any_text_is_a_query(site, query):
    assert site.page(f"{SEARCH}?q={query}").css(".hit, .empty")


def test_the_page_lists_proposals_and_its_json_link_gives_the_same(site, examples):
    page = site.page(f"{SEARCH}?q=spill")
    found = examples.search_discussions("spill", 20)
    assert texts(page, ".hit h3") == [proposal.title for proposal in found]
    assert "2 versions" in texts(page, ".hit .meta a")
    answer = site.get(find(page, "a", "JSON").attributes["href"]).json()
    assert [hit["key"] for hit in answer["hits"]] == [proposal.key for proposal in found]


@pytest.mark.parametrize(
    "arguments", ["reviewer=koyamada&q=loop+reviewer:ivarnhagen", "topic=Scheduler&q=topic:scheduler+topic:CodeGen"]
)
def test_a_filter_both_chosen_and_typed_gives_chips_hits_and_json_that_agree(site, arguments):
    page, answer = site.page(f"{MESSAGES}&{arguments}"), site.get(f"{SEARCH}.json?{arguments}").json()
    assert texts(page, "a.filter b") == [value for values in answer["filters"].values() for value in values]
    assert len(texts(page, "a.filter b")) == 2
    assert total(page) == answer["total"] == site.get(find(page, "a", "JSON").attributes["href"]).json()["total"]


def test_a_facet_says_how_many_values_it_leaves_out_and_leads_to_them(site):
    facet = site.page(f"{SEARCH}?facet_size=2").css_first("#facet-reviewer")
    left_out = int(texts(facet, "a.more")[0].split()[-1])
    assert len(site.follow(facet.css_first("a.more")).css("#facet-reviewer li")) == 2 + left_out


def test_a_search_is_a_feed_of_its_newest_messages(examples, tmp_path):
    newest = {"author": {"login": "emarsh"}, "body": "A <b>loop</b> \x1b & more", "created_at": "2026-02-03"}
    older = {"author": {"login": "emarsh"}, "body": "This loop is slow."}
    examples.ingest(write_discussion(tmp_path / "new.jsonl", "new", "New", [older, newest]), embed=False)
    with Site(examples.path) as site:
        link = site.page(f"{SEARCH}?q=loop+reviewer:emarsh").css_first("link[rel=alternate]")
        response = site.get(link.attributes["href"])
        feed = ElementTree.fromstring(response.content)
        entries = feed.findall("{*}entry")
        assert site.page(entries[0].find("{*}link").get("href").removeprefix("http://localhost")).css(".digest")
    assert response.headers["content-type"].startswith("application/atom+xml")
    assert feed.findtext("{*}title") == "loop reviewer:emarsh"
    times = [entry.findtext("{*}updated") for entry in entries]
    assert times == sorted(times, reverse=True)
    assert times[0] == feed.findtext("{*}updated") == "2026-02-03T00:00:00Z"
    assert entries[0].findtext("{*}summary").startswith("A <b>loop</b>")
    assert len({entry.findtext("{*}id") for entry in entries}) == 2

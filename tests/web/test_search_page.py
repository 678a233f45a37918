import pytest

from kb import KnowledgeBase
from tests.web.client import Site, find, texts

SEARCH = "/reviews/-/search"


def total(page):
    return int(find(page, ".meta .end", "message").text().split()[0])


def test_a_hit_shows_the_words_the_code_the_writer_and_what_came_of_it(site):
    hit = site.page(f"{SEARCH}?q=multiplication+overflows").css_first(".hit")
    assert texts(hit, "mark") == ["multiplication", "overflows"]
    assert "lib/Transforms/LoopUnroll.cpp" in texts(hit, ".code .path")[0]
    assert hit.css(".code .added")
    assert texts(hit, ".who, .role") == ["nhaddadine", "reviewer"]
    assert texts(hit, ".badge") == ["merged", "point accepted"]
    assert find(hit, "a", "original").attributes["href"].endswith("/pull/118#discussion_r7010")


def test_a_hit_leads_to_its_own_message(site):
    link = site.page(f"{SEARCH}?q=multiplication+overflows").css_first(".hit h3 a")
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
    page = site.page(f"{SEARCH}?q=loop+reviewer:ivarnhagen")
    assert page.css_first("#q").attributes["value"] == "loop"
    assert texts(page, "a.filter b") == ["ivarnhagen"]
    assert set(texts(page, ".hit .who")) == {"ivarnhagen"}


def test_phrases_and_exclusions_survive_beside_a_typed_filter(site):
    query = '"remainder loop" -cache reviewer:ivarnhagen'
    page = site.page(SEARCH, params={"q": query})
    assert page.css_first("#q").attributes["value"] == query
    assert total(page) == 1


def test_every_link_and_the_form_keep_the_rest_of_the_state(site):
    page = site.page(f"{SEARCH}?q=loop&decision=merged&mode=keyword&limit=2&page=2")
    assert find(page, ".switch a", "rerank").attributes["href"] == (
        f"{SEARCH}?q=loop&decision=merged&mode=keyword&rerank=1&limit=2"
    )
    assert find(page, "a", "JSON").attributes["href"] == (
        f"{SEARCH}.json?q=loop&decision=merged&mode=keyword&limit=2&page=2"
    )
    kept = {field.attributes["name"]: field.attributes["value"] for field in page.css("input[type=hidden]")}
    assert kept == {"decision": "merged", "mode": "keyword", "limit": "2"}


def test_pages_give_every_hit_once_and_in_order(site):
    page, paged = site.page(f"{SEARCH}?q=loop&limit=7"), []
    while True:
        paged += texts(page, ".snippet")
        if not (following := page.css_first("a[rel=next]")):
            break
        page = site.follow(following)
    assert len(paged) == total(page) > 14
    assert paged == texts(site.page(f"{SEARCH}?q=loop&limit=100"), ".snippet")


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

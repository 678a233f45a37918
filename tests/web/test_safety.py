import pytest
from datasette.utils import tilde_encode
from selectolax.lexbor import LexborHTMLParser

from kb import KnowledgeBase
from kb.web import routes
from tests.web.client import Site, discussion_path
from tests.web.conftest import MARKUP

ONLY_ANN = {"allow": {"id": "ann"}}
OUR_PATHS = [
    "/reviews/-/home",
    "/reviews/-/search?q=loop",
    "/reviews/-/search.json?q=loop",
    "/reviews/-/search.atom?q=loop",
    discussion_path("example/tern#118"),
    "/reviews/-/history/118",
    "/reviews/-/triage",
    "/reviews/-/conventions",
    "/reviews/-/person/koyamada",
    "/reviews/-/topic/Scheduler",
    "/reviews/-/precedents",
    "/reviews/-/reviewers",
]


def test_these_tests_know_every_route():
    assert len(OUR_PATHS) == len(routes.PAGES)


@pytest.mark.parametrize(
    "config",
    [
        ONLY_ANN,
        {"databases": {"reviews": ONLY_ANN}},
        {"databases": {"reviews": {"allow_sql": {"id": "ann"}, "tables": {"messages": ONLY_ANN}}}},
        {"databases": {"reviews": {"allow_sql": {"id": "ann"}, "tables": {"votes": ONLY_ANN}}}},
    ],
    ids=["instance", "database", "messages", "votes"],
)
def test_what_is_private_leaks_through_no_route(examples_db, config):
    unknown = ["/reviews/-/person/koyamda", discussion_path("118"), "/reviews/semantic_search?question=loop"]
    with Site(examples_db, config=config) as site:
        for path in ["/", *OUR_PATHS, *unknown]:
            refusal = site.get(path, actor="bob", follow_redirects=False)
            assert refusal.status_code == 403, path
            assert "koyamada" not in refusal.text.replace(path, "")
        assert site.request("POST", "/reviews/-/reviewers", data={"text": "loop"}).status_code == 403
        for path in ["/", *OUR_PATHS, unknown[-1]]:
            assert site.get(path, actor="ann").status_code == 200, path


def test_a_private_table_is_not_listed(examples_db):
    with Site(examples_db, config={"databases": {"reviews": {"tables": {"people": ONLY_ANN}}}}) as site:
        assert not site.page("/reviews").css("a[href='/reviews/people']")
        assert site.page("/reviews", actor="ann").css("a[href='/reviews/people']")


def test_markup_in_any_field_stays_text_on_every_page(hostile_db):
    with KnowledgeBase(hostile_db) as base:
        (row,) = base.sql("select discussion, reviewer, topic from reviews where title like 'payload%'")
    refused = [f"/reviews/-/search?reviewer=x{MARKUP}", discussion_path(MARKUP), f"/reviews/-/precedents?text={MARKUP}"]
    refused += [f"/reviews/-/{page}?reviewer=x{MARKUP}" for page in ("triage", "conventions")]
    paths = [
        *refused,
        "/",
        "/reviews/-/search?q=payload",
        "/reviews/-/search?q=payload&by=message",
        f"/reviews/-/search?q={MARKUP}",
        discussion_path(row["discussion"]),
        f"/reviews/-/history/{tilde_encode(row['discussion'])}",
        f"/reviews/-/person/{tilde_encode(row['reviewer'])}",
        f"/reviews/-/topic/{tilde_encode(row['topic'])}",
        f"/reviews/-/reviewers?text=payload {MARKUP}",
        *(f"/reviews/{table}?discussion={row['discussion']}" for table in ("reviews", "messages", "threads")),
    ]
    with Site(hostile_db) as site:
        for path in paths:
            response = site.get(path)
            page = LexborHTMLParser(response.text)
            assert response.status_code in ((400, 404) if path in refused else (200,)), path
            assert "onerror=alert(1)" in response.text.lower(), path
            assert not page.css("img, [onerror], [href^='javascript']"), path
            assert not [script for script in page.css("script") if script.text() == "alert(1)"], path


def test_our_pages_forbid_inline_script_and_other_hosts(site):
    for path in OUR_PATHS:
        assert site.get(path).headers["content-security-policy"].startswith("default-src 'none'")

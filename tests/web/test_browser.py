"""The main journeys, in headless Chromium."""

import re
import shutil

import pytest

from tests.web.client import DIFF, discussion_path, serving

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome"))), None)
PAGES = [
    "/",
    "/reviews/-/search?q=loop",
    discussion_path("example/tern#118"),
    discussion_path("spills-v1-0@example.org"),
    "/reviews/-/history/124",
    "/reviews/-/triage",
    "/reviews/-/conventions",
    "/reviews/-/person/ivarnhagen",
    "/reviews/-/topic/Scheduler",
    "/reviews/-/precedents?text=example/tern%23131",
    "/reviews/-/reviewers?text=lib/CodeGen/Scheduler.cpp",
    "/reviews",
    "/reviews/reviews",
]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def open_page(hostile_db):
    with serving(hostile_db) as address, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        expect.set_options(timeout=30_000)
        yield lambda **options: browser.new_context(base_url=address, **options).new_page()
        browser.close()


def test_from_a_question_to_its_evidence_without_javascript(open_page):
    page = open_page(java_script_enabled=False)
    page.goto("/")
    page.get_by_role("searchbox").fill("why not unroll loops by default?")
    page.get_by_role("button", name="Search").click()
    page.locator("#facet-decision a", has_text="rejected").click()
    expect(page.locator(".hit .titled .badge").last).to_have_text("rejected")
    page.locator(".hit a.snippet").first.click()
    expect(page.locator(".message:target")).to_be_in_viewport()
    page.locator(".verdict a.claim").click()
    expect(page.locator(".message:target")).to_be_in_viewport()
    page.locator(".message:target .who").click()
    expect(page.locator(".chart .bar").first).to_be_visible()


def test_from_a_pasted_diff_to_past_review_without_javascript(open_page):
    page = open_page(java_script_enabled=False)
    page.goto("/reviews/-/precedents")
    page.locator("textarea").fill(DIFF)
    page.get_by_role("button", name="Find precedents").click()
    expect(page.locator(".precedent").first).to_contain_text("Hoist loads")
    page.get_by_role("button", name="Find reviewers").click()
    page.locator(".candidate .who").first.click()
    expect(page).to_have_url(re.compile("/-/person/"))


@pytest.mark.parametrize("path", ["/", discussion_path("example/tern#118"), "/reviews/reviews"])
def test_slash_focuses_search_and_is_then_an_ordinary_key(open_page, path):
    page = open_page()
    page.goto(path)
    page.keyboard.press("/")
    page.keyboard.type("path:lib/CodeGen spill\n")
    expect(page.locator("a.filter")).to_contain_text("lib/CodeGen")
    expect(page.locator(".hit").first).to_contain_text("RegAlloc")


def test_the_facets_are_a_few_keys_away_and_back_restores_the_query(open_page):
    page = open_page()
    page.goto("/reviews/-/search?q=loop")
    page.get_by_role("searchbox").fill("spill")
    page.keyboard.press("Enter")
    page.wait_for_url("**q=spill")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("loop")
    for key in ("/", "Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#facets a").first).to_be_focused()


def test_every_page_fits_a_phone_is_dark_on_request_and_loads_nothing_from_elsewhere(open_page):
    page = open_page(viewport={"width": 375, "height": 700}, color_scheme="dark")
    hosts, complaints = set(), []
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.on("console", lambda message: complaints.append(message.text) if message.type == "error" else None)
    for path in PAGES:
        assert page.goto(path).ok, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert max(map(int, re.findall(r"\d+", background))) < 40, path
    assert (len(hosts), complaints) == (1, [])


def test_hostile_text_runs_nothing_and_loads_nothing_even_without_the_security_policy(open_page):
    page = open_page(bypass_csp=True)
    events = []
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.route(re.compile(r"^https://"), lambda route: (events.append(route.request.url), route.abort()))
    page.goto("/reviews/-/search?q=payload+wrong")
    page.locator(".hit h3 a").first.click()
    expect(page.locator("h1")).to_contain_text("<script>alert(1)</script>")
    page.locator(".message .who", has_text="mallory").click()
    expect(page.locator("h1")).to_contain_text("onerror")
    assert events == []

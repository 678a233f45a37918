import pytest

from kb.web.routes import LONGEST_POST
from tests.web.client import DIFF, find, texts

PRECEDENTS, REVIEWERS = "/reviews/-/precedents", "/reviews/-/reviewers"


def post(site, path, status=200, **form):
    return site.page(path, status, "POST", data=form, actor="anyone with a cookie")


@pytest.mark.parametrize("respelling", [("\n", "\r\n"), ("\n", "\r"), (" ", "\xa0")])
def test_a_pasted_diff_gets_the_warnings_and_precedents_that_python_gives(site, examples, respelling):
    page = post(site, PRECEDENTS, text=DIFF.replace(*respelling))
    (hunk,) = examples.precedents(DIFF).hunks
    assert "was reverted" in texts(page, ".failed-change")[0]
    assert texts(page, ".precedent .meta .who") == [precedent.author for precedent in hunk.precedents] != []
    assert page.css_first("textarea").text() == DIFF
    link = page.css_first(".precedent h3 a")
    message = site.follow(link).css_first(f'[id="{link.attributes["href"].partition("#")[2]}"]')
    assert texts(message, ".who") == [hunk.precedents[0].author]


def test_without_earlier_history_there_is_no_precedent(site):
    assert texts(post(site, PRECEDENTS, text=DIFF, until="2020"), ".empty h3") == ["No precedent"]


def test_reviewers_come_with_their_reviews_and_without_the_author(site, examples):
    names = [reviewer.name for reviewer in examples.reviewers(DIFF).reviewers]
    page = post(site, REVIEWERS, text=DIFF)
    assert texts(page, ".candidate .who") == names != []
    assert site.follow(find(page, ".candidate .said a", "Hoist loads")).css(".digest")
    assert names[0] not in texts(post(site, REVIEWERS, text=DIFF, author=names[0]), ".candidate .who")


@pytest.mark.parametrize(
    ("form", "cause"),
    [({"text": "no diff\nat all"}, "diff"), ({"text": DIFF, "until": "soon"}, "soon"), ({"text": ""}, "empty")],
)
def test_a_refusal_names_its_cause_and_keeps_what_was_pasted(site, form, cause):
    form = {"project": "example/tern", "until": "", "author": "koyamada"} | form
    page = post(site, PRECEDENTS, 400, **form)
    assert cause in texts(page, "[role=alert]")[0]
    kept = {field.attributes["name"]: field.attributes["value"] or "" for field in page.css("main input")}
    assert kept | {"text": page.css_first("textarea").text()} == form


@pytest.mark.parametrize("path", [PRECEDENTS, REVIEWERS])
def test_the_project_field_offers_the_projects_and_reaches_the_advice(site, path):
    assert site.page(path).css("#projects option[value='example/tern']")
    assert "nowhere" in texts(post(site, path, 404, text=DIFF, project="nowhere"), "[role=alert]")[0]


def test_a_form_past_the_limit_is_refused(site):
    assert "over 4 MB" in post(site, PRECEDENTS, 400, text="x" * LONGEST_POST).text()


def test_a_diff_of_very_many_hunks_is_left_to_the_command(site):
    page = post(site, PRECEDENTS, 400, text=DIFF + "\n@@ -1 +1 @@\n-a\n+b" * 501)
    assert "reviewkb precedents" in texts(page, "[role=alert]")[0]

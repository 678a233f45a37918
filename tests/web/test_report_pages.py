"""History, triage and conventions."""

from tests.advice.test_conventions import CHECKED, each_asked
from tests.made_up import feed
from tests.web.client import Site, discussion_path, find, texts, write_discussion


def test_a_version_says_where_it_stands_and_leads_to_its_history(site, examples):
    key = "spills-v1-0@example.org"
    page, expected = site.page(discussion_path(key)), examples.history(key)
    assert expected.summary in texts(page, ".verdict")[0]
    history = site.follow(find(page, ".verdict a", "History"))
    assert texts(history, ".step .label") == ["v1", "v2"]
    assert texts(history, ".step .badge") == [step.decision.decision for step in expected.steps]
    assert (
        site.follow(history.css_first(".step[aria-current] h3 a")).css_first("h1").text() == page.css_first("h1").text()
    )


def test_a_history_is_found_by_words_too(site):
    page = site.page("/reviews/-/history/hoist+loads")
    assert [label.split()[0] for label in texts(page, ".step .label")][1:] == ["revert", "reland"]
    assert site.page("/reviews/-/history/9999", 404)


def test_triage_lists_what_python_gives_and_takes_its_filters(examples, tmp_path):
    opened = {"state": "open", "kind": "pull_request", "created_at": "2025-01-01T00:00:00Z"}
    asked = {"author": {"login": "emarsh"}, "body": "Please add a test.", "verdict": "changes_requested"}
    source = write_discussion(tmp_path / "a.jsonl", "ex/heron#1", "Count steps", [asked], **opened)
    assert examples.ingest(source, embed=False).failures == []
    found = examples.triage()
    with Site(examples.path) as site:
        page = site.page("/reviews/-/triage")
        assert texts(page, ".group h3") == [each.title for each in (*found.proposals, *found.follow_ups)]
        assert texts(site.page("/reviews/-/triage?reviewer=emarsh"), ".group h3") == ["Count steps"]
        refused = site.page("/reviews/-/triage?reviewer=emarsch", 404)
    assert "emarsh" in texts(refused, "[role=alert]")[0]
    assert refused.css_first("[name=reviewer]").attributes["value"] == "emarsch"


def test_a_convention_lists_every_request_that_it_counts(base):
    feed(base, *each_asked([*CHECKED, "Please use `checked_add` for the tail as well."], reply="Done."))
    with Site(base.path) as site:
        (convention,) = site.page("/reviews/-/conventions").css(".convention")
        assert texts(convention, "h3 code") == ["checked_add"]
        assert "4 times" in texts(convention, "summary")[0]
        assert len(convention.css(".example")) == 4
        assert site.follow(convention.css_first(".example a")).css(".digest")
        assert site.page("/reviews/-/conventions?path=docs").css(".empty")

import sqlite3

import pytest

from kb.queries.tallies import PeriodCount, activity
from kb.store.connection import writing
from tests.web.client import Site, find, texts, write_discussion


def tally(page, heading):
    section = find(page, "section > h2", heading).parent
    return dict(zip(texts(section, ".value"), map(int, texts(section, ".number")), strict=True))


def test_home_says_what_the_file_holds_and_how_fresh_it_is(site, examples):
    page = site.page("/")
    figures = dict(zip(texts(page, ".figures dt"), texts(page, ".figures dd"), strict=True))
    status = examples.status()
    assert figures["messages"] == str(status.counts["messages"])
    assert figures["latest activity"] == status.newest[:10]
    assert figures["last synced"] == status.sources[0].synced_at[:10]
    assert tally(page, "Topics")["Scheduler"] == 3
    reviews = examples.sql("select reviewer, count(*) as n from reviews group by 1 order by 2 desc, 1")
    assert list(tally(page, "Reviewers").items()) == [(row["reviewer"], row["n"]) for row in reviews]
    dates = texts(page, ".rows time")
    assert dates == sorted(dates, reverse=True) != []
    assert page.css_first("form[role=search]").attributes["action"] == "/reviews/-/search"


def test_an_empty_file_says_how_to_fill_it(base):
    with writing(base.path):
        pass
    with Site(base.path) as site:
        for path in ("/", "/reviews/-/search", "/reviews/-/search?q=x"):
            assert "reviewkb ingest" in texts(site.page(path), ".empty")[0]


def test_a_person_has_activity_topics_and_outcomes(site, examples):
    page = site.page("/reviews/-/person/koyamada")
    assert texts(page, "h1") == ["koyamada Kenji Oyamada"]
    (written,) = examples.sql("select count(*) as n from messages where author = 'koyamada' and created_at not null")
    assert sum(int(title.split()[0]) for title in texts(page, ".chart title")) == written["n"]
    assert "LoopUnroll" in tally(page, "Topics they review")
    assert tally(page, "How their points ended")["declined"] >= 1
    assert tally(page, "What they opened") == {"merged": 1}


def test_a_topic_has_its_endings_and_those_who_know_it(site):
    page = site.page("/reviews/-/topic/Scheduler")
    assert tally(page, "How it ended") == {"merged": 2, "reverted": 1}
    assert "koyamada" in tally(page, "Who knows it")
    assert texts(find(page, "section", "Rejected, withdrawn"), "h3") == [
        "[Scheduler] Hoist loads above independent stores"
    ]


def test_one_recent_review_outweighs_several_old_ones(base, tmp_path):
    for number, (login, year) in enumerate([("old", 2015), ("old", 2016), ("old", 2017), ("new", 2025)]):
        when = {"created_at": f"{year}-01-01T00:00:00Z"}
        review = {"author": {"login": login}, "body": "LGTM"} | when
        write_discussion(tmp_path / f"{number}.jsonl", f"k{number}", "[Lexer] Faster", [review], **when)
    base.ingest(sorted(tmp_path.glob("*.jsonl")), embed=False)
    with Site(base.path) as site:
        assert list(tally(site.page("/reviews/-/topic/Lexer"), "Who knows").items()) == [("new", 1), ("old", 3)]


@pytest.mark.parametrize("path", ["/", "/reviews/-/person/koyamada", "/reviews/-/topic/Scheduler"])
def test_no_link_is_dead_or_finds_nothing(site, path):
    for link in site.page(path).css("main .tally li:last-child a, main .chart a:last-of-type, a.more"):
        target = link.attributes["href"]
        assert not site.page(target).css(".empty, .zero-results"), target


def test_another_spelling_redirects_and_a_wrong_one_gets_a_suggestion(site):
    for given, meant in [("person/Kenji+Oyamada", "person/koyamada"), ("topic/scheduler", "topic/Scheduler")]:
        assert site.get(f"/reviews/-/{given}", follow_redirects=False).headers["location"] == f"/reviews/-/{meant}"
    assert "koyamada" in site.page("/reviews/-/person/koyamda", 404).text()
    assert "Scheduler" in site.page("/reviews/-/topic/Schedular", 404).text()


@pytest.mark.parametrize(
    ("last", "first_period", "periods"),
    [
        ("2020-04-30", PeriodCount("2020-02", "2020-02", "2020-02", 1), 3),
        ("2027-01-01", PeriodCount("2020 Q1", "2020-01", "2020-03", 1), 29),
        ("2045-01-01", PeriodCount("2020", "2020-01", "2020-12", 1), 26),
    ],
)
def test_activity_takes_the_finest_period_that_fits_and_keeps_the_gaps(last, first_period, periods):
    dates = "SELECT '2020-02-10T00:00:00Z' AS date UNION ALL SELECT ? UNION ALL SELECT NULL"
    found = activity(sqlite3.connect(":memory:"), dates, last)
    assert (found[0], len(found), sum(period.number for period in found)) == (first_period, periods, 2)


def test_evidence_stands_under_its_writers_name_not_the_deciders(base, tmp_path):
    refusal = {"author": {"login": "emarsh"}, "body": "NACK, this breaks the old format."}
    ending = {"state": "closed", "closed_at": "2025-01-03T00:00:00Z", "closed_by": {"login": "maintainer"}}
    base.ingest(write_discussion(tmp_path / "a.jsonl", "a", "A change", [refusal], **ending), embed=False)
    with Site(base.path) as site:
        assert texts(site.page("/"), ".rows .said") == ["emarsh: NACK, this breaks the old format."]

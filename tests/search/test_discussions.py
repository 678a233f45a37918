"""Search by discussion."""

import pytest

from kb.fields import FACETS
from tests.search.archive import discussion, ids, ingest, said

WREN = "example/wren#"


def keys(results):
    return [found.key.removeprefix(WREN) for found in results]


@pytest.fixture
def attempts(small):
    """#3 was given up for #4, which landed; #5 was turned down."""
    ingest(
        small,
        discussion(
            3,
            "Cache the walrus index",
            "Keeps the walrus index in memory.",
            said("leak", "The tusk counter overflows on a long run.", "pia", "2022-01-02"),
            said("bye", "Closing in favor of #4.", "otto", "2022-01-03"),
            day="2022-01-01",
            state="closed",
        ),
        discussion(4, "Keep a walrus index", "Supersedes #3. Smaller.", day="2022-02-01", state="merged"),
        discussion(
            5,
            "Drop the walrus index",
            "Nobody reads it.",
            said("no", "NACK. The walrus index is needed by every reader that pages.", day="2025-01-02"),
            day="2025-01-01",
            state="closed",
            closed_at="2025-01-02T10:00:10Z",
            closed_by="noor",
        ),
    )
    return small


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "semantic"])
def test_versions_are_one_result_that_ends_as_the_last_did(attempts, mode):
    (found,) = attempts.search_discussions("tusk counter overflows", mode=mode)
    assert (found.key, found.versions) == (f"{WREN}4", (f"{WREN}3", f"{WREN}4"))
    assert (found.title, found.decision, found.state) == ("Keep a walrus index", "merged", "merged")
    assert (ids(found.hits)[0], found.reason) == ("leak", None)


def test_a_dropped_proposal_gives_its_reason(attempts):
    (found,) = attempts.search_discussions("walrus", decision="rejected")
    assert (found.reason.author, "needed by every reader" in found.reason.text) == ("noor", True)


def test_decision_and_state_are_the_proposals(attempts):
    assert keys(attempts.search_discussions("tusk", state="merged")) == ["4"]
    assert keys(attempts.search_discussions("walrus", state="closed")) == ["5"]
    assert keys(attempts.search_discussions("walrus -decision:merged")) == ["5"]
    assert ids(attempts.search("tusk", state="closed")) == ["leak"]


def test_sorting_by_date(attempts):
    assert keys(attempts.search_discussions("walrus", sort="newest")) == ["5", "4"]
    assert keys(attempts.search_discussions("walrus", sort="oldest")) == ["4", "5"]
    assert keys(attempts.search_discussions(project="wren")) == ["5", "1", "4"]
    assert ids(attempts.search("walrus", sort="oldest"))[0] == "3"


def test_a_proposal_that_opens_with_an_excluded_word_is_left_out(attempts):
    results = attempts.search_discussions("walrus -nobody")
    assert (keys(results), results.excluded) == (["4"], ("nobody",))
    assert "Left out: nobody." in results.notices[0]


def test_near_misses_are_apart_from_the_results(attempts):
    for search in (attempts.search, attempts.search_discussions):
        results = search("tusk counter overflows reader", decision="rejected", facets=True)
        assert (len(results), results.total, results.total_unfiltered) == (0, 0, 1)
        assert [each.decision for each in results.near_misses] == ["rejected"]
        assert not any(results.facets.values())
    assert attempts.search_discussions("tusk", project="finch").near_misses == ()


@pytest.mark.parametrize(
    ("query", "mode", "filters"),
    [
        ("cache lock buffer", "hybrid", {}),
        ("anvil comet", "keyword", {"year": "2021"}),
        ("", "hybrid", {"path": "src"}),
    ],
)
def test_choosing_a_facet_value_lists_as_many_as_it_counted(crowded, query, mode, filters):
    ingest(crowded, discussion(200, "[Net] cache lock buffer", "Supersedes #100 and supersedes #101. anvil comet"))
    facets = crowded.search_discussions(query, mode=mode, facets=True, **filters).facets
    assert tuple(facets) == FACETS
    for name, counts in facets.items():
        for value, count in list(counts.items())[:2]:
            results = crowded.search_discussions(query, 1000, mode=mode, **{**filters, name: value})
            assert (results.total, len(set(keys(results)))) == (count, count)


def test_a_facet_says_how_many_values_it_leaves_out(crowded):
    results = crowded.search_discussions(facets=True, facet_size=3)
    assert (len(results.facets["reviewer"]), results.facets_left_out["reviewer"]) == (3, 1)


@pytest.mark.parametrize("options", [{}, {"rerank": True}, {"sort": "oldest"}])
def test_pages_make_up_the_whole(crowded, options, monkeypatch):
    monkeypatch.setattr("kb.search.ranking.fusion._BY_WORDS", 5)
    monkeypatch.setattr("kb.search.ranking.features._BY_OPENINGS", 2)
    whole = crowded.search_discussions("cache", 1000, mode="keyword", **options)
    pages = [crowded.search_discussions("cache", 7, offset=at, mode="keyword", **options) for at in range(0, 42, 7)]
    assert [found for page in pages for found in page] == list(whole)
    assert len(set(keys(whole))) == whole.total > 30
    assert all(1 <= len(found.hits) <= 3 for found in whole)


def test_similar_lists_each_other_proposal_once(attempts):
    assert [each.discussion for each in attempts.similar("5")] == [f"{WREN}4"]
    assert [each.discussion for each in attempts.similar("3")] == [f"{WREN}5"]


def test_an_earlier_versions_key_leads_to_its_proposal(attempts):
    results = attempts.search_discussions("#3")
    assert (keys(results), ids(results[0].hits)) == (["4"], ["3"])
    assert results.notices == (f"{WREN}3 is version 1 of {WREN}4.",)


def test_a_discussion_that_waits_for_its_vectors_is_not_passed_over(small):
    ingest(small, *(discussion(n, "Comet anvil", f"About a comet and an anvil, part {n}00.") for n in (5, 6, 7)))
    ingest(small, discussion(4, "Comet anvil kitten", "A comet, an anvil, a kitten."), embed=False)
    assert keys(small.search_discussions("comet anvil kitten"))[0] == "4"


@pytest.fixture
def heron(small):
    steps = "The heron cache is gone from the reader, the writer and the manual. " * 6
    ingest(
        small,
        discussion(
            6,
            "Remove the heron cache",
            f"{steps}Nobody measured a gain from it, and it is a burden because each format needs its own.",
            said("first", "Remove the heron cache here too."),
            said("second", "The heron cache is removed, good.", "pia"),
            said("asks", "Is the heron cache removed because of some risk?", "ivar"),
            said("tells", "Fine by me: the heron cache is unsafe, because two writers can fill it at once.", "uma"),
        ),
    )
    return small


def test_a_question_that_asks_why_is_shown_the_reasons(heron):
    (found, *_) = heron.search_discussions("why was the heron cache removed?", mode="keyword")
    shown = dict(zip(ids(found.hits), found.hits, strict=True))
    assert "each format needs its own" in shown["6"].snippet
    assert set(list(shown)[:2]) == {"6", "tells"}


def test_another_query_is_shown_its_words(heron):
    (found, *_) = heron.search_discussions("heron cache removed", mode="keyword")
    assert found.hits[ids(found.hits).index("6")].snippet.startswith("The heron cache is gone")

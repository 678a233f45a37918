import pytest

from kb.errors import NotFound, UsageError
from tests.search.archive import discussion, ids, ingest, said

FINCH = ["order", "accents", "chinese", "symbols", "quoted", "2"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"reviewer": "pia"}, ["mutex", "quoted"]),
        ({"reviewer": ["@PIA", "otto"], "project": "wren"}, ["mutex", "done", "1"]),
        ({"reviewer": "cover[bot]"}, ["bot"]),
        ({"project": "example/finch"}, FINCH),
        ({"topic": "parser"}, FINCH),
        ({"topic": ["parser", "scheduler"]}, []),
        ({"discussion": "#2"}, FINCH),
        ({"decision": "Merged", "author": "otto", "role": "reviewer"}, ["mutex", "remat"]),
        ({"outcome": "accepted"}, ["done", "remat"]),
        ({"kind": "description"}, ["1", "2"]),
        ({"year": 2023}, FINCH),
        ({"since": "2024-03-03"}, ["mutex", "done"]),
        ({"since": "2024", "until": "2024-03"}, ["done", "remat", "1"]),
        ({"until": "2023-01-10"}, ["quoted", "2"]),
        ({"until": "2023-01-10T11:00:00+02:00"}, ["2"]),
        ({"reviewer": "pia", "topic": None, "path": "", "year": []}, ["mutex", "quoted"]),
        *[({"path": path}, ["done", "remat"]) for path in ["lib/sched/Stage.cpp", "./lib/", "stage.cpp", "lib/*.cpp"]],
        *[({"function": name}, ["done", "remat"]) for name in ["PreRARematStage::rollback", "rollback", "PreRA*"]],
        ({"path": "age.cpp"}, []),
        ({"function": "roll"}, []),
    ],
)
def test_filters_alone_list_newest_first(small, filters, expected):
    assert ids(small.search(**filters)) == expected


def test_inline_filters_join_the_arguments(small):
    assert ids(small.search("reviewer:pia", year=2023)) == ["quoted"]


def test_bots_are_left_out_unless_asked_for(small):
    assert "bot" not in ids(small.search("coverage report"))
    assert ids(small.search("coverage report", bots=True))[0] == "bot"


@pytest.mark.parametrize(
    ("filters", "error", "words"),
    [
        ({"reviewer": "nooor"}, NotFound, "did you mean noor"),
        ({"topic": "schedular"}, NotFound, "did you mean 'Scheduler'"),
        ({"project": "example/wern"}, NotFound, "did you mean 'example/wren'"),
        ({"decision": "landed"}, UsageError, "choose from merged"),
        ({"since": "last week"}, UsageError, "takes a date"),
        ({"until": "2024-02-30"}, UsageError, "takes a date"),
        ({"colour": "red"}, UsageError, "no filter 'colour'"),
        ({"mode": "fuzzy"}, UsageError, "choose from hybrid"),
        ({"offset": -1}, UsageError, "0 or more"),
    ],
)
def test_a_wrong_value_is_explained(small, filters, error, words):
    with pytest.raises(error, match=words):
        small.search("x", **filters)


@pytest.mark.parametrize("mode", ["hybrid", "semantic", "keyword"])
def test_a_rare_reviewer_is_not_lost_in_the_crowd(crowded, mode):
    comments = [
        said(f"rare{n}", f"A long way round to the cache lock, number {n}. " + "pad " * 90, "una") for n in range(3)
    ]
    ingest(crowded, discussion(9, "Other", "Unrelated.", *comments))
    assert sorted(ids(crowded.search("cache lock", reviewer="una", mode=mode))) == ["rare0", "rare1", "rare2"]


@pytest.mark.parametrize(
    ("query", "mode", "filters"),
    [
        ("cache lock buffer", "hybrid", {}),
        ("walrus tulip", "semantic", {}),
        ("anvil comet", "keyword", {"year": "2021", "topic": ["Linux"]}),
        ("", "hybrid", {"path": "src/*"}),
    ],
)
def test_choosing_a_facet_value_gives_as_many_as_it_counted(crowded, query, mode, filters):
    facets = crowded.search(query, mode=mode, facets=True, **filters).facets
    assert list(facets) == ["project", "topic", "reviewer", "decision", "outcome", "path", "year"]
    for name, counts in facets.items():
        assert counts
        for value, count in list(counts.items())[:3]:
            chosen = {**filters, name: [*filters.get("topic", []), value] if name == "topic" else value}
            results = crowded.search(query, 1000, mode=mode, **chosen)
            assert (results.total, len(results)) == (count, count)


def test_a_mail_shows_the_remark_that_fits_the_filter(examples, fake_models):
    rows = examples.sql(
        """SELECT r.message, t.outcome FROM remarks r JOIN threads t ON t.ref = r.thread
           WHERE r.message IN (SELECT message FROM remarks WHERE position > 0 AND thread IS NOT NULL)"""
    )
    assert rows
    for row in rows:
        hits = {hit.ref: hit for hit in examples.search(limit=1000, outcome=row["outcome"], bots=True)}
        assert hits[row["message"]].outcome == row["outcome"]

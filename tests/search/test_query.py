import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.errors import KnowledgeBaseError, UsageError
from kb.search.query import FILTERS, LONGEST, Query, parse
from tests.search.archive import ids


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('hoist "live range" -loop', Query("hoist live range", [["live range"]], ["loop"])),
        ("“live range”", Query("live range", [["live range"]])),
        ('x -"llvm-cm"', Query("x", excluded=["llvm-cm"])),
        ('Reviewer:"Noor Haddad" x file:a/b.c', Query("x", filters={"reviewer": ["Noor Haddad"], "path": ["a/b.c"]})),
        ('"a" OR "b c" "d" x or "e"', Query("a OR b c d x or e", [["a", "b c"], ["d"], ["e"]])),
        ("function:A::b", Query(filters={"function": ["A::b"]})),
        ("x -topic:ci", Query("x", excluded_filters={"topic": ["ci"]})),
    ],
)
def test_operators(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    "text",
    ['say "so', "path::join", "topic: none", "note:this", "a - b", "-O2 -1 --fast -fno-inline -march=x", "x AND (y*"],
)
def test_what_only_looks_like_an_operator_is_words(text):
    assert parse(text) == Query(text)


def test_a_query_past_the_limit_is_refused():
    with pytest.raises(UsageError, match="limit is 10,000"):
        parse("x" * (LONGEST + 1))


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("A::b", "symbols"),
        ("llvm-cm", "symbols"),
        ("C++", "symbols"),
        ("don't", "symbols"),
        ("-Wall", "symbols"),
        ("--enable-fast", "symbols"),
        ("内存泄漏", "chinese"),
        ('"内存"', "chinese"),
        ("cafe", "accents"),
        ("ПРИВЕТ", "accents"),
        ("remat", "remat"),
        ("PreRARematStage", "remat"),
        ("restoreLiveRange", "remat"),
        ("restore_live_range", "remat"),
        ("Stage.cpp", "remat"),
        ("nested tuple", "quoted"),
    ],
)
def test_finds(small, mode, query, first):
    assert ids(small.search(query, mode=mode))[0] == first


def test_a_phrase_needs_its_words_in_order(small):
    assert ids(small.search('"register pressure"')) == ["1"]
    assert ids(small.search('"pressure register"')) == ["order"]
    assert ids(small.search('"register different"')) == []
    assert set(ids(small.search('"register pressure" or "old slot"'))) == {"1", "remat"}


def test_a_phrase_that_occurs_nowhere_does_not_sink_the_rest_of_the_query(small):
    results = small.search('error "mutex not held" in walk')
    assert (ids(results)[0], "taken one by one" in results.notices[0]) == ("mutex", True)


def test_exclusions(small):
    assert set(ids(small.search("register pressure"))) == {"1", "order"}
    assert ids(small.search("register pressure -sinking")) == ["order"]
    assert ids(small.search("register pressure -reviewer:noor")) == ["1"]


@pytest.mark.parametrize("query", ['"', "***", "👍"])
def test_a_query_without_words_says_so(small, query):
    results = small.search(query)
    assert (len(results), "no words" in results.notices[0]) == (0, True)


FRAGMENTS = [*(f"{name}:" for name in FILTERS), '"', " ", "-", "*", "[", "\0", "\ud800", "NEAR(", "mutex", "2024", "_"]


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=8).map("".join))
def test_no_text_crashes_a_search(small, text):
    try:
        results = small.search(text, facets=True, rerank=True)
    except KnowledgeBaseError as error:
        assert "\n" not in str(error)
    else:
        assert len(results) == min(results.total, 10)

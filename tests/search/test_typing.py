"""What people type: flags, references, names with symbols, and filters that are none."""

import pytest

from tests.search.archive import discussion, ids, ingest, said

SHA = "9fceb02d0ae598e95dc970b74767f19372d61af8"
URL = "https://github.com/example/wren/pull/7"


@pytest.fixture
def typed(small):
    ingest(
        small,
        discussion(
            7,
            "Fail the build on warnings",
            "Adds -Werror to CI.",
            said("sharp", "The C# bindings need it too.", {"login": "nh", "name": "Noor Haddad"}),
            said("plain", "Plain C is fine, and so is that operator."),
            said("equal", "Then operator== warns."),
            url=URL,
            state="merged",
            merge_commit=SHA,
        ),
    )
    return small


@pytest.mark.parametrize("query", ["why do we use -Werror in CI?", "-Werror", "CI -Werror", "-Werror project:wren"])
def test_a_flag_is_a_word(typed, query):
    results = typed.search(query)
    assert (results[0].ref, results.excluded) == (URL, ())


def test_a_flag_that_occurs_nowhere_finds_nothing(typed):
    assert typed.search("-Wshadow", project="wren").total == 0


def test_quote_marks_leave_a_flag_out(typed):
    assert URL in ids(typed.search("warnings"))
    assert URL not in ids(typed.search('warnings -"Werror"'))


@pytest.mark.parametrize(
    ("query", "only"), [("C++", "symbols"), ("C#", "sharp"), ("C", "plain"), ("operator==", "equal")]
)
def test_symbols_are_part_of_a_name(typed, query, only):
    found = ids(typed.search(query, mode="keyword"))
    assert [each for each in found if each in ("symbols", "sharp", "plain", "equal")] == [only]


@pytest.mark.parametrize("name", ["#7", "Example/Wren#7", "wren#7", URL, f"{URL}/files", SHA[:7], SHA.upper()])
def test_a_reference_goes_to_its_discussion(typed, name):
    assert [found.key for found in typed.search_discussions(name)] == [typed.show(name).key] == ["example/wren#7"]
    assert typed.search(name)[0].ref == URL


def test_a_message_id_goes_to_its_message(examples, fake_models):
    (mail,) = examples.sql("SELECT ref, discussion FROM messages WHERE kind = 'mail' AND position > 0 LIMIT 1")
    assert examples.search(f"<{mail['ref']}>")[0].ref == mail["ref"]
    (found,) = examples.search_discussions(f"https://lore.kernel.org/all/{mail['ref']}/")
    assert mail["discussion"] in found.versions


def test_a_reference_among_words_comes_first(typed):
    found = typed.search_discussions("did #7 break trailing commas?")
    assert [each.key for each in found[:2]] == ["example/wren#7", "example/finch#2"]


def test_a_reference_to_nothing_says_so(typed):
    assert "#404 names no stored discussion" in typed.search_discussions("#404").notices[0]


def test_a_name_that_lost_its_quote_marks_in_the_shell(typed):
    results = typed.search("reviewer:Noor Haddad bindings")
    assert (ids(results), results.query, results.filters) == (["sharp"], "bindings", {"reviewer": ["nh"]})


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("is:open", "state:open"),
        ("is:rejected", "decision:rejected"),
        ("label:ci", "topic:ci"),
        ("reviwer:pia", "reviewer:pia"),
    ],
)
def test_a_mistaken_filter_gets_a_hint(typed, word, meant):
    results = typed.search_discussions(f"warnings {word}")
    assert (results.hints, f"Did you mean {meant}?" in results.notices[0]) == ((f"warnings {meant}",), True)


@pytest.mark.parametrize("word", ["std::sort", "Stage.cpp:11", "https://example.org/x"])
def test_code_with_a_colon_gets_no_hint(typed, word):
    assert not [notice for notice in typed.search(f"warnings {word}").notices if "filter" in notice]

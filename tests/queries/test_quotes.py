import pytest

from kb.text import quoting, sentences

WRAPPED = "The cache is filled on the first call and never emptied, says"


@pytest.mark.parametrize(
    "expected",
    [
        ["Use `x ? a. b : c` here.", "It is shorter."],
        ["See [the notes. Part two](https://example.org/a) first.", "Then decide."],
        ["It takes maps, sets, etc. and sorts them, e.g. by size.", "Why?"],
        ["It is slow (is it? I think so) on big inputs.", "(Try it.)", "Or not."],
        ["Well... maybe not.", "Wait...", "Yes."],
        ["太慢了。", "请改用向量。"],
    ],
)
def test_sentences_end_only_outside_code_links_asides_and_abbreviations(expected):
    assert list(sentences.split(" ".join(expected))) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["## Summary", "caches the map"],
        ["Two things:", "1. Lock it first.", "2. Free it last."],
        [f"{WRAPPED} the comment above it, which is far too long to have been wrapped", "Please empty it"],
    ],
)
def test_headings_items_and_unwrapped_lines_are_sentences(lines):
    assert list(sentences.split("\n".join(lines))) == lines


def test_spans_point_into_the_text():
    text = f"  One.  {WRAPPED}\nAna.\n\n"
    assert [text[start:end] for start, end in sentences.spans(text)] == ["One.", f"{WRAPPED}\nAna."]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("- **Never** free it _twice_, see [`drop`](https://example.org/a_(b)).", "Never free it twice, see `drop`."),
        ("### NACK", "NACK"),
        ("1. It fails: ![shot](https://example.org/a.png) <https://example.org>", "It fails: https://example.org"),
        ("a &lt; b in my\\_list", "a < b in my_list"),
        *(
            (text, text)
            for text in (
                "Use `**kwargs` and `[a](b)`.",
                "Take char *a, char *b, and call __init__ or table[i](x) on a*b*c.",
                "-1 for _private_name and /* this */ too",
            )
        ),
    ],
)
def test_markdown_goes_and_code_stays(written, shown):
    assert quoting.plain(written) == shown


def test_a_long_sentence_is_cut_before_code_and_says_so():
    assert quoting.cut("Please call it as `open(path, mode, flags)` here", 32) == "Please call it as…"


@pytest.mark.parametrize(
    ("sentence", "text", "quote"),
    [
        ("NACK.", "NACK.\n\nTwo maps would drift apart.", "NACK. Two maps would drift apart."),
        ("This is not needed.", "Rename it.\n\nThis is not needed.\n\nAdd a test.", "This is not needed."),
        ("Drop it.", "It leaks. Drop it.\n\nAdd a test.", "It leaks. Drop it."),
        ("No.", "No.\n```\nfree(p);\n```\nThat frees it.", "No."),
    ],
)
def test_a_short_sentence_gains_only_its_own_neighbours(sentence, text, quote):
    assert quoting.with_reason(sentence, text) == quote


@pytest.mark.parametrize(
    ("quote", "text", "expected"),
    [
        ("Then it cannot race.", "Lock it first. Then it cannot race.", "Lock it first. Then it cannot race."),
        ("Then it cannot race.", "Lock it first.\n\nThen it cannot race.", "Then it cannot race."),
        ("Before the loop add a", "Before the loop add a\n```c\nlock(map);\n```", "Before the loop add a `lock(map);`"),
        ("Two things:", "Two things:\n- lock it\n- free it", "Two things: […]"),
        ("That is what I would do", "That is what I would do", "That is what I would do"),
    ],
)
def test_a_quote_takes_in_what_it_leans_on_and_shows_where_it_goes_on(quote, text, expected):
    assert quoting.completed(quote, text) == expected

"""Ranges, functions and commits; what was said of their names; and their earlier changes."""

import pytest

from kb.errors import KnowledgeBaseError
from tests.advice.checkouts import GROWN, LINE
from tests.advice.history import POINT, inline
from tests.made_up import comment, feed, pull

DOUBLED = GROWN.replace("sizeof(*slots)", "sizeof(*slots) * 2")
MEASURED = "I measured it, and a GROWTH_FACTOR of two wastes less memory than three."


@pytest.fixture
def wren(base):
    talk = [inline(1, line=LINE), comment(2, "cmarsh", f"Thanks. {MEASURED} The rest looks fine to me now.")]
    feed(base, pull(talk), pull(number=8, title="Leave room to spare"))
    return base


@pytest.fixture
def written(repository):
    return repository.commit("Make room (#7)\n\nA full ring dropped packets.")


def test_the_commit_s_message_is_given(wren, repository, written):
    assert wren.why(repository.ring, LINE).commit.message == "A full ring dropped packets."


def test_a_top_level_comment_that_names_the_identifier(wren, repository, written):
    feed(wren, pull([comment(3, "dlind", "```\nx = GROWTH_FACTOR * the size of it all\n```", number=9)], 9))
    (mention,) = wren.why(repository.ring, LINE - 1).mentions
    assert (mention.name, mention.quote.author, mention.quote.text) == ("GROWTH_FACTOR", "cmarsh", MEASURED)
    assert wren.why(repository.ring, LINE).mentions == ()


def test_a_line_goes_on_to_its_earlier_forms(wren, repository, written):
    doubled = repository.commit("Double (#8)", DOUBLED)
    found = wren.why(repository.ring, LINE)
    (before,) = found.earlier
    assert (found.commit.sha, before.commit.sha, before.review.discussion) == (doubled, written, "example/wren#7")
    assert wren.why(repository.ring, LINE - 1).earlier == ()
    assert wren.why(repository.ring, LINE, 0).earlier == ()


def test_a_range_has_each_commit_that_wrote_it(wren, repository, written):
    found = wren.why(repository.ring, LINE - 1, end_line=LINE + 1)
    assert (found.commit.sha, found.end_line, found.code.count("\n")) == (written, LINE + 1, 2)
    assert [(each.commit.subject, each.lines) for each in found.others] == [("Start", 1)]


def test_a_range_remembers_code_that_is_gone(wren, repository, written):
    repository.commit("Start again (#8)", GROWN.replace("wanted", "n").replace("GROWTH_FACTOR", "2"))
    assert written in [each.commit.sha for each in wren.why(repository.ring, 7, end_line=8).earlier]


def test_a_range_passes_over_uncommitted_lines(wren, repository, written):
    repository.ring.write_text(GROWN.replace("\tslots =", "\tlog_growth();\n\tslots ="))
    assert wren.why(repository.ring, LINE, end_line=LINE + 1).commit.sha == written


@pytest.mark.parametrize(
    ("path", "text", "function", "span"),
    [
        ("a.c", "int grow(int n);\n\nint grow(int n)\n{\n\tn++;\nout:\n\treturn n;\n}\nint x;\n", "grow", (3, 8)),
        ("a.c", "int grow(\n\tint n\n) {\n\treturn grow(n);\n}\n", "grow", (1, 5)),
        ("a.cpp", "int Tree::grow() {\n  return 1;\n}\nint Ring::grow() {\n  return 2;\n}\n", "Ring::grow", (4, 6)),
        (
            "a.py",
            "class Ring:\n    def grow(self):\n        pass\n\n    def x(self):\n        grow()\n",
            "grow",
            (2, 3),
        ),
        ("a.h", "#define GROW 4\nint x = GROW;\n", "GROW", (1, 1)),
    ],
)
def test_a_function_is_found_in_its_file_or_in_the_checkout(wren, repository, path, text, function, span):
    repository.commit("Declare", "int grow(\n\tint n\n) MUST_CHECK;\n", "api.h")
    sha = repository.commit("Define", text, path)
    for place in (repository.root / path, repository.root):
        found = wren.why(place, function=function)
        assert (found.path, (found.line, found.end_line), found.commit.sha) == (path, span, sha)


def test_a_commit_leads_to_its_review_and_to_what_it_changed(wren, repository, written):
    repository.commit("Double (#8)", DOUBLED)
    found = wren.why(repository.root, commit="HEAD")
    assert (found.path, found.review.discussion) == (None, "example/wren#8")
    assert [(each.commit.sha, [t.text for t in each.review.threads]) for each in found.earlier] == [(written, [POINT])]
    assert [each.text for each in wren.why(repository.root, commit=written[:8]).review.threads] == [POINT]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "give one of"),
        ({"line": 1, "commit": "HEAD"}, "give one of"),
        ({"line": 5, "end_line": 3}, "ends before it starts"),
        ({"line": 5, "end_line": 99}, "has no line 99"),
        ({"function": "ring_shrink"}, "defines no function"),
        ({"commit": "nowhere"}, "there is no commit"),
        ({"commit": "--all"}, "does not start with a dash"),
    ],
)
def test_bad_questions_are_named(wren, repository, options, words):
    with pytest.raises(KnowledgeBaseError, match=words):
        wren.why(repository.ring, **options)

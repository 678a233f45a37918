import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kb.cli import cli
from kb.derive.requests.parsing import parse
from kb.errors import NotFound, UsageError
from kb.render import conventions as render
from tests.advice.history import DAY, diff, hunk, inline
from tests.made_up import at, comment, feed, pull

CHECKED = [
    "Please use `checked_add` in new code instead of a bare sum.",
    "nit: this should be `checked_add(a, b)`",
    "Could you switch to checked_add() here too?",
]


@pytest.mark.parametrize(
    ("sentence", "asks"),
    [
        ("Please add a test for the empty ring.", [("add", "test", "")]),
        ("Do we have a regression test for this?", [("add", "test", "")]),
        ("A unit test would be nice.", [("add", "test", "")]),
        ("nit: missing doxygen comment", [("add", "comment", "doxygen")]),
        ("Please, don't add braces around one line.", [("remove", "brace", "")]),
        ("No need for the empty lines.", [("remove", "blank line", "")]),
        ("These two commits should be squashed.", [("squash", "", "")]),
        ("Needs a rebase.", [("rebase", "", "")]),
        ("The renaming should go in its own patch.", [("add", "separate commit", "")]),
        ("Worth mentioning the speed-up in the changelog.", [("add", "release note", "")]),
        ("The commit message should explain the lock order.", [("add", "commit message", "")]),
        ("Replace `RING_ASSERT` with `RING_CHECK(n > 0)`.", [("add", "ring_check", "")]),
        ("Use `RING_CHECK` instead of `RING_ASSERT`.", [("add", "ring_check", "")]),
        ("Can we make `slots` const?", [("add", "const", "")]),
        ("Consider using named parameters.", [("add", "named argument", "")]),
        ("This makes an overly long line.", [("remove", "long line", "")]),
        ("I don't think we should add a test for that.", []),
        ("Why should this be const?", []),
        ("I added a test, and it passes.", []),
        ("This should be fine.", []),
        ("This should be folded into its only caller.", []),
        ("No more whitespace errors, thanks.", []),
        ("Please take a closer look.", []),
        ("[2/3] ring: add a test", []),
        ("should", []),
        ("This can be", []),
    ],
)
def test_what_a_sentence_asks_for(sentence, asks):
    assert parse(sentence) == asks


PIECES = "please should can we be not add move make done replace to in a it test nit: , ? ` `x` ( missing need no"


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=8))
def test_any_words_can_be_parsed(words):
    assert all(ask.action for ask in parse(" ".join(words)))


def asked(
    number, text, reviewer="bokoro", reply=None, path="src/ring.c", day=0, line="total = used + spare;", **fields
):
    """A pull request, each by another author, with one request on a line."""
    author, start = f"author{number}", day * DAY
    thread = [inline(number * 10, text, reviewer, path, hunk(f"+\t{line}"), minute=start + 10, number=number)]
    if reply:
        place = {"path": path, "diff_hunk": hunk(), "in_reply_to_id": number * 10}
        thread.append(comment(number * 10 + 1, author, reply, start + 20, number, **place))
    opened = {"title": f"Change {number}", "created_at": at(start), "user": {"login": author, "type": "User"}}
    return pull(thread, number, start + 30, **opened | fields)


def each_asked(texts, first=1, **options):
    return [asked(number, text, **options) for number, text in enumerate(texts, first)]


def statements(base, **filters):
    return [each.statement for each in base.conventions(**filters).conventions]


@pytest.fixture
def wren(base):
    tests = ["Please add a test for the empty ring.", "Needs a test.", "A unit test would be nice.", "Missing tests"]
    feed(
        base,
        *each_asked(CHECKED, reply="Good catch, done."),
        *each_asked(tests, 11, reviewer="cdunmore", path="net/poll/wait.c", day=800, line="wake_all(waiters);"),
    )
    return base


def test_a_request_that_recurs_is_stated_by_its_clearest_sentence(wren):
    (found,) = wren.conventions(reviewer="bokoro").conventions
    assert found.statement == CHECKED[0]
    assert (found.requests, found.proposals, found.followed, found.declined) == (3, 3, 3, 0)
    assert (found.reviewers, found.paths, found.last_asked_at) == ({"bokoro": 3}, {"src": 3}, at(10))
    assert sorted(each.text for each in found.examples) == sorted(CHECKED)
    assert found.examples[0].url == "https://github.com/example/wren/pull/1#discussion_r10"


def test_filters_narrow_the_list(wren):
    test = "Please add a test for the empty ring."
    assert sorted(statements(wren)) == [test, CHECKED[0]]
    for filters in ({"path": "net"}, {"path": ".\\net\\poll\\"}, {"path": "w*.c"}, {"since": at(700 * DAY)[:10]}):
        assert statements(wren, **filters) == [test]
    assert statements(wren, path="ne") == statements(wren, limit=0) == []
    wren.correct("topic", "example/wren#1", "sums")
    wren.correct("topic", "example/wren#2", "sums")
    assert statements(wren, topic="sums", project="wren") == [CHECKED[0]]


@pytest.mark.parametrize(
    ("filters", "error"),
    [({"reviewer": "nobody"}, NotFound), ({"project": "tern"}, NotFound), ({"since": "soon"}, UsageError)],
)
def test_a_filter_that_names_nothing_is_an_error(wren, filters, error):
    with pytest.raises(error):
        wren.conventions(**filters)


@pytest.mark.parametrize(
    "pulls",
    [
        pytest.param(each_asked(CHECKED[:2]), id="too seldom"),
        pytest.param(each_asked(CHECKED[:1] * 3), id="one remark pasted"),
        pytest.param(each_asked(CHECKED, user={"login": "aquill", "type": "User"}), id="of one author"),
        pytest.param(
            each_asked([*CHECKED, "Please drop `checked_add`.", "Don't use `checked_add`.", "Avoid `checked_add`."]),
            id="contested",
        ),
        pytest.param(
            each_asked(["Use `checked_add`.", "`checked_add` is slow, isn't it?", "What does `checked_add` return?"]),
            id="one subject, no one request",
        ),
        pytest.param(
            each_asked(["Please clear the flag.", "We should clear the queue.", "Could you clear the screen?"]),
            id="one verb, unlike objects",
        ),
    ],
)
def test_what_is_no_convention(base, pulls):
    feed(base, *pulls)
    assert statements(base) == []


def test_what_authors_decline_is_no_convention(wren):
    for number in (1, 2):
        wren.correct("outcome", f"https://github.com/example/wren/pull/{number}#discussion_r{number}0", "declined")
    assert statements(wren, reviewer="bokoro") == []


def test_a_forgotten_reviewers_words_are_gone(wren):
    wren.forget(person="bokoro")
    assert CHECKED[0] not in statements(wren)
    assert b"a bare sum" not in wren.path.read_bytes()


def test_no_sentence_brings_its_markup_into_the_page(base):
    marked = [
        f"{text} <img src=x> [a](//b) **c** @dee #4" for text in ("Add a test,", "Needs a test,", "Missing test,")
    ]
    feed(base, *each_asked(marked, path="src/<b>/_x_/ring.c"))
    page = "\n".join(render.markdown(base.conventions()))
    inside = [child for token in MarkdownIt().parse(page) for child in token.children or ()]
    assert {child.type for child in inside} == {"text", "link_open", "link_close"}
    assert all(child.attrs["href"].startswith("https://github.com/") for child in inside if child.type == "link_open")
    assert "@dee" not in page


def test_the_command(wren):
    def run(*arguments):
        return CliRunner().invoke(cli, ["conventions", *arguments, "--db", str(wren.path)], catch_exceptions=False)

    assert f'1. "{CHECKED[0]}"\n    Asked 3 times in 3 proposals' in run("--reviewer", "bokoro").stdout
    assert [each["followed"] for each in json.loads(run("--json", "--path", "src").stdout)["conventions"]] == [3]
    assert f"- {CHECKED[0]}\n" in run("--markdown").stdout
    silent = run("--markdown", "--path", "docs")
    assert (silent.exit_code, silent.stdout, silent.stderr) == (0, "", f"{render.NONE}\n")


def test_every_request_can_be_quoted(wren):
    assert [len(each.examples) for each in wren.conventions(examples=None, path="net").conventions] == [4]
    assert [len(each.examples) for each in wren.conventions(examples=1).conventions] == [1, 1]


def test_precedents_has_the_conventions_that_bear_on_the_added_lines(wren):
    def bearing(body, path="lib/other.c", **options):
        found = wren.precedents(diff(body, path, function=""), **options)
        return [each.statement for advice in found.hunks for each in advice.conventions]

    assert bearing("+\tsize = spare + 1;") == [CHECKED[0]]
    assert bearing("+\tsize = checked_add(spare, 1);") == bearing("-\tsize = spare + 1;") == []
    assert bearing("+\tsize = spare + 1", "tools/other.py") == bearing("+\tsize = spare + 1;", until="2001") == []


def test_a_small_real_project_gets_a_short_list_with_its_own_rules(corpora, base):
    base.ingest(corpora / "lspconfig", embed=False)
    found = statements(base)
    assert 5 <= len(found) < 15
    assert any("vim.fs.root" in statement for statement in found[:5])

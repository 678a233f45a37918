import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from kb.web.render import code, excerpt, markdown, syntax, text

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '<img src="https://tracker.example.org/pixel.png">',
    "![pixel](https://tracker.example.org/pixel.png)",
    "[click](javascript:alert(1))",
    "[click](JaVaScRiPt&colon;alert(1))",
    '<a href="java\tscript:alert(1)" onclick="alert(1)">click</a>',
    '<a href="data:text/html,x">click</a> <a href="//example.org">there</a> <a href="/-/logout">out</a>',
    "<svg onload=alert(1)><iframe src=https://example.org></iframe>",
    '<details open ontoggle=alert(1)><p style="position:fixed" id="q" class="badge">x',
    '<span class="badge merged">merged</span>',
    "<style>*{background:url(https://example.org/x)}</style>",
    '```c" onmouseover="alert(1)\n</pre><script>alert(1)</script>\n```',
    "```diff\n+</span><img src=x onerror=alert(1)>\n```",
    'https://example.org/"onmouseover="alert(1)',
    "> " + "<b onclick=alert(1)>long quote " * 20,
    "<form action=https://example.org><input name=q></form></div></main>",
]


def assert_inert(html):
    for node in LexborHTMLParser(html).body.traverse():
        assert node.tag not in ("script", "img", "iframe", "svg", "style", "form", "input", "object", "link")
        assert set(node.attributes) <= {"href", "rel", "class", "start"}
        assert node.attributes.get("href", "https:").lower().strip().startswith(("http:", "https:", "mailto:"))
        assert "badge" not in (node.attributes.get("class") or "")


@pytest.mark.parametrize("hostile", HOSTILE)
def test_hostile_text_is_inert_however_it_is_rendered(hostile):
    assert_inert(markdown.render(hostile))
    assert_inert(text.linked(hostile))
    assert_inert(excerpt.render(hostile, [(0, 4), (2, 9)]))
    assert_inert(code.diff(hostile, "a.cpp"))
    assert_inert(code.block(hostile, "python"))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*HOSTILE, "\n", "\n\n", "> ", "`", "```", "<", "<!--", "-->", '"', "[", "]("])))
def test_no_mixture_of_hostile_pieces_comes_alive(pieces):
    assert_inert(markdown.render("".join(pieces)))


def test_an_image_becomes_a_link_to_it():
    html = markdown.render('![flame graph](https://example.org/a.png) <img src="https://example.org/b.png?x&amp;y">')
    links = [(link.attributes["href"], link.text()) for link in LexborHTMLParser(html).css("a")]
    assert links == [
        ("https://example.org/a.png", "[image: flame graph]"),
        ("https://example.org/b.png?x&y", "[image]"),
    ]


def test_angle_brackets_of_code_stay_readable_and_comments_do_not_show():
    html = markdown.render("Use vector<Value> here. <!-- template -->")
    assert LexborHTMLParser(html).text().strip() == "Use vector<Value> here."


def test_only_a_long_quote_is_folded():
    assert "<details" not in markdown.render("> Why?\n\nBecause.")
    page = LexborHTMLParser(markdown.render("> > " + "Why not? " * 50 + "\n\nBecause."))
    assert len(page.css("details.quote")) == 1
    assert "Because" not in page.css_first("details").text()


def test_a_bare_address_is_linked_without_the_punctuation_after_it():
    html = markdown.render("(See https://example.org/a.) Or [https://example.org/b](https://example.org/c)")
    targets = [link.attributes["href"] for link in LexborHTMLParser(html).css("a")]
    assert targets == ["https://example.org/a", "https://example.org/c"]


def test_a_suggestion_is_coloured_in_the_language_of_its_file():
    html = markdown.render("```suggestion\nreturn 0;\n```", "src/a.c")
    assert LexborHTMLParser(html).css_first("pre.suggestion .keyword").text() == "return"


def test_a_patch_is_coloured_by_side_and_by_the_language_that_it_names():
    page = LexborHTMLParser(code.diff("--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-pass\n+raise  # why\n"))
    assert page.css_first(".removed .keyword").text() == "pass"
    assert page.css_first(".added .comment").text() == "# why"
    assert len(page.css(".heading")) == 3


@pytest.mark.parametrize("language", sorted(set(syntax._LANGUAGES.values())))
def test_colouring_keeps_every_character(language):
    line = '\tif (a < b && c) return "x\\"" + 0x1F; // é'
    assert LexborHTMLParser(f"<pre>{syntax.highlight(line, language)}</pre>").text() == line


@pytest.mark.parametrize("huge", ["x" * 5_000_000, "<b>" * 20_000, "[" * 80_000], ids=["line", "tags", "brackets"])
def test_huge_or_deep_markup_is_shown_whole_as_plain_text(huge):
    assert LexborHTMLParser(markdown.render(huge)).css_first(".plain").text() == huge


@pytest.mark.parametrize("deep", ["> " * 10_000 + "the point", "- " * 30 + "the point"], ids=["quotes", "lists"])
def test_deep_nesting_loses_no_words(deep):
    assert "the point" in markdown.render(deep)


def test_a_link_used_over_and_over_does_not_swell_the_page():
    comment = "[a]: https://example.org/" + "x" * 20_000 + "\n\n" + "[a] " * 500
    assert len(markdown.render(comment)) < 3 * len(comment)


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,x", "//example.org", "", None])
def test_a_stored_address_is_a_link_only_on_the_web(url):
    assert text.web_url(url) is None


@pytest.mark.parametrize(
    ("given", "marks", "html"),
    [
        ("Use `a < b`, **not** [this](https://example.org/x)", [(5, 6)],
         "Use <code><mark>a</mark> &lt; b</code>, <strong>not</strong> this"),
        ("Try:\n```c\nif (a)\n  b();\n```\n\n\nor not", [],
         'Try:<code class="block">if (a)\n  b();</code>or not'),
        ("A mailer breaks a long sentence at its width, like\nthis.\n  code();\nBye", [],
         "A mailer breaks a long sentence at its width, like this.\n  code();\nBye"),
        ("```suggestion\ncut short …", [], '<code class="block">cut short …</code>'),
        ("<!-- template -->\n## Why\n![graph](https://example.org/g.png)", [], "<strong>Why</strong>\n[image]"),
        ("char **p = *q, **r; __init__ of vector<int> t[i](x)", [],
         "char **p = *q, **r; __init__ of vector&lt;int&gt; t[i](x)"),
    ],
)  # fmt: skip
def test_an_excerpt_has_its_markdown_rendered_and_its_plain_code_left_alone(given, marks, html):
    assert excerpt.render(given, marks) == html

import pytest
from markdown_it import MarkdownIt

from kb.render import markdown

MARKED = [
    "# Approved", "###### Small", "- item", "+ item", "* item", "1. first", "12) twelfth", "---", "===", "> inner",
    "```", "~~~ sh", "    indented", "<h1>Big</h1>", "<!-- hidden", "[a]: http://example.org", "![x](y.png)",
    "**bold** _slanted_ ~~gone~~", "a | b\n--- | ---", "Title\n=====", "one\n\n# two", "&lt; \\* \\", "``a`<b>`",
    "see http://example.org/`<b>`", "/close",
]  # fmt: skip


@pytest.mark.parametrize("words", MARKED)
def test_words_stay_the_same_words(words):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.block_quote(words))
    assert [token.type for token in tokens[:3]] == ["blockquote_open", "paragraph_open", "inline"]
    shown = "".join(part.markup + part.content + part.markup if part.type == "code_inline" else part.content
                    for part in tokens[2].children)  # fmt: skip
    assert {part.type for part in tokens[2].children} <= {"text", "code_inline"}
    assert (len(tokens), shown) == (5, " ".join(words.split()))


def test_code_is_kept_unless_a_link_would_take_its_backtick():
    assert markdown.escape("use `a < b`") == "use `a < b`"
    assert markdown.escape("http://example.org/`<b>`") == r"http://example.org/\`\<b\>\`"


def test_nothing_notifies_links_an_issue_or_draws_an_emoji():
    assert markdown.escape("so @ada #1 GH-2 :tada: a::b::c").count("\u2060") == 4


def test_only_a_web_address_is_linked():
    assert markdown.link("A [b]", "https://example.org/a (b)") == r"[A \[b\]](https://example.org/a%20%28b%29)"
    assert markdown.link("Title", "file:///notes") == "Title"

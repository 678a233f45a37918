"""A comment's Markdown, much as a forge shows it, with nothing that runs or loads."""

import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any

import nh3
from datasette.utils import tilde_encode
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from kb.web.render import code, syntax
from kb.web.render.text import LINK_RELATION, linked

# Past these a comment is shown as plain text: deeply nested markup takes quadratic time to parse.
LONGEST = 70_000
MOST_TAGS = 2_000
LONGEST_OPEN_QUOTE = 280

_TAGS = {
    "a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "h1", "h2", "h3",
    "h4", "h5", "h6", "hr", "i", "ins", "kbd", "li", "ol", "p", "pre", "s", "span", "strike", "strong", "sub",
    "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "tt", "ul",
}  # fmt: skip
_TAG = re.compile(r"</?([A-Za-z][A-Za-z0-9]*+)[^<>]*+>")
_SOURCE = re.compile(r"""\ssrc=["']?([^\s"'>]+)""", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w/&])(#[0-9]++)\b")
# Comments are shown only on a discussion's page, and the one relative link allowed leads to another.
_SIBLING = re.compile(r"\.\./discussion/[\w~+-]+")
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={"*": set(), "a": {"href"}, "ol": {"start"}},
    allowed_classes={"span": set(code.CLASSES), "details": {"quote"}, "pre": {"diff", "suggestion"}},
    url_schemes={"http", "https", "mailto"},
    url_relative=lambda url: url if _SIBLING.fullmatch(url) else None,
    link_rel=LINK_RELATION,
)


def render(text: str, path: str | None = None, numbers: Mapping[str, str] | None = None) -> Markup:
    """The comment as safe HTML.

    `path`, the file commented on, tells a suggestion's language. `numbers` has the key of each `#12`.
    """
    if len(text) <= LONGEST and text.count("<") <= MOST_TAGS:
        tokens = _PARSER.parse(text)
        if _is_tame(tokens):
            env: dict[str, Any] = {"path": path, "quotes": [], "in_link": False, "numbers": numbers or {}}
            return Markup(_CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, env)))
    return Markup('<div class="plain">{}</div>').format(linked(text))


def _is_tame(tokens: Sequence[Token]) -> bool:
    """Whether the tokens render whole, and to a bounded size.

    The parser drops what is nested too deep, and a link defined once may be used thousands of times.
    """
    inline = (child for token in tokens for child in token.children or ())
    addresses = sum(len(str(value)) for child in inline for value in child.attrs.values())
    return addresses <= LONGEST and all(token.level < _PARSER.options["maxNesting"] - 1 for token in tokens)


def _html(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    return _TAG.sub(_tag, tokens[index].content)


def _tag(match: re.Match[str]) -> str:
    name = match[1].lower()
    if name == "img" and (source := _SOURCE.search(match[0])):
        return _image_link(unescape(source[1]), "")
    # What is no tag of ours is mostly code, as in `vector<int>`, and must stay readable.
    return match[0] if name in _TAGS else str(escape(match[0]))


def _image(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    return _image_link(str(tokens[index].attrs["src"]), tokens[index].content)


def _image_link(url: str, label: str) -> str:
    return str(Markup('<a href="{}">[image{}]</a>').format(url, f": {label}" if label else ""))


def _link(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    env["in_link"] = tokens[index].nesting == 1
    return f'<a href="{escape(tokens[index].attrs["href"])}">' if env["in_link"] else "</a>"


def _text(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    text = tokens[index].content
    if env["in_link"]:
        return str(escape(text))
    numbers = env["numbers"]
    return "".join(
        f'<a href="../discussion/{tilde_encode(numbers[part])}">{part}</a>' if part in numbers else linked(part)
        for part in _NUMBER.split(text)
    )


def _fence(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    label, content = tokens[index].info.strip().partition(" ")[0].lower(), tokens[index].content
    if label in ("diff", "patch"):
        return f'<pre class="diff">{code.diff(content, env["path"])}</pre>'
    if label == "suggestion":
        return f'<pre class="suggestion">{code.block(content, syntax.language_of(env["path"]))}</pre>'
    return f"<pre>{code.block(content, syntax.language_of(label))}</pre>"


def _quote_open(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    quoted = "" if env["quotes"] else _quoted(tokens, index)
    folded = len(quoted) > LONGEST_OPEN_QUOTE
    env["quotes"].append(folded)
    if folded:
        return f'<details class="quote"><summary>{escape(quoted[:LONGEST_OPEN_QUOTE])}</summary><blockquote>'
    return "<blockquote>"


def _quote_close(_: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    return "</blockquote></details>" if env["quotes"].pop() else "</blockquote>"


def _quoted(tokens: Sequence[Token], start: int) -> str:
    end = next(at for at in range(start + 1, len(tokens)) if tokens[at].level == tokens[start].level)
    return " ".join(token.content for token in tokens[start:end] if token.content)


_PARSER = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
for _name, _rule in {
    "html_block": _html,
    "html_inline": _html,
    "image": _image,
    "link_open": _link,
    "link_close": _link,
    "text": _text,
    "fence": _fence,
    "blockquote_open": _quote_open,
    "blockquote_close": _quote_close,
}.items():
    _PARSER.add_render_rule(_name, _rule)

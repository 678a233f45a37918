"""Discourse's two forms of a post, the source and the "cooked" HTML, as plain Markdown."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_QUOTE_TAG = re.compile(r"\[quote(?:=[^\]\n]{0,300}+)?\]|(\[/quote\])", re.IGNORECASE)
_SPACE = re.compile(r"\s+")
_TAG = re.compile(r"<(/?)(?!(?:br|hr|img|input|source|wbr)\b)([a-z]\w*+)[^<>]*+>", re.IGNORECASE)
# Deeper quotes are shown at this depth, or their marks would grow with the square of the input.
_DEEPEST_QUOTE = 8
# An HTML parser's time grows with the square of the depth.
_DEEPEST_TAG = 200
_BLOCKS = frozenset({"p", "div", "ul", "ol", "table", "details", "aside", "hr", "h1", "h2", "h3", "h4", "h5", "h6"})
_LINE_STARTS = {"li": "- ", "tr": "", "br": ""}
_FURNITURE = "script, style, svg, aside.quote > div.title, div.meta, a.anchor, span.hashtag-icon-placeholder"


def from_raw(raw: str) -> str:
    """The post's source with its `[quote]` blocks as Markdown quotes."""
    if "[/quote]" not in raw.lower():
        return raw
    out = _Writer()
    start = 0
    for tag in _QUOTE_TAG.finditer(raw):
        out.lines_of(raw[start : tag.start()].strip("\n"))
        out.quote(-1 if tag[1] else 1)
        start = tag.end()
    out.lines_of(raw[start:].strip("\n"))
    return out.text()


def from_html(html: str) -> str:
    """The words, quotes, code and links of a rendered post."""
    page = LexborHTMLParser(_flattened(html))
    for node in reversed(page.css(_FURNITURE)):
        node.decompose()
    out = _Writer()
    stack = [(page.body, True)] if page.body else []
    while stack:
        node, entering = stack.pop()
        if node.tag == "blockquote":
            out.quote(1 if entering else -1)
        elif node.tag in _BLOCKS:
            out.gap()
        if entering and not _write_leaf(node, out):
            stack.append((node, False))
            stack.extend((child, True) for child in reversed(list(node.iter(include_text=True))))
    return out.text()


def _flattened(html: str) -> str:
    opened: list[str] = []

    def keep(tag: re.Match[str]) -> str:
        if not tag[1]:
            opened.append(tag[2])
        depth = len(opened)
        if tag[1] and opened[-1:] == [tag[2]]:
            opened.pop()
        return tag[0] if depth <= _DEEPEST_TAG else " "

    return _TAG.sub(keep, html)


def _write_leaf(node: LexborNode, out: "_Writer") -> bool:
    """Writes the node if nothing inside it needs a visit, and says whether it did."""
    if node.tag == "-text":
        out.words(node.text())
        return True
    classes = (node.attributes.get("class") or "").split() if node.is_element_node else []
    if node.tag == "pre":
        code = node.text().strip("\n")
        out.gap()
        out.lines_of(f"```\n{code}\n```")
        out.gap()
    elif node.tag == "code":
        out.words(f"`{node.text()}`")
    elif node.tag == "img":
        out.words((node.attributes.get("alt") or "") if "emoji" in classes else "")
    elif node.tag == "aside" and "onebox" in classes:
        # A preview holds the linked page's words; the writer typed only its address.
        link = node.css_first("a[href]")
        out.words(node.attributes.get("data-onebox-src") or (link and link.attributes["href"]) or "")
        out.gap()
    elif node.tag == "a" and (target := node.attributes.get("href") or "").startswith("http"):
        label = node.text().strip()
        out.words(target if label in (target, "") else f"[{label}]({target})")
    else:
        if node.tag in _LINE_STARTS:
            out.line(_LINE_STARTS[node.tag])
        elif node.tag in ("td", "th"):
            out.words(" | ")
        return False
    return True


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.open: list[str] = []
        self.depth = 0

    def words(self, text: str) -> None:
        if self.open or text.strip():
            self.open.append(_SPACE.sub(" ", text))

    def line(self, start: str = "") -> None:
        if text := "".join(self.open).strip():
            self._add(text)
        self.open = [start] if start else []

    def lines_of(self, text: str) -> None:
        for line in text.split("\n") if text.strip() else ():
            self._add(line)

    def gap(self) -> None:
        if self.open and "".join(self.open).strip() == "-":
            return
        self.line()
        if self.lines and self.lines[-1].strip("> "):
            self._add("")

    def quote(self, step: int) -> None:
        self.line()
        if self.lines and not self.lines[-1].strip("> "):
            self.lines.pop()
        inner = max(0, self.depth + step)
        self.depth = min(self.depth, inner)
        self.gap()
        self.depth = inner

    def text(self) -> str:
        self.line()
        return "\n".join(self.lines).strip("\n")

    def _add(self, line: str) -> None:
        marks = "> " * min(self.depth, _DEEPEST_QUOTE)
        self.lines.append(marks + line if line else marks.rstrip())

"""HTML mail as the plain text that its writer would have sent, with `>` for blockquotes.

Tags are read as a flat stream. Building a tree takes quadratic time on deeply nested markup.
"""

import re
from html import unescape

_TAG = re.compile(r"<(/?)([A-Za-z!?][\w:\[-]*+)[^<>]*+>")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1\s*+>|\Z)", re.DOTALL | re.IGNORECASE)
# No character has a longer number, and Python refuses to read one of thousands of digits.
_HUGE_REFERENCE = re.compile(r"&#\d{9,}+;?")
_SPACE = re.compile(r"[ \t\n\f]++")
_LINES = frozenset({"div", "li", "tr", "dt", "dd"})
_PARAGRAPHS = frozenset({"p", "pre", "blockquote", "table", "ul", "ol", "hr", "h1", "h2", "h3", "h4"})
_DEEPEST_MARKS = 20


def plain(markup: str) -> str:
    """Markup with its references, such as `&amp;`, resolved."""
    return unescape(_HUGE_REFERENCE.sub("", markup)).replace("\xa0", " ").replace("\r", "")


def without_tags(markup: str) -> str:
    return plain(_TAG.sub("", markup))


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.words: list[str] = []
        self.depth = 0
        self.preformatted = False

    def write(self, markup: str) -> None:
        if self.preformatted:
            first, *others = plain(markup).split("\n")
            self.words.append(first)
            for line in others:
                self.end_line()
                self.words.append(line)
        elif text := _SPACE.sub(" ", markup if self.words else markup.lstrip()):
            self.words.append(plain(text))

    def end_line(self) -> None:
        marks = "> " * min(self.depth, _DEEPEST_MARKS)
        self.lines.append((marks + "".join(self.words)).rstrip())
        self.words.clear()

    def tag(self, name: str, closes: bool) -> None:
        if name == "br" or (self.words and (name in _LINES or name in _PARAGRAPHS)):
            self.end_line()
        if name in _PARAGRAPHS and self.lines and self.lines[-1].strip("> "):
            self.end_line()
        if name == "blockquote":
            self.depth = max(0, self.depth + (-1 if closes else 1))
        elif name == "pre":
            self.preformatted = not closes
        elif name == "li" and not closes:
            self.words.append("- ")
        elif name in ("td", "th") and self.words:
            self.words.append(" ")


def to_plain_text(markup: str) -> str:
    page = _Page()
    pieces = _TAG.split(_HIDDEN.sub("", markup))
    page.write(pieces[0])
    for slash, name, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        page.tag(name.lower(), bool(slash))
        page.write(text)
    page.end_line()
    return "\n".join(page.lines).strip("\n") + "\n"

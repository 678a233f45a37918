"""Discourse's two forms of a post, the source and the "cooked" HTML, as plain Markdown."""

import re

import turbohtml

from ingest.text import html_text

_QUOTE_TAG = re.compile(r"\[quote(?:=[^\]\n]{0,300}+)?\]|\[(/)quote\]", re.IGNORECASE)
# Deeper quotes are shown at this depth, or their marks would grow with the square of the input.
_DEEPEST_QUOTE = 8
_FURNITURE = "svg, aside.quote > div.title, div.meta, a.anchor, span.hashtag-icon-placeholder"


def from_raw(raw: str) -> str:
    """The post's source with its `[quote]` blocks as Markdown quotes."""
    if "[/quote]" not in raw.lower():
        return raw
    pieces = _QUOTE_TAG.split(raw)
    lines: list[str] = []
    depth = gap = 0
    for text, closes in zip(pieces[::2], [*pieces[1::2], "/"], strict=True):
        if text.strip():
            lines.append(_quoted("", gap))
            lines += (_quoted(line, depth) for line in text.strip("\n").split("\n"))
            gap = depth
        depth = max(0, depth - 1) if closes else depth + 1
        gap = min(gap, depth)
    return "\n".join(lines[1:])


def from_html(html: str) -> str:
    """The words, quotes, code and links of a rendered post."""
    page = turbohtml.parse(html)
    for element in reversed(page.select(_FURNITURE)):
        element.decompose()
    for emoji in page.select("img.emoji"):
        emoji.replace_with(turbohtml.Text(emoji.attr("alt") or ""))
    # A preview holds the linked page's words; the writer typed only its address.
    for preview in page.select("aside.onebox"):
        link = preview.select_one("a[href]")
        preview.text = preview.attr("data-onebox-src") or (link.attr("href") if link else None) or ""
    for mention in page.select("a.mention, a.mention-group"):
        mention.unwrap()
    return html_text.to_markdown(page)


def _quoted(line: str, depth: int) -> str:
    marks = "> " * min(depth, _DEEPEST_QUOTE)
    return marks + line if line else marks.rstrip()

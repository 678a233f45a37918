"""HTML as the text that its writer would have typed, with `>` for blockquotes."""

import re

import turbohtml
from turbohtml import Markdown

_AS_TYPED = Markdown.Escaping(mode="none", asterisks=False, underscores=False)
_MARKDOWN = Markdown(escaping=_AS_TYPED, images=Markdown.Images(mode="ignore"))
_PLAIN = Markdown(
    escaping=_AS_TYPED,
    inline=Markdown.Inline(ignore_emphasis=True),
    links=Markdown.Links(ignore=True),
    images=Markdown.Images(mode="ignore"),
    # Mailers lay a whole mail out in a table.
    tables=Markdown.Tables(mode="strip"),
    converters={"pre": lambda element, _: element.text},
)
# Web mailers write each line as a div, which Markdown would make a paragraph.
_DIVS = re.compile(r"(?:<br\b[^<>]*+>\s*+)?(?:</?div\b[^<>]*+>\s*+)++", re.IGNORECASE)
_HARD_BREAK = re.compile(r"(?:(?<=\S)  |^([> ]*+)\\)$", re.MULTILINE)
_GAP = re.compile(r"\n{3,}")


def to_markdown(page: turbohtml.Node) -> str:
    """The words, quotes, code and links of a page, as parsed by `turbohtml.parse`."""
    return _rendered(page, _MARKDOWN)


def to_plain_text(markup: str) -> str:
    """The words and quotes of an HTML mail."""
    return _rendered(turbohtml.parse(_DIVS.sub("<br>", markup)), _PLAIN) + "\n"


def _rendered(page: turbohtml.Node, style: Markdown) -> str:
    text = _HARD_BREAK.sub(r"\1", page.to_markdown(style)).replace("\xa0", " ").replace("\r", "")
    return _GAP.sub("\n\n", text).strip("\n")

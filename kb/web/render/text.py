"""Plain text: its links, and the code in a title."""

import re

from markupsafe import Markup, escape

LINK_RELATION = "nofollow noopener noreferrer"

_URL = re.compile(r"https?://[^\s<>\"`]+")
_BACKTICKS = re.compile(r"`([^`\n]{1,200})`")


def web_url(url: str | None) -> str | None:
    """`url` if it is safe as a link's target. A stored URL is whatever the input claimed."""
    return url if url and _URL.fullmatch(url) else None


def linked(text: str) -> Markup:
    parts: list[str] = []
    end = 0
    for match in _URL.finditer(text):
        url = _without_punctuation(match.group())
        parts += [
            text[end : match.start()],
            Markup('<a href="{0}" rel="{1}">{0}</a>').format(url, LINK_RELATION),
        ]
        end = match.start() + len(url)
    return Markup("").join([*parts, text[end:]])


def ticked(text: str) -> Markup:
    """A title or a sentence, with what it has between backticks set as code."""
    return Markup(_BACKTICKS.sub(r"<code>\1</code>", str(escape(text))))


def _without_punctuation(url: str) -> str:
    return url.rstrip(".,;:!?'*]" if "(" in url else ".,;:!?'*])")

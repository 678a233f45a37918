"""Markdown in which other people's words stay text."""

import re
from urllib.parse import quote

from kb.render.text import REMARK, clip, safe

_INLINE_MARK = re.compile(r"[\\`*_\[\]<>&~|$!]|#(?!\d)")
# What would open a list, a rule, a heading's underline, a table's divider or a GitLab quick action.
_BLOCK_MARK = re.compile(r"^\d++(?=[.)](?: |$))|^(?=[-+=:/])")
# A word joiner after these keeps an old comment from notifying its readers, linking an issue or drawing an emoji.
_ACTIVE = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|(?<![\w:]):(?=(?:[\w+-]|\\_)++:)")
# A URL is matched too: one that runs into a backtick takes it along, and what follows is then no code.
_URL_OR_CODE = re.compile(r"(?:://|www\.)\S*+|(?<!`)(`[^`]++`)(?!`)", re.IGNORECASE)


def escape(words: str) -> str:
    """Return text on one line with no markup but its inline code, fit for any place in a line outside a table."""
    words = " ".join(safe(words).split())
    pieces, end = [], 0
    for match in _URL_OR_CODE.finditer(words):
        if match[1]:
            pieces += [_escape_prose(words[end : match.start()]), match[1]]
            end = match.end()
    return _BLOCK_MARK.sub(r"\g<0>\\", "".join([*pieces, _escape_prose(words[end:])]))


def link(title: str, url: str | None) -> str:
    """Return an escaped title, as a link if the address is on the web."""
    text = escape(clip(title))
    is_web = url and url.startswith(("https://", "http://"))
    return f"[{text}]({quote(url or '', safe='%/:?#=&@+,;~')})" if is_web else text


def block_quote(words: str | None, indent: str = "") -> str:
    """Return someone's words, escaped and cut to the length of a remark, as a quotation of one line."""
    return f"{indent}> {escape(clip(words, REMARK))}"


def _escape_prose(words: str) -> str:
    return _ACTIVE.sub("\\g<0>\u2060", _INLINE_MARK.sub(r"\\\g<0>", words))

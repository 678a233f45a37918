"""What lists and their archives do to a robot's text, undone."""

import re

from ingest.text import fences

_APPENDED = re.compile(
    r"\n(?:-{14} next part -{14}\n"
    r"|_{47}\n[^\n]*+\n(?:[^\n]*+\n){0,2}?[^\n]*?(?:/listinfo/|To unsubscribe send)"
    r"|-{69}\nTo unsubscribe, e-mail: )"
)
# Pipermail takes anything with an "@" for an address.
_HUNK_HEADER = re.compile(r"^ ?at @ (?=-\d)", re.MULTILINE)
_SYMBOL = re.compile(r"^([-+]) at (?=[\w.]++ = )", re.MULTILINE)
_MENTION = re.compile(r"^ at (?=[A-Za-z\d][\w/-]*+(?![.(]\w))", re.MULTILINE)
_ESCAPED_SEPARATOR = re.compile(r"^>(?=From [0-9a-f]{40} Mon Sep 17 )", re.MULTILINE)
# In a hunk, a line of one space is an empty line of context.
_TRAILING_SPACE = re.compile(r"(?<![ \t])(?!(?<=\n) \n[-+ ])[ \t]++(?=\n)")


def without_trailing_spaces(text: str) -> str:
    return _TRAILING_SPACE.sub("", text)


def without_footer(text: str) -> str:
    """The text without the list's footer and the archive's notices of attachments."""
    found = _APPENDED.search(text)
    return text[: found.start()] if found else text


def mended_diff(text: str) -> str:
    text = _ESCAPED_SEPARATOR.sub("", text)
    return _SYMBOL.sub(r"\1@", _HUNK_HEADER.sub("@@ ", text)) if "at " in text else text


def mended_prose(text: str) -> str:
    """The text with " at name" as "@name" at the start of a line of prose, where alone it is not English."""
    if " at " not in text:
        return text
    code = {number for fence in fences.find(text) for number in range(fence.start, fence.end)}
    lines = enumerate(text.split("\n"))
    return "\n".join(line if number in code else _MENTION.sub("@", line) for number, line in lines)

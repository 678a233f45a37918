"""What lists and their archives do to a robot's text, undone."""

import re

from ingest.text import fences

# Pipermail takes anything with an "@" for an address.
_HUNK_HEADER = re.compile(r"^ ?at @ (?=-\d)", re.MULTILINE)
_SYMBOL = re.compile(r"^([-+]) at (?=[\w.]++ = )", re.MULTILINE)
_MENTION = re.compile(r"^ at (?=[A-Za-z\d][\w/-]*+(?![.(]\w))", re.MULTILINE)
_ESCAPED_SEPARATOR = re.compile(r"^>(?=From [0-9a-f]{40} Mon Sep 17 )", re.MULTILINE)
# In a hunk, a line of one space is an empty line of context.
_TRAILING_SPACE = re.compile(r"(?<![ \t])(?!(?<=\n) \n[-+ ])[ \t]++(?=\n)")


def without_trailing_spaces(text: str) -> str:
    return _TRAILING_SPACE.sub("", text)


def repaired_diff(text: str) -> str:
    text = _ESCAPED_SEPARATOR.sub("", text)
    return _SYMBOL.sub(r"\1@", _HUNK_HEADER.sub("@@ ", text)) if "at " in text else text


def repaired_prose(text: str) -> str:
    """The text with " at name" as "@name" at the start of a line of prose, where alone it is not English."""
    if " at " not in text:
        return text
    code = {number for fence in fences.find(text) for number in range(fence.start, fence.end)}
    lines = enumerate(text.split("\n"))
    return "\n".join(line if number in code else _MENTION.sub("@", line) for number, line in lines)

"""The pieces that every plain-text answer is made of."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kb.model import Quote, Ruling
from kb.text import quoting

REMARK = 400
_SHORT = 200
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]")
# Control characters but tab and newline, and the marks that reorder text on the screen.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Line(NamedTuple):
    """A line of an answer, with the rich style that a terminal gives it."""

    text: str
    style: str = ""


def safe(text: str | None) -> str:
    """Text from a discussion, without what a terminal would act on."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text or ""))


def clip(text: str | None, length: int = _SHORT) -> str:
    """The text on one line, and no longer than `length`."""
    return quoting.cut(" ".join((text or "")[: 8 * length].split()), length)


def facts(*parts: str | None) -> str:
    """Those of the parts that are known, on one line."""
    return " · ".join(clip(part) for part in parts if part)


def day(time: str | None) -> str | None:
    """The date of a time."""
    return time and time[:10]


def said(quote: Quote | None) -> str:
    """`name: "words"`, or nothing if there are no words."""
    if not (quote and quote.text):
        return ""
    return f'{clip(quote.author) + ": " if quote.author else ""}"{clip(quote.text, REMARK)}"'


def ruling(decided: Ruling) -> str:
    """A decision, with who made it and when."""
    who, when = decided.decided_by and f" by {clip(decided.decided_by)}", day(decided.decided_at)
    return f"{decided.decision}{who or ''}{f' on {when}' if when else ''}"


def place(path: str | None, line: int | None, function: str | None) -> str:
    """`path:line in function`, as far as that is known."""
    file = f"{path}:{line}" if path and line else path or f"line {line or 1}"
    return clip(f"{file} in {function}" if function else file, REMARK)


def topics(names: Iterable[str], inferred: Iterable[str]) -> str:
    """The topics on one line, with those that were inferred marked so."""
    marked = set(inferred)
    return ", ".join(f"{name} (inferred)" if name in marked else name for name in names)


def listed(names: Sequence[str], most: int) -> str:
    """The first names, and how many more there are."""
    return ", ".join(map(clip, names[:most])) + (f" and {len(names) - most} more" if names[most:] else "")

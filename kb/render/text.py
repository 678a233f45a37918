"""The pieces that every plain-text answer is made of."""

import re

from kb.model import Quote, Ruling

REMARK = 400
_SHORT = 200
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]")
# Control characters but tab and newline, and the marks that reorder text on the screen.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str | None) -> str:
    """Text from a discussion, without what a terminal would act on."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text or ""))


def clip(text: str | None, length: int = _SHORT) -> str:
    """On one line, and no longer than `length`."""
    flat = " ".join((text or "")[: 8 * length].split())
    return flat if len(flat) <= length else flat[: length - 1].rstrip() + "…"


def facts(*parts: str | None) -> str:
    return " · ".join(clip(part) for part in parts if part)


def day(time: str | None) -> str | None:
    return time and time[:10]


def said(quote: Quote | None) -> str:
    if not (quote and quote.text):
        return ""
    return f'{clip(quote.author) + ": " if quote.author else ""}"{clip(quote.text, REMARK)}"'


def ruling(decided: Ruling) -> str:
    who, when = decided.decided_by and f" by {clip(decided.decided_by)}", day(decided.decided_at)
    return f"{decided.decision}{who or ''}{f' on {when}' if when else ''}"


def place(path: str | None, line: int | None, function: str | None) -> str:
    file = f"{path}:{line}" if path and line else path or f"line {line or 1}"
    return clip(f"{file} in {function}" if function else file, REMARK)

"""Fenced code in Markdown. Unlike in CommonMark, a fence may be closed at the end of the last line of code."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}\.) ++)?(?:(`{3,}+)([^`]*+)|(~{3,}+)([^~]*+))")


class Fence(NamedTuple):
    """A block of code. Its lines are `start` to `end`, exclusive, with the marks; one never closed runs to the end."""

    start: int
    end: int
    marker: str
    # What follows the opening mark, such as `suggestion` or `c++`.
    info: str
    code: list[str]


def opened_at(lines: list[str], start: int) -> Fence | None:
    """The block that this line opens, if any."""
    opening = _OPENING.fullmatch(lines[start])
    if not opening:
        return None
    marker, info = opening[1] or opening[3], (opening[2] or opening[4] or "").strip()
    for end in range(start + 1, len(lines)):
        if (line := lines[end].rstrip()).endswith(marker):
            last = line.rstrip(marker[0]).rstrip()
            return Fence(start, end + 1, marker, info, lines[start + 1 : end] + ([last] if last else []))
    return Fence(start, len(lines), marker, info, lines[start + 1 :])


def find(text: str) -> list[Fence]:
    """Each block of the text, in order."""
    if "```" not in text and "~~~" not in text:
        return []
    lines = text.split("\n")
    found: list[Fence] = []
    for number, line in enumerate(lines):
        has_mark = "```" in line or "~~~" in line
        if has_mark and (not found or number >= found[-1].end) and (fence := opened_at(lines, number)):
            found.append(fence)
    return found


def split(text: str) -> list[str]:
    """Prose and code in turn, starting and ending with prose, which may be empty. Code is without its marks."""
    blocks = find(text)
    if not blocks:
        return [text]
    lines = text.split("\n")
    pieces, position = [], 0
    for fence in blocks:
        pieces += ["\n".join(lines[position : fence.start]), "\n".join(fence.code)]
        position = fence.end
    return [*pieces, "\n".join(lines[position:])]


def without(text: str, replacement: str = "") -> str:
    """The text with one line, `replacement`, in place of each block."""
    return f"\n{replacement}\n".join(split(text)[::2])

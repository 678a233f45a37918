"""Answers that only their colour sets off from the older mail in which they were typed."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import turbohtml

from ingest.mail import unmarked
from ingest.text import header_blocks

_COLOUR = re.compile(r"(?<![\w-])color\s*+:\s*+([^;!]++)", re.IGNORECASE)
_NAMES_COLOUR = re.compile(r"\bin (?:\w++ )?(?:red|blue|green|purple|orange|colou?r)\b", re.IGNORECASE)
_BLACK = re.compile(r"black|windowtext|inherit|#([0-3]\w?)\1\1|rgb\(([0-5]?\d),\2,\2\)")
_NOT_LETTERS = re.compile(r"[\W_]++")
# The plain alternative spells out what the page shows as a link.
_LINK = re.compile(r"<(?:https?|mailto):[^<>\s]*+>")
# How far ahead in the page a line is looked for, in letters.
_AHEAD = 2000
# Of the elements around a text, only so many of the nearest are asked for its colour.
_DEEPEST = 20


def may_be_used(text: str) -> bool:
    """Whether the first words of a mail say that its answers are further down."""
    return unmarked.points_below(text[:_AHEAD]) or _NAMES_COLOUR.search(text, 0, _AHEAD) is not None


def marked(text: str, page: str) -> str:
    """Return a mail's text with `>` before the older mail's lines, and none before the answers that `page` colours."""
    whole = f"\n{text}\n"
    block = header_blocks.find(whole)
    start = min(block.end if block else len(whole), (whole + "\n>").index("\n>"))
    top = whole[: min(block.start, start) if block else start]
    if not may_be_used(top):
        return text
    older = header_blocks.find(whole, start)
    end = older.start if older else len(whole)
    lines = whole[start:end].split("\n")
    tops = top.split("\n")
    coloured = list(_colours_of([*tops, *lines], page))
    own = {colours[0] for colours in coloured[: len(tops)] if colours}
    answer = _answer_colour(coloured[len(tops) :], own, _NAMES_COLOUR.search(top) is not None)
    if not answer:
        return text
    rows = (_marked(line, colours, answer) for line, colours in zip(lines, coloured[len(tops) :], strict=True))
    return (whole[:start] + "\n".join(rows) + whole[end:])[1:-1]


def _colours_of(lines: list[str], page: str) -> Iterator[list[str]]:
    """Yield the colour of each letter of each line; none for a line that the page lacks."""
    runs = [
        (_letters(text.data), text) for text in turbohtml.parse(page).descendants if isinstance(text, turbohtml.Text)
    ]
    shown = [(letters, colour) for letters, text in runs if letters and (colour := _colour(text)) is not None]
    letters = "".join(letters for letters, _ in shown)
    colours = [colour for run, colour in shown for _ in run]
    position = 0
    for line in map(_letters, lines):
        found = letters.find(line, position, position + len(line) + _AHEAD)
        position = position if found < 0 else found + len(line)
        yield [] if found < 0 else colours[found:position]


def _colour(text: turbohtml.Text) -> str | None:
    """Return the colour, which is empty for black, and None for what is not shown."""
    for element in islice(text.ancestors, _DEEPEST):
        if not isinstance(element, turbohtml.Element):
            break
        if element.tag in ("style", "script", "head"):
            return None
        styled = _COLOUR.search(str(element.attrs.get("style") or ""))
        if element.tag != "a" and (colour := styled[1] if styled else element.attrs.get("color")):
            colour = "".join(str(colour).lower().split())
            return "" if _BLACK.fullmatch(colour) else colour
    return ""


def _answer_colour(lines: list[list[str]], own: set[str], is_announced: bool) -> str | None:
    """Return the commonest colour of whole lines other than that in which the older mail starts."""
    lines = [colours for colours in lines if colours]
    if not lines:
        return None
    old = lines[0][0]
    last_old = max(index for index, colours in enumerate(lines) if colours[0] == old)
    counts: Counter[str] = Counter()
    for index, colours in enumerate(lines):
        colour = colours[-1]
        # What is coloured only at the end may be the older mail's signature.
        if colour not in (old, "") and (colour in own or is_announced or index < last_old):
            counts[colour] += len(colours) if colours[0] == colour else 0
    return max(
        (colour for colour in counts if counts[colour]), key=lambda each: (each in own, counts[each]), default=None
    )


def _marked(line: str, colours: list[str], answer: str) -> str:
    quoted = line if line.startswith(">") or not line.strip() else f"> {line}"
    if not colours or colours[-1] != answer:
        return quoted
    if colours[0] == answer:
        return line.lstrip("> ")
    # An answer may be typed on after the end of an old sentence.
    old_letters = max(index for index, colour in enumerate(colours, 1) if colour != answer)
    seen = position = 0
    for stop in re.finditer(r"[.?!:] ++", quoted):
        seen, position = seen + len(_letters(quoted[position : stop.end()])), stop.end()
        if old_letters <= seen < len(colours):
            return f"{quoted[: stop.start() + 1]}\n\n{quoted[position:]}"
    return quoted


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", _LINK.sub("", text))

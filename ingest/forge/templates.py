"""Removes what a pull request's template wrote and its author left unfilled."""

import re

from ingest.forge.markdown_lines import Line

_HEADING = re.compile(r" {0,3}+(?:(#{1,6})[ \t].*+|\*\*[^*]++\*\*:?\s*+)")
_BOLD_LEVEL = 7
_RULE = re.compile(r" {0,3}+(?:-{3,}+|\*{3,}+|_{3,}+)\s*+")
_UNTICKED = re.compile(r"\s*+[-*+] \[ ?\] *+")
# Elsewhere an empty box is the author's own list of things to do.
_FORM_HEADING = re.compile(r"check ?list|(?:types?|kinds?) of|(?:pr|change) type|before submit", re.IGNORECASE)
_PLEDGE = re.compile(r"(?:I|I've|I’ve|I'm|My|Have you|Did you|This (?:PR|change|pull request))\b")
_PLACEHOLDER = re.compile(
    r"_No response_|(?:[-*] )?(?:fix(?:es)?|close[sd]?|resolve[sd]?):? "
    r"#\s*+(?:\(issue[^)]*+\)|x++|\.\.\.)?\.?"
    r"|\[!\[[^\]]*+\]\([^)]*+\)\]\([^)]*+\)",
    re.IGNORECASE,
)
_HIDDEN = Line("hidden", "")


def without_unfilled(lines: list[Line]) -> list[Line]:
    """`lines` without hidden ones, blank form fields, and the headings that these leave empty."""
    lines = _hide_blank_fields(lines)
    levels = [_level(line) for line in lines]
    # A lone heading may be all that the writer had to say: "# LGTM".
    if _HIDDEN in lines or sum(0 < level < _BOLD_LEVEL for level in levels) > 1:
        lines = _hide_empty_sections(lines, levels)
    kept: list[Line] = []
    for line in lines:
        if line.zone != "hidden" and not (_is_gap(line) and (not kept or _is_gap(kept[-1]))):
            kept.append(line)
    while kept and (_is_gap(kept[-1]) or _is_rule(kept[-1])):
        kept.pop()
    return kept


def _hide_blank_fields(lines: list[Line]) -> list[Line]:
    kept = []
    in_form = False
    for line in lines:
        if _level(line):
            in_form = bool(_FORM_HEADING.search(line.text))
        kept.append(_HIDDEN if line.zone == "prose" and _is_blank_field(line.text, in_form) else line)
    return kept


def _is_blank_field(text: str, in_form: bool) -> bool:
    if box := _UNTICKED.match(text):
        return in_form or box.end() == len(text) or bool(_PLEDGE.match(text, box.end()))
    return bool(_PLACEHOLDER.fullmatch(text.strip()))


def _hide_empty_sections(lines: list[Line], levels: list[int]) -> list[Line]:
    kept = list(lines)
    # Going backwards, the level of the heading that the next visible line is: 0 at the end, None for text.
    following: int | None = 0
    prompted = False
    for number in reversed(range(len(lines))):
        line, level = lines[number], levels[number]
        if not level:
            prompted = prompted or line.zone == "hidden"
            if line.text.strip() and not _is_rule(line):
                following = None
            continue
        # Bold text with no prompt under it is as likely a shout as a heading.
        is_heading = level < _BOLD_LEVEL or prompted
        if is_heading and following is not None and following <= level:
            kept[number] = _HIDDEN
        else:
            following = level
        prompted = False
    return kept


def _level(line: Line) -> int:
    if line.zone != "prose" or not (heading := _HEADING.fullmatch(line.text)):
        return 0
    return len(heading[1]) if heading[1] else _BOLD_LEVEL


def _is_gap(line: Line) -> bool:
    return line.zone == "prose" and not line.text.strip()


def _is_rule(line: Line) -> bool:
    return line.zone == "prose" and bool(_RULE.fullmatch(line.text))

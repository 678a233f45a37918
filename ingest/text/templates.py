"""Removes what a pull request's template wrote and its author left unfilled."""

import re
from itertools import groupby

from ingest.text.markdown_lines import HIDDEN, LIST_ITEM, MarkdownLine

_HEADING = re.compile(r" {0,3}+(?:(#{1,6})[ \t].*+|\*\*[^*]++\*\*:?\s*+)")
_BOLD_LEVEL = 7
_FRONT_MATTER = re.compile(r"\s*+---\nname: .*+\nabout: .*+\n(?:(?:title|labels|assignees):.*+\n)*+\s*+---(?:\n|\Z)")
_USUAL_HEADING = re.compile(
    r"(?:additional |related |other |proposed |breaking )?(?:summary|description|motivation(?: and context)?"
    r"|context|problem|solution|changes|issues?|notes?|information|screenshots?(?: \(.*\))?|checklist"
    r"|tests?|testing|test plan|how has this been tested|types? of changes?|release notes?|what|why|how)",
    re.IGNORECASE,
)
_RULE = re.compile(r" {0,3}+(?:-{3,}+|\*{3,}+|_{3,}+)\s*+")
_BOX = re.compile(r"\s*+[-*+] \[(?:([xX])| ?)\] ++|\s*+[-*+] \[ ?\]$")
# Elsewhere an empty box is the author's own list of things to do.
_FORM_HEADING = re.compile(
    r"check ?list|(?:types?|kinds?) of|(?:pr|change) type|before submit|declaration", re.IGNORECASE
)
# Ticked or not, these are the form's words.
_PLEDGE = re.compile(
    r"(?:I (?:have|am|agree|confirm|understand|read|ran|added|accept|certify|declare)"
    r"|I['’](?:ve|m)|My|Have you|Did you)\b"
)
_PLACEHOLDER = re.compile(
    r"_No response_|(?:[-*] )?(?:fix(?:es)?|close[sd]?|resolve[sd]?):? "
    r"#\s*+(?:\(issue[^)]*+\)|x++|\.\.\.)?\.?"
    r"|<h\d>\s*+</h\d>|\[!\[[^\]]*+\]\([^)]*+\)\]\([^)]*+\)",
    re.IGNORECASE,
)
# Every heading, box and placeholder starts a line so.
_MAY_BE_A_FORM = re.compile(r"\n[^\S\n]*+(?:[#_<\[]|\*\*|[-*+] \[|(?:[-*] )?(?:fix|close|resolve))", re.IGNORECASE)


def without_front_matter(body: str) -> str:
    """The body without the block in which a template describes itself to GitHub."""
    found = _FRONT_MATTER.match(body)
    return body[found.end() :] if found else body


def without_unfilled(lines: list[MarkdownLine]) -> list[MarkdownLine]:
    """`lines` without hidden ones, blank form fields, and the headings that these leave empty."""
    if _MAY_BE_A_FORM.search("\n" + "\n".join([line.text for line in lines if line.zone == "prose"])):
        lines = _hide_empty_sections(_hide_blank_fields(_hide_checklists(lines)))
    kept: list[MarkdownLine] = []
    after_gap = True
    for line in lines:
        if line.zone != "hidden":
            is_gap = _is_gap(line)
            if not (is_gap and after_gap):
                kept.append(line)
            after_gap = is_gap
    while kept and (_is_gap(kept[-1]) or _is_rule(kept[-1])):
        kept.pop()
    return kept


def _hide_checklists(lines: list[MarkdownLine]) -> list[MarkdownLine]:
    """A list with several pledges is a form. Its items go whole, with their further lines and what they head."""
    if not any("[" in line.text and _is_pledge(line.text) for line in lines):
        return lines
    kept: list[MarkdownLine] = []
    for in_list, group in groupby(lines, _is_in_list):
        run = list(group)
        is_form = in_list and sum(_is_pledge(line.text) for line in run) > 1
        for item in _items(run) if in_list else [run]:
            has_box = is_form and any(_BOX.match(line.text) for line in item)
            kept += [HIDDEN, *filter(_is_gap, item)] if has_box or (in_list and _is_pledge(item[0].text)) else item
    return kept


def _is_in_list(line: MarkdownLine) -> bool:
    return line.zone == "prose" and (line.text[:1] in " \t" or bool(LIST_ITEM.match(line.text)))


def _items(lines: list[MarkdownLine]) -> list[list[MarkdownLine]]:
    """The outermost items of a list, each with the lines that are indented below it."""
    items: list[list[MarkdownLine]] = []
    outermost = min((_indent(line) for line in lines if not _is_gap(line)), default=0)
    for line in lines:
        if not items or (not _is_gap(line) and _indent(line) == outermost):
            items.append([])
        items[-1].append(line)
    return items


def _indent(line: MarkdownLine) -> int:
    return len(line.text) - len(line.text.lstrip())


def _is_pledge(text: str) -> bool:
    box = _BOX.match(text)
    return bool(box and _PLEDGE.match(text, box.end()))


def _hide_blank_fields(lines: list[MarkdownLine]) -> list[MarkdownLine]:
    kept = []
    in_form = False
    for number, line in enumerate(lines):
        if _level(line):
            in_form = bool(_FORM_HEADING.search(line.text))
            below = next((each for each in lines[number + 1 : number + 4] if not _is_gap(each)), None)
            # The heading of a form goes with its checklist, whatever the author wrote below that.
            line = HIDDEN if in_form and below is HIDDEN else line
        kept.append(HIDDEN if line.zone == "prose" and _is_blank_field(line.text, in_form) else line)
    return kept


def _is_blank_field(text: str, in_form: bool) -> bool:
    if box := _BOX.match(text):
        return (not box[1] and (in_form or box.end() == len(text))) or _is_pledge(text)
    return bool(_PLACEHOLDER.fullmatch(text.strip()))


def _hide_empty_sections(lines: list[MarkdownLine]) -> list[MarkdownLine]:
    kept = list(lines)
    # Going backwards, the level of the heading that the next visible line is: 0 at the end, None for text.
    following: int | None = 0
    prompted = False
    for number in reversed(range(len(lines))):
        line = lines[number]
        level = _level(line)
        if not level:
            prompted = prompted or line.zone == "hidden"
            if line.text.strip() and not _is_rule(line):
                following = None
            continue
        # With no prompt under it, an unusual heading may be what the writer had to say: "# NACK".
        is_heading = prompted or _USUAL_HEADING.fullmatch(line.text.strip("#*:? \t"))
        if is_heading and following is not None and following <= level:
            kept[number] = HIDDEN
        else:
            following = level
        prompted = False
    return kept


def _level(line: MarkdownLine) -> int:
    if line.zone != "prose" or not (heading := _HEADING.fullmatch(line.text)):
        return 0
    return len(heading[1]) if heading[1] else _BOLD_LEVEL


def _is_gap(line: MarkdownLine) -> bool:
    return line.zone == "prose" and not line.text.strip()


def _is_rule(line: MarkdownLine) -> bool:
    return line.zone == "prose" and bool(_RULE.fullmatch(line.text))

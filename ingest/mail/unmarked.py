"""Quotes that have no `>`, rewritten so that they have. Texts start and end with a line break."""

import re

from ingest.mail import signatures
from ingest.text import attributions, header_blocks

_OTHER_MARKS = re.compile(
    # Indented marks, and Supercite's "Ada> ": one such line alone is more often code or a prompt.
    r"\n(?=[ \tA-Z][ \tA-Za-z]{1,23}+>)(?:(?<=\n\n) {2,4}+> [A-Z][a-z ][^\n]*+(?=\n\n)"
    r"|[ \t]*+(?:[A-Z][A-Za-z]{1,15}+)?>[^\n]*+(?:\n[ \t]{0,8}+(?:[A-Z][A-Za-z]{1,15}+)?>[^\n]*+)++)"
)
_OTHER_MARK = re.compile(r"\n[ \t]*+[A-Za-z]*+>")
_BAR = re.compile(r"\n[|:]")
_BARS = re.compile(r"(wr(?:ote|ites):\s{0,4}?)((?:\n[|:][^\n]*+)++)")
_INDENTED = re.compile(r"\n(?:\t| {2,8}+)")
_POINTS_BELOW = re.compile(r"\b(?:in-? ?line[d]?|below|embedded|interspersed|in (?:red|blue))\b", re.IGNORECASE)
# Outlook's users answer inside the old text, and put their name or initials in front.
_TAGGED_ANSWER = re.compile(r"\n(\*?\[[A-Z][A-Za-z ,.]{1,30}+\]|[A-Z]{2,3}>)[^\n]*+(?:\n[^\n>\[][^\n]*+)*+")
_NOT_A_NAME = re.compile(r"PATCH|RFC|INFO|WARN|ERROR|DEBUG|EXTERNAL|AMD|Public|JIRA")
_SOON = 400
_PIECES_ABOVE = 3


def mark(text: str) -> str:
    """The text with `>` before each line that is not the writer's own."""
    text = header_blocks.normalized(text)
    text = _OTHER_MARKS.sub(lambda lines: _OTHER_MARK.sub("\n>", lines[0]), text)
    if bars := _BAR.search(text) and _BARS.search(text):
        text = text[: bars.start(2)] + text[bars.start(2) :].replace(bars[2][:2], "\n>")
    text = _mark_after_header(text)
    if found := attributions.find_unmarked(text):
        return _mark_after_attribution(text, *found)
    return text


def points_below(words: str) -> bool:
    """Whether these words, above a quote, say that the answers are inside it."""
    return _POINTS_BELOW.search(words) is not None


def _quoted(text: str) -> str:
    return text.replace("\n", "\n> ")


def _mark_after_header(text: str) -> str:
    kept: list[str] = []
    position = 0
    while found := header_blocks.find(text, position):
        kept.append(text[position : found.start])
        position = found.end
        following = text[position : position + _SOON]
        # The block is no more than an attribution if the old mail is marked after all.
        is_first = len(kept) == 1 and not kept[0].strip("_-\n ")
        if not (following.lstrip().startswith(">") or (is_first and _heads_a_patch(text, found))):
            end, resumed = header_blocks.end_of_forward(text, found)
            kept.append(_old_mail(text[position:end], "".join(kept[-_PIECES_ABOVE:])))
            position = resumed
    return "".join([*kept, text[position:]])


def _heads_a_patch(text: str, block: header_blocks.HeaderBlock) -> bool:
    """Whether the block is the header of `git format-patch`, pasted along with the patch."""
    fields = text[block.start : block.end]
    return not block.forwarded and "\nSubject: [" in fields and "\nSent:" not in fields and "PATCH" in fields


def _old_mail(text: str, above: str) -> str:
    """The lines of an appended mail, all quoted but for the answers that the words above it point to."""
    older = header_blocks.find(text + "\n")
    end = (older.start if older else len(text)) if points_below(above) or not above.strip("_-\n ") else 0
    pieces = []
    position = 0
    for answer in _TAGGED_ANSWER.finditer(text, 0, end):
        if not _NOT_A_NAME.search(answer[1]):
            pieces += [_quoted(text[position : answer.start()]), "\n", answer[0], "\n"]
            position = answer.end()
    return "".join([*pieces, _quoted(text[position:])])


def _mark_after_attribution(text: str, start: int, end: int) -> str:
    above, below = text[:start], text[end:-1]
    if _INDENTED.match("\n" + below.lstrip("\n")):
        return above + _INDENTED.sub("\n> ", below) + "\n"
    # A greeting alone above it, or a marked quote below, shows that the answer is still to come.
    if (
        above.strip()
        and not signatures.is_greeting(above.strip())
        and "\n>" not in above
        and "\n>" not in below[:_SOON]
    ):
        return above + _old_mail(below, above) + "\n"
    return above + below + "\n"

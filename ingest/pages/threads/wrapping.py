"""Quoted lines that were wrapped again without their marks, put back together."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from ingest.mail import quotes, signatures
from ingest.pages.repeats import RUN, runs, words
from ingest.text import header_blocks

_NARROWEST_WRAP = 64
_LONGEST_FIELD = 4
_ENOUGH = 200
_ENDED = re.compile(r"[.?!:;{}][\"'”)]?$")
_NEW_START = re.compile(r"On .{0,30}\d|--\s*+$|---|[-~]\w++$")
_LINK = re.compile(r"<?https?://\S++")


@dataclass
class PageLine:
    """An unwrapped line. `number` is where it starts on the page. `pieces` are its parts as they were wrapped."""

    number: int
    depth: int
    pieces: list[str]
    # How wide its last piece was when it was wrapped, marks and all.
    width: int

    @property
    def text(self) -> str:
        return " ".join(self.pieces)

    @property
    def blank(self) -> bool:
        return not self.pieces[0]


def unwrap(raw: list[str]) -> list[PageLine]:
    """The page wrapped what mailers had already wrapped, so its own breaks are undone first."""
    lines = [_line(number, text) for number, text in enumerate(raw)]
    for above, line in pairwise(lines):
        # Gmail breaks an attribution before the ">" that closes the address.
        unclosed = above.pieces[0].count("<") > above.pieces[0].count(">")
        if line.pieces[0] == "wrote:" and line.depth == above.depth + 1 and unclosed:
            line.depth, line.pieces = above.depth, ["> wrote:"]
    lines = _with_whole_fields(lines)
    lines = _rejoined(lines, unmarked=True)
    for line in lines:
        line.pieces = [line.text]
        line.width = 2 * line.depth + len(line.pieces[0])
    return _rejoined(lines, unmarked=False)


def _line(number: int, raw: str) -> PageLine:
    depth, text = quotes.unmark(raw.rstrip())
    # Web archives count the columns of the HTML, where ">" takes four.
    return PageLine(number, depth, [text.removeprefix(" ") if depth else text], len(html.escape(raw.rstrip())))


def _with_whole_fields(lines: list[PageLine]) -> list[PageLine]:
    """The lines with each field of a quoted header joined: what stands between two fields is of the first."""
    kept: list[PageLine] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        kept.append(line)
        index += 1
        if header_blocks.field(line.pieces[0]):
            ahead = lines[index : index + _LONGEST_FIELD]
            end = next((at for at, each in enumerate(ahead) if each.blank or header_blocks.field(each.pieces[0])), 0)
            if end and not ahead[end].blank:
                line.pieces = [" ".join(each.pieces[0] for each in [line, *ahead[:end]])]
                index += end
    return kept


class _BreakEvidence:
    """What the rest of the page says of a break: other copies of the text, and the page's habits."""

    def __init__(self, lines: list[PageLine], *, unmarked: bool) -> None:
        self._inside: set[str] = set()
        self._endings: set[str] = set()
        groups = [(blank, list(run)) for (blank, _), run in groupby(lines, lambda at: (at.blank, at.depth))]
        for (_, paragraph), (blank_follows, _) in pairwise([*groups, (True, [])]):
            found = runs(words(" ".join(line.text for line in paragraph)))
            self._inside.update(found)
            self._endings.update(found[-1:] if blank_follows else ())
        breaks = (pair for pair in pairwise(lines) if _loses_marks(*pair, unmarked=unmarked))
        habits = Counter((_is_full(*pair), bool(_ENDED.search(pair[0].pieces[-1][-3:]))) for pair in breaks)
        # Text goes on below a quote only where it was wrapped: no reply here starts without a gap.
        self.only_wraps = bool(habits[True, False]) and not habits[False, True] + habits[False, False]

    def verdict(self, above: PageLine, line: PageLine) -> bool | None:
        before = words(" ".join(piece[-_ENOUGH:] for piece in above.pieces[-2:]))
        after = words(line.pieces[0][:_ENOUGH])
        if any(run in self._inside for run in runs(before[1 - RUN :] + after[: RUN - 1])):
            return True
        return False if " ".join(before[-RUN:]) in self._endings else None


def _loses_marks(above: PageLine, line: PageLine, *, unmarked: bool) -> bool:
    return line.depth < above.depth and (line.depth == 0) == unmarked and not above.blank and not line.blank


def _is_full(above: PageLine, line: PageLine) -> bool:
    return above.width + 1 + len(line.pieces[0].split(maxsplit=1)[0]) > _NARROWEST_WRAP


def _rejoined(lines: list[PageLine], *, unmarked: bool) -> list[PageLine]:
    evidence = _BreakEvidence(lines, unmarked=unmarked)
    # For each line, the first later one that is empty or of another depth.
    ends = list(range(1, len(lines) + 1))
    for index in range(len(lines) - 2, -1, -1):
        if not lines[index + 1].blank and lines[index + 1].depth == lines[index].depth:
            ends[index] = ends[index + 1]
    kept: list[PageLine] = []
    for line, end in zip(lines, ends, strict=True):
        above = kept[-1] if kept else line
        after = lines[end] if end < len(lines) else None
        if _loses_marks(above, line, unmarked=unmarked) and _continues(above, line, after, evidence):
            above.pieces.append(line.pieces[0].strip())
            above.width = line.width
        else:
            kept.append(line)
    return kept


def _continues(above: PageLine, line: PageLine, after: PageLine | None, evidence: _BreakEvidence) -> bool:
    text = line.pieces[0]
    if header_blocks.field(text) or signatures.is_ruler(text) or _NEW_START.match(text) or quotes.is_snip(text):
        return False
    ended = bool(_ENDED.search(above.pieces[-1][-3:]))
    enclosed = after is not None and after.depth >= above.depth
    if signatures.is_ruler(above.pieces[-1]):
        return False
    if not _is_full(above, line):
        return enclosed and not ended and text[0].islower() and not _ENDED.search(text[-3:])
    if (verdict := evidence.verdict(above, line)) is not None:
        return verdict
    if _LINK.fullmatch(above.pieces[-1]) and not text[0].islower():
        return False
    if not ended or evidence.only_wraps:
        return True
    if above.pieces[-1].endswith(("e.g.", "i.e.", "etc.", "vs.", ":", ";")) and text[0].islower():
        return True
    # The quote's own next line is empty, or goes on in mid-sentence.
    return enclosed and after is not None and (after.blank or after.pieces[0][0].islower())

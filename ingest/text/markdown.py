"""The writer's own words in a Markdown comment, each with the quote that it answers.

Prose stays as written. Code stays too, always between two lines of backticks.
"""

import re
from itertools import groupby, takewhile

from ingest.records import Code, Remark
from ingest.text import attributions, notices
from ingest.text.markdown_lines import MarkdownLine, classify
from ingest.text.templates import without_front_matter, without_unfilled

_MARKUP = re.compile(r"\n(?:[ ]{0,3}+(?:[>#]|[-*+] \[|--|\[!)|[ ]{4}|\t)")
_MARKS = ("<!--", "```", "~~~", "_No response_", "Sent from my ", *notices.MARKS)
_SIGNATURE = re.compile(r"-- |-{4,} ?Original [Mm]essage ?-{4,}|Sent from my \w++(?: \w++){0,3}")
_BY_A_TOOL = re.compile(r"^@[\w-]++ wrote:|\d:\d\d|\d{4}.*\w@\w|^On .*\d.*wrote:")
_BY_A_TOOL_HINT = re.compile(r"wrote:|\d\d")
_ADDRESSEE = re.compile(r"@[\w-]++[:,]?")


def remarks(body: str, code: Code | None = None) -> tuple[Remark, ...]:
    """The points made in `body`, all about `code`. None if it holds only quotes or a blank form."""
    if "\r" in body:
        body = body.replace("\r\n", "\n").replace("\r", "\n")
    if not _MARKUP.search("\n" + body) and not _holds_any(body, _MARKS):
        text = body.strip()
        return (Remark(text=text, code=code),) if text else ()
    lines = classify(notices.without_generated(without_front_matter(body)))
    if _holds_any(body, notices.MARKS):
        lines = notices.hide(lines)
    lines = without_unfilled(_without_mail_trimmings(lines))
    return tuple(Remark(text=text, quote=quote, code=code) for quote, text in _pairs(lines))


def _holds_any(body: str, marks: tuple[str, ...]) -> bool:
    # One character is found many times as fast as a word.
    return bool([mark for mark in marks if mark[0] in body and mark in body])


def _without_mail_trimmings(lines: list[MarkdownLine]) -> list[MarkdownLine]:
    """Drops what a mailer adds to a comment sent by mail: "On ... wrote:" and the signature."""
    kept: list[MarkdownLine] = []
    signed = False
    for line in lines:
        if line.zone == "quote":
            if not kept or kept[-1].zone != "quote":
                _drop_attribution(kept)
            signed = False
        elif line.zone == "prose" and kept and _SIGNATURE.fullmatch(line.text):
            signed = True
        if not signed:
            kept.append(line)
    return kept


def _drop_attribution(lines: list[MarkdownLine]) -> None:
    prose = [line.text for line in takewhile(lambda line: line.zone == "prose", reversed(lines[-6:]))][::-1]
    if not _BY_A_TOOL_HINT.search(" ".join(prose)):
        return
    kept = attributions.without_attribution(prose)
    # On a forge, "@ada wrote:" and a dated line come from a tool. Any other is the writer's own lead-in.
    if _BY_A_TOOL.search(" ".join(prose[len(kept) :])):
        del lines[len(lines) - len(prose) + len(kept) :]


def _pairs(lines: list[MarkdownLine]) -> list[tuple[str | None, str]]:
    pairs: list[tuple[str | None, str]] = []
    quotes: list[str] = []
    for quoted, run in groupby(lines, lambda line: line.zone == "quote"):
        if not (text := "\n".join([line.text for line in run]).strip()):
            continue
        if quoted:
            quotes.append(text)
            continue
        if len(pairs) == 1 and pairs[0][0] is None and _ADDRESSEE.fullmatch(pairs[0][1]):
            text = f"{pairs.pop()[1]}\n{text}"
        pairs.append(("\n\n".join(quotes) or None, text))
        quotes = []
    # A reply written above its quote, or words that introduce one.
    if quotes and pairs and pairs[-1][0] is None:
        pairs[-1] = ("\n\n".join(quotes), pairs[-1][1])
    return pairs

"""Cut a text into quotes and the words between them, and find the part of a quote that is answered."""

import re
from functools import lru_cache

from msgspec import Struct

from ingest.mail import signatures
from ingest.text import attributions, header_blocks

LONGEST_EXCERPT = 600
LONGEST_SNIP = 20
_ENOUGH = 120
_LINES_LOOKED_AT = 30
_NARROWEST_WRAP = 60
_RUN = re.compile(r"(\n ?>.*+(?:\n ?>.*+)*+)")
_PYTHON_SESSION = re.compile(r"(?:\n ?>>> (?:import |from \S++ import |[\w.\[\]]++(?:\(| = |(?=\n|\Z)))[^\n]*+)++")
_CODE = re.compile(r"[-+@\t]|  ")
SNIP = re.compile(
    r"\s*+(?:[\[<(*-]{0,3}+ ?(?:\.{2,6}+|…|\. \. \.|(?:\.\.\. ?)?(?:big )?(?:snip+(?:ped)?|cut|trim(?:med)?)"
    r"(?: ?\.\.\.)?) ?/?[\]>)*-]{0,3}+|\[ ?\])\s*+",
    re.IGNORECASE,
)


class QuoteAndAnswer(Struct):
    """A quote, with its marks and a line break before each line, and the unquoted lines after it."""

    quoted: list[str]
    lines: list[str]

    @property
    def quote(self) -> str:
        return "".join(self.quoted)


def unmark(line: str) -> tuple[int, str]:
    """How deep a line is quoted, and what follows its marks."""
    end = line.rfind(">", 0, len(line) - len(line.lstrip("> "))) + 1
    return line.count(">", 0, end), line[end:]


def is_snip(line: str) -> bool:
    """Whether the line only says that part of a quote was left out."""
    return len(line) < LONGEST_SNIP and _is_snip(line)


# Most short lines are a brace, a name or nothing at all.
@lru_cache(maxsize=1024)
def _is_snip(line: str) -> bool:
    return SNIP.fullmatch(line) is not None


def turns(text: str) -> list[QuoteAndAnswer]:
    """The first turn has no quote. The text starts with a line break."""
    first, *pieces = _RUN.split(text)
    found = [QuoteAndAnswer([], first.split("\n")[1:])]
    continues = False
    for index in range(0, len(pieces), 2):
        quote, lines = pieces[index], pieces[index + 1].split("\n")[1:]
        if not continues and _is_python_session(quote, found[-1].lines):
            found[-1].lines += quote.split("\n")[1:] + lines
            continue
        if not continues:
            found.append(QuoteAndAnswer([], []))
        last = quote[quote.rfind("\n") + 1 :]
        spilt = _spilt_lines(last, lines, followed=index + 2 < len(pieces), seen=continues)
        marks = "\n" + ">" * unmark(last)[0] + " " if spilt else ""
        found[-1].quoted += [quote, *(marks + line for line in lines[:spilt])]
        found[-1].lines = lines[spilt:]
        continues = not found[-1].lines
    return found


def _is_python_session(quote: str, above: list[str]) -> bool:
    if not _PYTHON_SESSION.fullmatch(quote) or not re.search(r"[(=]|import ", quote):
        return False
    return attributions.without_attribution(above[-4:]) == above[-4:]


def _spilt_lines(last: str, lines: list[str], followed: bool, seen: bool) -> int:
    """How many lines are the rest of the quoted line before them, wrapped by a mailer with no mark."""
    words = lines[0].split() if lines else []
    if not words or len(last) + len(words[0]) < _NARROWEST_WRAP:
        return 0
    if lines[0].startswith(("  ", "\t", "^")) or is_snip(lines[0]):
        return 0
    content = unmark(last)[1].removeprefix(" ").rstrip()
    count = next((index for index, line in enumerate(lines) if not line.strip()), len(lines))
    enclosed = followed and count == len(lines)
    ended = content.endswith((".", "?", "!", ":", ";", ")", "{", "}", "*/"))
    carries_on = not words[0][0].isupper()
    if _CODE.match(content):
        return int(enclosed and count == 1 and not ended and lines[0].rstrip().endswith((";", ",", ")", "{", "*/")))
    if enclosed and count == 1 and len(words) <= 4:
        return int(not ended or seen or (carries_on and not lines[0].rstrip().endswith((".", "?", "!"))))
    if enclosed:
        return count if not ended and (carries_on or seen) else 0
    return int(not ended and carries_on and count == 1 and (seen or len(words) <= 3) and len(content) < 80)


def _own_lines(lines: list[str]) -> list[str]:
    """Of quoted lines, the last stretch that one writer wrote, without marks and signature."""
    stretch: list[str] = []
    level = None
    for line in reversed(lines):
        depth, content = unmark(line)
        if level is None and content.strip():
            level = depth
        if depth == level or not content.strip():
            stretch.append(content.removeprefix(" "))
        else:
            break
    stretch.reverse()
    return signatures.strip(stretch)


def _paragraphs(lines: list[str]) -> list[str]:
    text = "\n".join("" if is_snip(line) else line.rstrip() for line in lines)
    paragraphs = (paragraph.strip("\n") for paragraph in text.split("\n\n"))
    return [text for text in paragraphs if text and not signatures.is_closing(text)]


def end_of_words(quote: str) -> int:
    """Where the last line of a quote that has more than its marks ends."""
    end = quote.find("\n", len(quote.rstrip("> \n")))
    return end if end >= 0 else len(quote)


def ending(quote: str) -> str | None:
    """The last paragraph or so of a quote: what the words under it answer."""
    lines = quote[: end_of_words(quote)].rsplit("\n", _LINES_LOOKED_AT)[1:]
    paragraphs = _paragraphs(_own_lines(lines))
    text = ""
    while paragraphs and len(text) < _ENOUGH and (not text or len(paragraphs[-1]) < LONGEST_EXCERPT - _ENOUGH):
        text = f"{paragraphs.pop()}\n\n{text}".rstrip()
    if len(text) > LONGEST_EXCERPT:
        text = text[-LONGEST_EXCERPT:].split(maxsplit=1)[-1]
    return text or None


def beginning(quote: str) -> str | None:
    """The first words of the mail that is quoted: what the words above it answer."""
    marked = map(unmark, quote.split("\n", _LINES_LOOKED_AT)[1:_LINES_LOOKED_AT])
    lines = [content.removeprefix(" ") if depth == 1 else "" for depth, content in marked]
    text = "\n" + "\n".join(line for line in lines if not line.endswith("wrote:")) + "\n"
    if block := header_blocks.find(text):
        text = text[: block.start] if text[: block.start].strip("_-\n ") else text[block.end :]
    paragraphs = _paragraphs(signatures.strip(text.partition("\n---\n")[0].split("\n")))
    text = "\n\n".join(text for text in paragraphs if not signatures.is_greeting(text))
    if len(text) > LONGEST_EXCERPT:
        text = text[:LONGEST_EXCERPT].rsplit(maxsplit=1)[0]
    return text or None

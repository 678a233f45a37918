"""Attributions: "On Monday, Ada wrote:", in the languages of common mailers."""

import re
from typing import NamedTuple

from ingest.text import dates

_LONGEST_LINE = 300
_WROTE = (
    r"wrote|writes|a écrit|schrieb|schreibt|escribió|escreveu|ha scritto|scrive|schreef|skrev|skriver|kirjoitti"
    r"|napisał(?:a|\(a\))?|pisze|napsal(?:a|\(a\))?|píše|írta|a scris|yazdı|menulis|va escriure|rašė|έγραψε"
    r"|пишет|(?:на)?писал(?:а|\(а\))?|написав|написа"
    r"|napisao|napisal|je napisao|kirjutas|rakstīja|ezt írta|şunu yazdı|đã viết|כתב|idatzi du"
)
_VERB = re.compile(rf"\b(?:{_WROTE})(?!\w)|写道|寫道|書きました|のメール|のメッセージ|작성", re.IGNORECASE)
_ENDS_IN_VERB = re.compile(rf"(?:\b(?:{_WROTE})|写道|寫道) ?(?:[:：]|\.\.\.)?$", re.IGNORECASE)
_HINT = re.compile(r"[@<\d]|wr[oi]te|From: |Quoting ")
_ADDRESS = re.compile(r"\w@[\w.]|<[^<> ]++ at [^<> ]++ ?>")
_DATE = re.compile(r"\b\d\d?:\d\d\b|\b(?:19|20)\d\d(?!\d)|\b\d\d?[/.]\d\d?[/.]\d\d\b")
_MAY_BE_DATED = re.compile(r"\d[\d:/.]\d")
_OPENING = re.compile(
    r"(?:-++ ?)?(?:(?:On|Am|Le|El|Em|Il|Op|Den|På|Dne|W dniu|At|In (?:article|message|a message)|Quoting|Zitat"
    r"|Excerpts from|Pada|Il giorno|Dňa|Vào|Στις|În)\b|在|\* |\d{1,4}[-/.年])"
)
_CUT_SHORT = re.compile(r"On \w{3}, \w{3} \d\d?, \d{4} at \d\d?:\d\d\s[AP]M,? [^.?!<]*+(?:<[^>]*+>?)?$")
_NAMES_ITS_QUOTE = re.compile(r"(?:Quoting|Zitat von|Citando|Excerpts from) .*[:)]$")

# Each starts with a literal, which the engine finds much faster than a set.
_UNMARKED = r" *+(?=\n)(?!\s*+(?:[>|:]|[A-Z]\w{0,15}>|[\[<(]?(?i:snip|\.\.\.|…)))"
_OPENS_UNMARKED = [re.compile(end + _UNMARKED) for end in (":", "：", "wrote ?-{3,}+")]
# Chinese sets no space around a time, and Indonesian and Finnish write it with a full stop.
_CLOCK = re.compile(r"(?<![\d:])\d\d?:\d\d(?!\d)|\b(?:pukul|klo|kl\.?) \d\d?\.\d\d\b")
# Tuta's has no verb.
_BY_ADDRESS = re.compile(r"\d:\d\d (?:by|von|de|par|da) \S+@\S+:$")
_MAILBOX = re.compile(r"<[^<>]*+>|\[mailto:[^\]]*+\]")
_WHEN = re.compile(
    rf"(?:\b(?:On|on|[Aa]m|Le|El|Il|Op|Em|Den|At) \D{{0,25}}|(?:{dates.MONTH})[a-z]*+ |(?<!\S)\(?)\d"
    r".{0,60}(?:\d:\d\d|\d{4}|[-/.]\d\d)(?![\w@])(?:\s?[APap]\.?[Mm]\b\.?| Uhr)?"
    r"(?: (?:GMT|UTC|[A-Z]{1,3}[SDE]?T)\b)?\)?"
)


class Attribution(NamedTuple):
    """Whom a line names, as `Name <address>`, and its words for the time. Either may be empty."""

    writer: str
    time: str


def parse(line: str) -> Attribution:
    line = " ".join(line[:_LONGEST_LINE].split())
    mailbox, words = _MAILBOX.search(line), _MAILBOX.sub("", line)
    when = _WHEN.search(words)
    pieces = [words[when.end() :], words[: when.start()]] if when else [words]
    names = (_VERB.sub("", piece).replace("Quoting", "").strip(" ,:*-") for piece in pieces)
    return Attribution(f"{next(filter(None, names), '')} {mailbox[0] if mailbox else ''}", when[0] if when else "")


def is_attribution(line: str) -> bool:
    """Whether this line, which stands just before a quote, does no more than say whose it is."""
    line = line.strip(" \t-*")
    if len(line) > _LONGEST_LINE or not (line[-1:] in ":：" or _HINT.search(line)):
        return False
    # Gmail can break the line so that its end, "> wrote:", passes for the first of the quote.
    if line.startswith("On ") and (line.endswith(" wrote:") or _CUT_SHORT.match(line)) and _DATE.search(line):
        return True
    colon, address, date = line.endswith((":", "：")), _ADDRESS.search(line), _DATE.search(line)
    if _ENDS_IN_VERB.search(line[-30:]):
        own_sentence = re.search(r"\b(?:I|[Ww]e|[Aa]s|[Ww]hat|that)\b|\w\w[.?!] [A-Z]", line)
        return bool(address or date) or (len(line.split()) <= 7 and not own_sentence)
    if _VERB.search(line):
        return bool(address or date) and (colon or bool(_OPENING.match(line)))
    if line.startswith("From: "):
        return True
    if address:
        return bool(date and (colon or _OPENING.match(line))) or (colon and len(line.split()) <= 5)
    return bool(_NAMES_ITS_QUOTE.match(line) or (colon and date and re.match(r"On |\d", line)))


def is_full_attribution(line: str) -> bool:
    """Whether the line gives an address, and a time or "wrote": it is then an attribution wherever it stands."""
    if not line.endswith(":") or len(line) > _LONGEST_LINE or not _ADDRESS.search(line):
        return False
    return bool(_CLOCK.search(line) or _ENDS_IN_VERB.search(line[-30:])) and is_attribution(line)


def without_attribution(lines: list[str]) -> list[str]:
    """The lines before a quote, less the attribution at their end. Mailers wrap a long one."""
    end = len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    for start in range(end - 1, max(end - 4, -1), -1):
        if not lines[start].strip():
            break
        opens = _OPENING.match(lines[start].lstrip()) or (start < end - 1 and _names_writer(lines[start]))
        if opens and is_attribution(" ".join(lines[start:end])):
            return lines[:start]
    if end and is_attribution(lines[end - 1]):
        # A line that starts with the address, or with "wrote", is the second half of one.
        wrapped = end > 1 and re.match(r"<|\S+>|wrote", lines[end - 1]) and len(lines[end - 2]) > 30
        return lines[: end - 2 if wrapped else end - 1]
    return lines


def _names_writer(line: str) -> bool:
    """Whether the line is the first half of an attribution that starts with the name, or with the date."""
    has_date = _DATE.search(line)
    return bool("<" in line and (has_date or _VERB.search(line))) or bool(has_date and _CLOCK.search(line, 0, 40))


def find_unmarked(text: str) -> tuple[int, int] | None:
    """The span of a dated attribution whose quote has no `>`, as where a mailer made the text from HTML."""
    for colon in (found for pattern in _OPENS_UNMARKED for found in pattern.finditer(text)):
        line = text[text.rfind("\n", 0, colon.start()) + 1 : colon.end()]
        if line.startswith(">"):
            continue
        lines = text[max(0, colon.start() - _LONGEST_LINE) : colon.end()].split("\n")[1:][-3:]
        if not _MAY_BE_DATED.search(" ".join(lines)) or not (_HINT.search(line) or _VERB.search(line[-80:])):
            continue
        # Gmail has no verb in Japanese, nor had it in English in 2014.
        if not (_VERB.search(" ".join(lines[-2:])) or line.endswith(">:") or _BY_ADDRESS.search(line[-120:])):
            continue
        own = lines[len(without_attribution(lines)) :]
        line = " ".join(own).strip(" -")
        if _DATE.search(line) and (line.startswith(("On ", "At ")) or _CLOCK.search(line)) and ">" not in line[:1]:
            return colon.end() - len("\n".join(own)) - 1, colon.end()
    return None

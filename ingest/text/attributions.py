"""What introduces a quote: "On Monday, Ada wrote:", or the header block that Outlook writes."""

import re
from dataclasses import dataclass

_LONGEST_LINE = 300
_WROTE = (
    r"wrote|writes|a écrit|schrieb|schreibt|escribió|escreveu|ha scritto|scrive|schreef|skrev|skriver|kirjoitti"
    r"|napisał(?:a|\(a\))?|pisze|napsal(?:a|\(a\))?|píše|írta|a scris|yazdı|menulis|va escriure|rašė|έγραψε"
    r"|пишет|(?:на)?писал(?:а|\(а\))?|написав"
)
_VERB = re.compile(rf"\b(?:{_WROTE})(?!\w)|写道|寫道|書きました|작성", re.IGNORECASE)
_ENDS_IN_VERB = re.compile(rf"(?:\b(?:{_WROTE})|写道|寫道) ?(?:[:：]|\.\.\.)?$", re.IGNORECASE)
_HINT = re.compile(r"[@<\d]|wr[oi]te|From: |Quoting ")
_ADDRESS = re.compile(r"\w@[\w.]|<[^<> ]++ at [^<> ]++ ?>")
_DATE = re.compile(r"\b\d\d?:\d\d\b|\b(?:19|20)\d\d(?!\d)|\b\d\d?[/.]\d\d?[/.]\d\d\b")
_OPENING = re.compile(
    r"(?:-++ ?)?(?:(?:On|Am|Le|El|Em|Il|Op|Den|På|Dne|W dniu|At|In (?:article|message|a message)|Quoting|Zitat"
    r"|Excerpts from|Pada)\b|在|\* |\d{1,4}[-/.年])"
)
_NAMES_ITS_QUOTE = re.compile(r"(?:Quoting|Zitat von|Citando|Excerpts from) .*[:)]$")

_FROM = r"From|Von|De|Da|Van|Från|Fra|Od|От(?: кого)?|Lähettäjä|发件人|寄件者|差出人|보낸 사람"
_SENT_OR_TO = (
    r"Sent|To|Gesendet|An|Envoyé|À|A|Pour|Enviad[oa](?: el| em)?|Para|Inviato|Verzonden|Aan|Skickat|Till|Sendt|Til"
    r"|Wysłano|Do|Komu|Отправлено|Кому|发送时间|收件人|收件者|送信日時|宛先|받는 사람"
)
_FIELD = r"\n(?![>\n])[ \t]{0,8}+\*?+(?:%s)\*? ?[:：]"
_FROM_FIELD = re.compile(_FIELD % _FROM)
_DELIVERY_FIELD = re.compile(_FIELD % _SENT_OR_TO)
_ANY_FIELD = _FIELD % r"[^\W\d][\w -]{0,16}"
# A long field is wrapped, and text made from HTML has an empty line after each.
_BLOCK = re.compile(
    rf"(?:{_ANY_FIELD}[^\n]*+(?:(?:\n[^\n>][^\n]*+){{1,6}}?(?={_ANY_FIELD})|\n(?=\n(?:Sent|To|Cc|Subject):))?){{2,12}}+"
    r"(?:\n[^\n>][^\n]{0,60}+(?=\n\n))?"
)
_FIELDS_ABOVE = re.compile(r"(?:\n(?:Date|Subject|To|CC|Cc): [^\n]*+)++\Z")
_BANNER = re.compile(
    r"\n ?(?:-{2,40}+ ?(?:Original|Forwarded|Reply message|Ursprüngliche|Weitergeleitete|Message d'origine"
    r"|Mensa[jg]em? (?:original|reenviado)|Messaggio originale|Oorspronkelijk|Исходное|Пересылаемое|邮件原件|原始邮件)"
    r"[^\n]{0,80}+|Begin forwarded message:)(?=\n)",
    re.IGNORECASE,
)
_DATED_ATTRIBUTION = re.compile(r"\n(?:On|At) [^\n]++(?:\n[^\n>][^\n]*+)?\Z")
_WROTE_NO_MARKS = re.compile(r"wrote: *+(?=\n)(?!\s*+(?:[>|:]|[A-Z]\w{0,15}>|[\[<(]?(?i:snip|\.\.\.|…)))")


@dataclass(frozen=True)
class Introduction:
    """Where the lines that introduce an earlier mail lie in a text."""

    start: int
    end: int


def is_attribution(line: str) -> bool:
    """Whether this line, which stands just before a quote, does no more than say whose it is."""
    line = line.strip(" \t-*")
    if len(line) > _LONGEST_LINE or not (line[-1:] in ":：" or _HINT.search(line)):
        return False
    if line.startswith("On ") and line.endswith(" wrote:") and _DATE.search(line):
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


def without_attribution(lines: list[str]) -> list[str]:
    """The lines before a quote, less the attribution at their end. Mailers wrap a long one."""
    end = len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    for start in range(end - 1, max(end - 4, -1), -1):
        if not lines[start].strip():
            break
        opens = _OPENING.match(lines[start].lstrip())
        if opens and is_attribution(" ".join(lines[start:end])):
            return lines[:start]
    if end and is_attribution(lines[end - 1]):
        # A line that starts with the address, or with "wrote", is the second half of one.
        wrapped = end > 1 and re.match(r"<|\S+>|wrote", lines[end - 1]) and len(lines[end - 2]) > 30
        return lines[: end - 2 if wrapped else end - 1]
    return lines


def header_block(text: str, start: int = 0) -> Introduction | None:
    """The first `From: … Sent: …` block or "Original Message" banner that is not itself quoted."""
    while field := _FROM_FIELD.search(text, start):
        block = _BLOCK.match(text, field.start())
        start = block.end() if block else field.end()
        banner = _banner_before(text, field.start())
        # A patch pasted into a reply has From, Date and Subject too, but was sent to nobody.
        if banner is not None or (block and _DELIVERY_FIELD.search(block[0])):
            end = block.end() if block else text.index("\n", field.end())
            return Introduction(_first_field(text, field.start()) if banner is None else banner, end)
    return None


def _banner_before(text: str, position: int) -> int | None:
    """Thunderbird puts Subject and Date between its banner and From."""
    banners = list(_BANNER.finditer(text, max(0, position - _LONGEST_LINE), position + 1))
    return banners[-1].start() if banners else None


def _first_field(text: str, position: int) -> int:
    """Hotmail puts Date and Subject before From."""
    above = _FIELDS_ABOVE.search(text, max(0, position - _LONGEST_LINE), position)
    return above.start() if above else position


def without_banner(text: str) -> str:
    return _BANNER.sub("", text)


def unmarked_attribution(text: str) -> Introduction | None:
    """An "On … wrote:" whose quote has no `>`, as where a mailer made the text from HTML."""
    for verb in _WROTE_NO_MARKS.finditer(text):
        found = _DATED_ATTRIBUTION.search(text, max(0, verb.start() - _LONGEST_LINE), verb.end())
        if found and _DATE.search(found[0]):
            return Introduction(found.start(), found.end())
    return None

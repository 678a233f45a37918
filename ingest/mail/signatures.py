"""What trails a writer's words: signatures, with any footers and advertisements below them."""

import re

from ingest.mail import footers
from ingest.text import trailers

_LONGEST_TAIL = 40
_LONGEST_SIGNATURE = 10
_RULER = re.compile(r"\s*+(?:[-_=~*#+.─—] ?){5,}+>?\s*+")
_DELIMITER = re.compile(r" ?(?:--|—|__|-)\s*+")
_RULE = re.compile(rf"{_RULER.pattern}| ?(?:--|—|___?)\s*+|-{{20,}}+ [^-]{{5,40}}+-{{15}}.*")
_CONTACT = re.compile(
    r"https?://|www\.|\w@\w|\w at \w+\.\w|\+\d[\d (.-]{7}|\d{3}[). -]++\d{3}[ .-]\d{4}"
    r"|\b(?:tel|phone|fax|mobile|cell|e-?mail|skype|twitter|gpg|pgp)\b ?[.:]"
    r"|\b(?:inc|ltd|llc|gmbh|corp|corporation|university|universit[éäa]\w*|institute|department|dept|laboratory"
    r"|engineer|developer|manager|director|architect|professor|consultant|administrator|student|ph\.?d)\b",
    re.IGNORECASE,
)
_FAREWELL = (
    r"(?:(?:best|kind|warm|many|with|with best|with kind|thanks (?:and|&)(?: best)?) )?"
    r"(?:regards|wishes|thanks|thank you|thx|cheers|sincerely|yours|best|br|rgds|greetings|hth|tia"
    r"|saludos|gr[uü](?:ß|ss)e?|mit freundlichen grüßen|cordialement|groet(?:en)?|ciao)"
    r"(?: (?:again|in advance|a lot))?"
)
_FAREWELL_LINE = re.compile(rf"\s*+{_FAREWELL}[ ,.!]*+", re.IGNORECASE)
_NAME = r"[-~/ ]{0,4}+[A-Z][\w.'-]*+(?: [A-Z][\w.'-]*+){0,2}+"
_CLOSING = re.compile(rf"(?i:{_FAREWELL})(?:,\s*+|[.!]?\s*?\n\s*+)(?:{_NAME}|[-~ ]*+\w++)|[-~]{{1,2}} ?{_NAME}")
_GREETING = re.compile(r"(?i:hi|hello|hey|dear|hallo|hola|greetings)\b[\w ,.'@-]{0,30}+[!:]?|[A-Z]\w++,")
_NAME_LINE = re.compile(r"[-~ ]{0,4}+[A-Z][\w.'-]*+(?: [A-Z][\w.'-]*+){1,3}+(?:,? [<(|-].*|,.*)?\s*+")
_SIGNED = re.compile(rf"\n(?i:{_FAREWELL})[ ,.!]*+\n\s*+{_NAME}\Z")
_CREDIT = re.compile(rf"\s*+--++ ?{_NAME}(?:,.*)?")
_SENTENCE = re.compile(r"(?: [a-z']++){6}")
_VERDICT = re.compile(r"(?:LGTM|N?AC?K|[-+]1)\b")
# Postscripts, footnotes, trailers and a patch's history stand where a signature would.
_NOTE = re.compile(r"^[ \t(*]*+(?:p\.? ?s\b|\[\d++\]|[\w-]++(?<=-by):|link:|v\d|change[sl])", re.I | re.M)


def is_greeting(text: str) -> bool:
    return len(text.split()) <= 4 and bool(_GREETING.fullmatch(text))


def is_closing(text: str) -> bool:
    """Whether the text is no more than "Thanks, Ada"."""
    return len(text) < 60 and bool(_CLOSING.fullmatch(text))


def is_ruler(line: str) -> bool:
    return bool(_RULER.fullmatch(line))


def strip(lines: list[str]) -> list[str]:
    """The last lines of a mail, or those before the quote that ends it, without what trails them."""
    if "-- " not in lines:
        return _without_tail(lines)
    delimiter = lines.index("-- ")
    above, below = _without_tail(lines[:delimiter]), lines[delimiter + 1 :]
    # Gmail puts the cursor under the delimiter when one answers at the end of a quote.
    above += [line for line in below if "-by" in line and trailers.find(line) and "Signed-off" not in line]
    if len(below) <= _LONGEST_SIGNATURE:
        return above
    # More than a signature may follow: a postscript, an inline attachment, the next mail of a digest.
    rest = _without_tail(below[below.index("", 1) :]) if "" in below[1:] else []
    return above + rest if len([line for line in rest if _SENTENCE.search(line)]) > _LONGEST_SIGNATURE else above


def _without_tail(lines: list[str]) -> list[str]:
    head, tail = lines[:-_LONGEST_TAIL], lines[-_LONGEST_TAIL:]
    while True:
        while tail and (not tail[-1].strip() or is_ruler(tail[-1]) or _DELIMITER.fullmatch(tail[-1])):
            tail.pop()
        # Most patches and sign-offs end so, and nothing that trails a mail does.
        if not tail or "-by: " in tail[-1]:
            return head + tail
        cut = _below_rule(tail)
        if cut is None:
            cut = _footer_paragraph(tail)
        if cut is None:
            return head + tail[: _end_of_closing(tail)]
        del tail[cut:]


def _below_rule(lines: list[str]) -> int | None:
    """Where the last ruler or `--` is, if what follows it is a footer or a signature."""
    rules = [index for index, line in enumerate(lines) if line and not line[0].isalpha() and _RULE.fullmatch(line)]
    if not rules:
        return None
    index = rules[-1]
    rule, above = lines[index].strip(), "\n".join(lines[:index]).rstrip()
    below = [line for line in lines[index + 1 :] if line.strip()]
    text = "\n".join(below)
    underlines = index > 0 and len(rule) > 4 and abs(len(lines[index - 1].strip()) - len(rule)) <= 2
    if underlines or len(below) > 2 * _LONGEST_SIGNATURE:
        return None
    if not below:
        return index
    if footers.has_footer_words(f"{rule}\n{text[:400]}") and (len(below) <= 4 or _CONTACT.search(text)):
        return index
    if footers.first_footer_line(text) is not None or footers.is_disclaimer(text):
        return index
    if len(below) > _LONGEST_SIGNATURE or _NOTE.search(text):
        return None
    signed = _SIGNED.search(above[-80:])
    if len(rule) <= 2 and not signed and _is_prose(below):
        return None
    if len(rule) <= 2 or signed:
        return index if len(below) <= 4 or _CONTACT.search(text) else None
    # Hosts that put an advertisement under each mail write one paragraph, which ends in its link.
    one_paragraph = len(below) == len(lines) - index - 1 <= 7
    advertisement = len(rule) >= 30 and one_paragraph and "http" in below[-1]
    named = len(below) <= 4 and _NAME_LINE.fullmatch(below[0]) and ":" not in text
    fortune = _CREDIT.fullmatch(below[-1]) and len(rules) > 1
    return index if advertisement or named or fortune or (len(below) <= 6 and _is_card(below)) else None


def _is_prose(lines: list[str]) -> bool:
    """Whether these lines start with a sentence or a list, and are no motto with its source or a name below."""
    first, last = lines[0].strip(), lines[-1].strip()
    lower_case = sum(word.islower() and word.strip(",.:;?!").isalpha() for word in first.split())
    says_something = lower_case >= 3 or (lower_case and first.endswith((".", "?", "!"))) or _VERDICT.match(first)
    is_motto = first.startswith(('"', "“", "'", "`")) or _CREDIT.fullmatch(last) or _NAME_LINE.fullmatch(first)
    ends_in_card = _CONTACT.search(last) and not _SENTENCE.search(last) and len(lines) <= 4
    advertises = first.endswith(":") and len(lines) > 1 and lines[1].startswith("http")
    return bool(says_something and not (is_motto or ends_in_card or advertises))


def _footer_paragraph(lines: list[str]) -> int | None:
    start = len(lines)
    while start and lines[start - 1].strip():
        start -= 1
    paragraph = "\n".join(lines[start:])
    if (number := footers.first_footer_line(paragraph)) is not None:
        return start + number
    if footers.is_disclaimer(paragraph) or (_is_unmarked_tail(lines[start:]) and any(map(str.strip, lines[:start]))):
        return start
    return None


def _is_unmarked_tail(paragraph: list[str]) -> bool:
    if len(paragraph) > _LONGEST_SIGNATURE:
        return False
    if len(paragraph) > 1 and _NAME_LINE.fullmatch(paragraph[0]):
        return _is_card(paragraph[1:])
    last = paragraph[-1] if paragraph else ""
    return "nsubscribe" in last and bool(_CONTACT.search(last)) and not re.search(r"\bI\b|\?$", last)


def _is_card(lines: list[str]) -> bool:
    """Whether these lines give a name, a post and ways to reach someone, and say nothing."""
    text = "\n".join(lines)
    return len(text) < 800 and not _SENTENCE.search(text) and bool(_CONTACT.search(text)) and not _NOTE.search(text)


def _end_of_closing(lines: list[str]) -> int:
    """Where "Regards, Ada" ends, if a business card follows it with no delimiter."""
    filled = [index for index, line in enumerate(lines) if line.strip()][-_LONGEST_SIGNATURE - 2 :]
    for place, index in enumerate(filled[:-2]):
        if len(lines[index]) < 40 and _FAREWELL_LINE.fullmatch(lines[index]):
            card = filled[place + 2]
            if _is_card(lines[card:]):
                return card
    return len(lines)

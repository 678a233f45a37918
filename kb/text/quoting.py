"""Choosing the sentences of a message that are worth quoting, and making them fit to show."""

import html
import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from kb.text import sentences

LONGEST_QUOTE = 400
# Verdicts and reasons stand near the start or the end of a message; the rest of a huge one is a log.
_READ = 6_000
# How many words it takes to give a reason, and how many a bare verdict such as "Concept NACK." has.
REASON = 7
_VERDICT = 3
_SHORT_CODE = 100
_NO_CONTENT = re.compile(
    r"(?:hi|hello|hey|dear|greetings)\b[^.!?]{0,40}$"
    r"|(?:(?:ok|okay|yes|yeah|sure|many|well|right)\W{1,3})?(?:thanks?|thx|cheers|sorry|regards|best)\b"
    r"(?!.{0,80}\b(?:but|however|though)\b).{0,60}$"
    r"|#{1,6} |\||\*\*[^*]{1,40}\*\*:?$|[\w-]{1,30}-by:|(?:from|cc|link|fixes|closes):|[-*] \[[ x]\]"
    r"|!\[[^\]]*\]\(\S*\)$|[\W\d_]*$|[!-~]*$",
    re.I,
)
_REVERT_FORM = re.compile(
    r"(?:this )?reverts?\b(?:\W+\S+){0,3}\W*$|revert \"|(?:this )?reverts commit \w+\W*(?:reversing|$)|changes made to",
    re.I,
)
# Openings that point back at the sentence before. A bare "This" mostly points at the code or the change.
_LEANING = re.compile(
    r"\W*(?:then|thus|hence|therefore|instead|otherwise|so|but|and|or|however|alternatively|likewise|similarly|which"
    r"|that(?:'s|’s| (?:is|way|would|will|means))|those|they|in (?:that|this|which|such) (?:case|way|scenario)s?"
    r"|i\.e|e\.g|for (?:example|instance)|at the same time|if (?:so|not))\b"
    r"|.{0,200}\b(?:in such|the (?:former|latter))\b",
    re.I,
)
_UNFINISHED = re.compile(
    r"(?::|,|\b(?:a|an|the|to|with|of|by|and|or|like|as|add|use|do|be|is|following|e\.g\.|i\.e\.))[*_ ]*$", re.I
)
_CODE = re.compile(r"(``.{1,300}?``|`[^`]{1,300}`)")
_BLOCK_MARK = re.compile(r"^(?:(?:#{1,6}|[-*+](?: \[[ xX]\])?|\d{1,2}[.)]|>|\[![A-Z]+\]) )+")
_IMAGE = r"!\[[^\[\]]{0,200}\]\([^()\s]*\)"
_LINK = r"(?<![\w\]])\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,50}\]){1,200})\]\((?:[^()\s]|\([^()\s]*\))+(?: \"[^\"]*\")?\)"
# Double underscores are left alone: they are more often an identifier, such as __init__, than bold type.
_EMPHASIS = (
    r"(?<![\w*/])(?P<stars>\*{1,3})(?P<starred>[^\s*,)/](?:[^*]{0,300}[^\s*(/])?)(?P=stars)(?![\w*])"
    r"|(?<!\w)_(?P<slanted>[^\s_][^_]{0,300}(?<!\s))_(?!\w)"
)
_MARKUP = re.compile(
    rf"(?P<code>{_CODE.pattern})|{_IMAGE}|{_LINK}|{_EMPHASIS}|<(?P<url>https?://[^\s<>]+)>|\\(?P<escaped>[_*#<>\[\]])"
    r"|(?P<entity>&(?:[a-z]{2,6}|#\d{2,5});)|</?(?:a|code|tt|kbd|h[1-6]|li|ul|ol)(?: [^<>]{0,300})?>"
    r"|(?<!\S)\*\*(?=[A-Z])|(?<=[.:!?])\*\*(?!\S)"
)


class PlacedSentence(NamedTuple):
    """A sentence, and whether a blank line or a block of code parts it from the one before."""

    text: str
    opens_paragraph: bool
    follows_code: bool


@lru_cache(maxsize=256)
def read(text: str) -> tuple[str, ...]:
    """The sentences of a text, each short enough to quote and to match patterns against."""
    return tuple([cut(sentence) for part in _ends(text) for sentence in sentences.split(part)])


def in_paragraphs(text: str) -> list[PlacedSentence]:
    """What `read` returns, with the breaks between the sentences."""
    found = []
    for part in _ends(text):
        prose, written = sentences.prose(part), " ".join(part.split())
        last_end, last = 0, ""
        for start, end in sentences.spans(prose):
            sentence = " ".join(prose[start:end].split())
            adjacent = bool(last) and f"{last} {sentence}" in written
            found.append(
                PlacedSentence(cut(sentence), not adjacent or prose.count("\n", last_end, start) > 1, not adjacent)
            )
            last_end, last = end, sentence
    return found


def cut(sentence: str, length: int = LONGEST_QUOTE) -> str:
    """The sentence, or if it is too long its first words and "…". Inline code is kept whole or left out."""
    if len(sentence) <= length:
        return sentence
    end = length - 1
    if (space := sentence.rfind(" ", length // 2, length)) > 0:
        end = space
    for code in _CODE.finditer(sentence, 0, 2 * length):
        if 0 < code.start() < end < code.end():
            end = code.start()
    return sentence[:end].rstrip(" ,;:(") + "…"


def plain(quote: str) -> str:
    """A quote on one line, without Markdown's marks. Code stays between its backticks."""
    return " ".join(_MARKUP.sub(_unmarked, _BLOCK_MARK.sub("", " ".join(quote.split()))).split())


def has_content(sentence: str) -> bool:
    """Whether it is more than a greeting, thanks, a heading, a trailer or a single word."""
    return not _NO_CONTENT.match(sentence)


def leans(sentence: str) -> bool:
    """Whether it needs the sentence before it to be understood."""
    return _LEANING.match(sentence) is not None


def leads_on(sentence: str) -> bool:
    """Whether it stops short, as the words before a block of code or a list do."""
    return _UNFINISHED.search(sentence[-20:]) is not None


def stands_alone(sentence: str) -> bool:
    """Whether it can be quoted without what comes before or after it."""
    return not leans(sentence) and not leads_on(sentence)


def completed(quote: str, text: str) -> str:
    """The quote with the sentence that it leans on, and with the start of the code or list that it leads up to."""
    found = read(text)
    at = next((at for at, each in enumerate(found) if quote.startswith(each)), 0)
    if at and leans(quote) and has_content(before := found[at - 1]) and len(before) + len(quote) < LONGEST_QUOTE:
        is_adjacent = not in_paragraphs(text)[at].opens_paragraph and not _BLOCK_MARK.match(quote)
        quote = f"{before} {quote}" if is_adjacent else quote
    if quote.endswith((".", "?", "!", "…")):
        return quote
    tail = re.search(r"\s+".join(map(re.escape, quote.split()[-8:])) + r"[ \t]*\r?\n", text)
    lines = [line.strip() for line in text[tail.end() :].splitlines() if line.strip()] if tail else []
    if not lines:
        return quote
    if lines[0].startswith(("```", "~~~")):
        code = list(takewhile(lambda line: not line.startswith(("```", "~~~")), lines[1:]))
        if len(code) == 1 and len(code[0]) <= _SHORT_CODE and "`" not in code[0]:
            return f"{quote} `{code[0]}`"
    elif not leads_on(quote):
        return quote
    return f"{quote} […]"


def find(cue: re.Pattern[str], text: str) -> str | None:
    """The first sentence that holds the cue and is no question."""
    return next((each for each in read(text) if cue.search(each) and not each.endswith("?")), None)


def opening(text: str, words: int = REASON) -> str | None:
    """The first sentences that say something, past greetings and headings."""
    found = read(text)
    first = next(filter(has_content, found), found[0] if found else None)
    return first and with_reason(first, text, words)


def revert_reason(text: str) -> str | None:
    """Why a revert was made, else the words that say what it reverts."""
    sentence = next((each for each in read(text) if not is_revert_form(each) and has_content(each)), None)
    return with_reason(sentence, text) if sentence else opening(text)


def is_revert_form(text: str) -> bool:
    """Whether these words only say what is reverted, and not why."""
    return _REVERT_FORM.match(text) is not None


def with_reason(sentence: str, text: str, words: int = REASON) -> str:
    """The sentence, with its neighbours in the paragraph if it has fewer than `words` words.

    A bare verdict, such as "NACK." on a line of its own, takes the start of the next paragraph.
    """
    sentence = cut(sentence)
    if len(sentence.split()) >= words or len(read(text)) < 2 or sentence not in read(text):
        return sentence
    found = in_paragraphs(text)
    start = read(text).index(sentence)
    end = start + 1

    def fits(other: PlacedSentence) -> bool:
        return has_content(other.text) and len(sentence) + len(other.text) < LONGEST_QUOTE

    def continues(at: int, across_paragraphs: bool = False) -> bool:
        parted = found[at].follows_code if across_paragraphs else found[at].opens_paragraph
        return not parted and not _BLOCK_MARK.match(found[at].text)

    while (count := len(sentence.split())) < words:
        if end < len(found) and continues(end) and fits(found[end]):
            end += 1
        elif start and continues(start) and fits(found[start - 1]):
            start -= 1
        elif count <= _VERDICT and end < len(found) and continues(end, across_paragraphs=True) and fits(found[end]):
            end += 1
        else:
            break
        sentence = " ".join(each.text for each in found[start:end])
    return sentence


def _ends(text: str) -> list[str]:
    """The text, or of a huge one its first and last lines."""
    if len(text) <= 2 * _READ:
        return [text]
    head, tail = text[:_READ], text[-_READ:]
    return [head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail]


def _unmarked(match: re.Match[str]) -> str:
    if inner := match["text"] or match["starred"] or match["slanted"]:
        return _MARKUP.sub(_unmarked, inner)
    return match["code"] or match["url"] or match["escaped"] or html.unescape(match["entity"] or "")

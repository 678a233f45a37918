"""Choosing the sentences of a message that are worth quoting."""

import re
from functools import lru_cache

from kb.text import sentences

LONGEST_QUOTE = 400
# Verdicts and reasons stand near the start or the end of a message; the rest of a huge one is a log.
_READ = 6_000
# How many words it takes to give a reason, and to say what a change is for.
REASON = 7
SUMMARY = 20
_NO_CONTENT = re.compile(
    r"(?:hi|hello|hey|dear|greetings)\b[^.!?]{0,40}$"
    r"|(?:(?:ok|okay|yes|yeah|sure|many|well|right)\W{1,3})?(?:thanks?|thx|cheers|sorry|regards|best)\b"
    r"(?!.{0,80}\b(?:but|however|though)\b).{0,60}$"
    r"|#{1,6} |\*\*[^*]{1,40}\*\*:?$|[\w-]{1,30}-by:|(?:from|cc|link|fixes|closes):|[-*] \[[ x]\]|[\W\d_]*$|\S*$",
    re.I,
)
_REVERT_FORM = re.compile(
    r"(?:this )?reverts?\b(?:\W+\S+){0,3}\W*$|revert \"|(?:this )?reverts commit \w+\W*(?:reversing|$)|changes made to",
    re.I,
)


@lru_cache(maxsize=256)
def read(text: str) -> tuple[str, ...]:
    """The sentences of a text, each short enough to quote and to match patterns against."""
    parts = [text] if len(text) <= 2 * _READ else [text[:_READ], text[-_READ:]]
    return tuple(cut(sentence) for part in parts for sentence in sentences.split(part))


def cut(sentence: str) -> str:
    """The sentence, or as many of its first words as fit."""
    if len(sentence) <= LONGEST_QUOTE:
        return sentence
    return sentence[:LONGEST_QUOTE].rpartition(" ")[0] or sentence[:LONGEST_QUOTE]


def find(cue: re.Pattern[str], text: str) -> str | None:
    """The first sentence that holds the cue and is no question."""
    return next((each for each in read(text) if cue.search(each) and not each.endswith("?")), None)


def gist(text: str, words: int = REASON) -> str | None:
    """The first sentences that say something, past greetings and headings."""
    found = read(text)
    first = next((each for each in found if not _NO_CONTENT.match(each)), found[0] if found else None)
    return first and with_reason(first, text, words)


def revert_reason(text: str) -> str | None:
    """Why a revert was made, else the words that say what it reverts."""
    told = (each for each in read(text) if not is_revert_form(each) and not _NO_CONTENT.match(each))
    sentence = next(told, None)
    return with_reason(sentence, text) if sentence else gist(text)


def is_revert_form(text: str) -> bool:
    """Whether these words only say what is reverted, and not why."""
    return _REVERT_FORM.match(text) is not None


def with_reason(sentence: str, text: str, words: int = REASON) -> str:
    """The sentence, with those beside it if it is too short to give a reason, as "NACK." is."""
    found = read(text)
    if sentence not in found:
        return cut(sentence)
    start = found.index(sentence)
    end = start + 1
    flat = " ".join(text[: 2 * _READ].split())

    def fits(run: tuple[str, ...]) -> bool:
        # Code may lie between two sentences, and a quotation must not hide that.
        return len(joined := " ".join(run)) <= LONGEST_QUOTE and joined in flat

    while sum(len(each.split()) for each in found[start:end]) < words:
        if end < len(found) and not _NO_CONTENT.match(found[end]) and fits(found[start : end + 1]):
            end += 1
        elif start and not _NO_CONTENT.match(found[start - 1]) and fits(found[start - 1 : end]):
            start -= 1
        else:
            break
    return " ".join(found[start:end])

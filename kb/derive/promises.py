"""Work that someone put off until after the change."""

import re
from collections.abc import Collection, Iterator

from kb.derive.timeline import Timeline, TimelineMessage
from kb.text import quoting

# A pattern that starts with a plain character is found far faster than the full one.
_HINT = re.compile(
    r" (?:follow[- ]?(?:up|on)|(?:separate|later|future|subsequent|another|next) [pPsc]"
    r"|first,? and then|after (?:this|it) )"
)
_WHO = (
    r"\b(?:i|we)(?:['’]ll| will| plan to| intend to|['’]m going to| am going to|['’]m planning to)\b"
    r"|^\W*(?:(?:ok|yes|sure|thanks)\W+)?will\b|\blet['’]s\b|\b(?:leaving|left|saving) (?:\w+ ){1,3}(?:for|to|as)\b"
)
_LATER = (
    r"\b(?:in|as|for|with|to|open|send|do|submit) (?:a |an |the |some )?(?:\w+ )?follow[- ]?ups?\b"
    r"|\b(?:separate|later|future|subsequent|another|next|follow[- ]?(?:up|on))"
    r" (?:pr|pull|patch(?:set)?|series|change|clean-?up)s?\b"
    r"|\bfollow[- ]up (?:with|on (?:this|that|it) (?:later|after))|\bafter (?:this|it) (?:is merged|lands|goes in)\b"
)
_PROMISE = re.compile(
    rf"(?:{_WHO}).{{0,200}}(?:{_LATER})|\b(?:land|merg)(?:e|ing)?\b.{{0,40}}\bfirst,? and then\b", re.I
)
_NO_PROMISE = re.compile(r"\b(?:if|unless|not|never|maybe|perhaps)\b|n['’]t\b", re.I)


def find(timeline: Timeline, deferring: Collection[str]) -> Iterator[tuple[TimelineMessage, str]]:
    """Each message that promises later work, with the sentence, apart from those in `deferring`."""
    for message in timeline.messages:
        text = message.text
        if message.role == "bot" or message.ref in deferring or not _HINT.search(text.replace("\n", " ")):
            continue
        for sentence in quoting.read(text):
            if _HINT.search(sentence) and _is_promise(sentence):
                yield message, sentence
                break


def _is_promise(sentence: str) -> bool:
    return bool(_PROMISE.search(sentence)) and not sentence.endswith("?") and not _NO_PROMISE.search(sentence)

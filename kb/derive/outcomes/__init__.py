"""What came of the point that a thread raises."""

import re

from kb.derive import sentences
from kb.derive.verdicts import PLAIN, Exchange, Turn, Verdict

__all__ = ["Exchange", "Turn", "Verdict", "judge"]

_CUES = (
    ("deferred", re.compile(r"\bfollow-?up\b", re.I)),
    ("accepted", re.compile(r"\b(?:done|fixed|will do)\b", re.I)),
    ("declined", re.compile(r"\b(?:never ?mind|leave (?:it|this) as is)\b", re.I)),
)


def judge(exchange: Exchange) -> Verdict:
    """The thread's outcome, with the turn and the sentence that show it."""
    for index in range(len(exchange.turns) - 1, 0, -1):
        found = sentences.split(exchange.turns[index].text)
        for label, cue in _CUES:
            for sentence in filter(cue.search, found):
                return Verdict(label, "prose", sentence, index, PLAIN)
    return Verdict("open")

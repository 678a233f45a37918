"""The sentence in which a reviewer's message asks something of the author, if it has one."""

import re
from functools import lru_cache
from typing import NamedTuple

from kb.derive import points
from kb.derive.requests import parsing
from kb.derive.verdicts import Turn
from kb.text import classifier, phrases, quoting
from kb.text.phrases import Sentence

# How plainly a sentence asks: it only wonders or finds fault; it suggests or questions; it requests outright.
HINT, PLAIN, FIRM = 1, 2, 3

_MENTION = re.compile(r"(?<![\w`/])@([\w-]+)")
_ADDRESS = re.compile(r"(?:(?:cc|ping|hey|hi):? )?(?:@[\w-]+[\s,:]*(?:and )?)+", re.I)
_TO_ALL = re.compile(r"\b(?:any|some)(?:one|body)\b|\bother (?:reviewers|maintainers|people|opinions)\b", re.I)
_TO_YOU = re.compile(r"\byour?\b", re.I)
_FOR_LATER = re.compile(r"\bfollow.?up\b|\b(?:separate|another|later|future) (?:pr|patch|release)|\bnext time\b", re.I)
# Below this probability of being a point, by the classifier of points, a sentence with no set phrase is talk.
_LIKELY = 0.75
_SHORT = 220


class RequestSentence(NamedTuple):
    """A sentence that asks something, ordered by how plainly. `is_clear` is for a short, likely point."""

    strength: int
    is_clear: bool
    stands_alone: bool
    probability: float
    sentence: str


@lru_cache(maxsize=1024)
def plainest(text: str, author: str | None) -> RequestSentence | None:
    """Of the sentences that are meant for the change's author, the one that asks most plainly."""
    found = []
    is_to_author = True
    for written in quoting.read(text):
        # A name at the start says whom the text is for, until the next such name.
        if address := _ADDRESS.match(written):
            is_to_author = (author or "").lower() in mentioned(address[0])
        names_author = (author or "").lower() in mentioned(written)
        if (is_to_author or names_author) and quoting.has_content(written) and (said := phrases.sentence(written)):
            probability = (
                1 - classifier.load(points.__name__).probabilities(points.features(Turn(text=written)))["remark"]
            )
            if strength := _strength(said, probability, names_author):
                is_clear = probability > _LIKELY and len(written) <= _SHORT
                found.append(RequestSentence(strength, is_clear, quoting.stands_alone(written), probability, written))
    return max(found, default=None)


def mentioned(text: str) -> set[str]:
    """The logins that a text calls on, in lower case."""
    return {name.lower() for name in _MENTION.findall(text)}


def _strength(said: Sentence, probability: float, names_author: bool) -> int:
    if _TO_ALL.search(said.text) and (said.asks or not said.has("asks-change")) and not said.has("rebase"):
        return 0
    is_direct = names_author or bool(_TO_YOU.search(said.text))
    is_affirmed = {cue.name for cue in said.cues if cue.mood in ("", "?")}
    if is_affirmed & {"asks-change", "rebase"} or (said.asks and is_direct):
        strength = FIRM
    elif said.asks or is_affirmed & {"suggests", "nit"} or parsing.parse(said.text):
        strength = PLAIN if said.asks or probability > 0.5 else HINT
    elif is_affirmed & {"looks-good", "code-good", "praise", "likes", "agrees"}:
        strength = 0
    elif is_affirmed & {"imperative", "proposes", "asks-info", "broken"} and probability > 0.5:
        strength = PLAIN if probability > _LIKELY and len(said.text) <= _SHORT else HINT
    else:
        strength = HINT if probability > _LIKELY or "broken" in is_affirmed else 0
    return min(strength, HINT) if _FOR_LATER.search(said.text) else strength

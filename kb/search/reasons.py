"""Tell a query that asks why, and the English words that give a reason."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_WHY = r"(?i)\b(?:why|how come|rationale|motivation|reasons? (?:for|behind|to|that))\b"
# Words that announce a reason, that link a cause to its effect, and that name a harm or a gain.
_KINDS = {
    "announced": (1.0, r"because|reasons?|rationale?|motivat\w+|(?:dis)?advantages?|benefits?|downsides?|drawbacks?"),
    "linked": (
        0.6,
        r"since(?! v?\d)|due to|so that|in order to|therefore|thus|hence|otherwise|given that|as (?:it|they|there|we)"
        r"|to (?:avoid|prevent|reduce|ensure|allow|save|improve)|the (?:purpose|goal|point|problem) (?:is|of|with)"
        r"|(?:this|which) (?:\w+ )?(?:allows|avoids|saves|makes|means|causes|prevents|reduces|improves|leads)",
    ),
    "judged": (
        0.5,
        r"no longer|un(?:necessary|needed|used|maintained|safe|reliable)|useless|pointless|obsolete|redundant|wast\w+"
        r"|risk\w*|danger\w*|vulnerab\w+|insecure|attacks?|harm\w*|problem\w*|shortcomings?|burden|complex\w*|confus\w+"
        r"|simpl(?:er|if\w+)|faster|slower|safer|easier|harder|cheaper|expensive|overhead|too (?:\w+)",
    ),
}
_CUE = r"(?i)\b(?:" + "|".join(f"(?P<{name}>{words})" for name, (_, words) in _KINDS.items()) + r")\b"
# A question asks for a reason and gives none.
_IN_A_QUESTION = r"(?:[^.!?]|\.(?=\w)){0,200}\?"
_FULL = 1.5
_READ = 6000


class ReasonWord(NamedTuple):
    """A word that gives a reason, where it starts, and how surely it gives one."""

    start: int
    word: str
    weight: float


def asked_for(query: str) -> bool:
    """Whether the query asks why."""
    return re.search(_WHY, query) is not None


def cues(text: str) -> list[ReasonWord]:
    """The words early in `text` that give a reason, in order."""
    in_a_question = re.compile(_IN_A_QUESTION).match
    return [
        ReasonWord(found.start(), found[0].lower(), _KINDS[str(found.lastgroup)][0])
        for found in re.finditer(_CUE, text[:_READ])
        if not in_a_question(text, found.end())
    ]


def strength(found: Iterable[ReasonWord]) -> float:
    """How surely a stretch with these cues gives a reason, from 0 to 1."""
    return min(sum({cue.word: cue.weight for cue in found}.values()) / _FULL, 1)

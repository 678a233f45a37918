"""How much a remark has to say to someone who was not in its conversation."""

import re

from kb.text import sentences

_READ = 3_000
# From this many words on, a remark has room for a point and its reason.
_ENOUGH_WORDS = 30
_FEWEST_WORDS = 4
_WORD = re.compile(r"https?://\S++|`[^`\n]*+`|[^\W\d_][\w']*+")
_POINTS_ELSEWHERE = re.compile(
    r"\W*+(?:ditto|idem|same|likewise|th(?:is|at) one|(?:and |also )?here|as above|see (?:above|below)"
    r"|done|fixed|thanks|ack|lgtm)\b",
    re.IGNORECASE,
)
_SHORT = 12
# By `threads.point`. A remark asks for nothing, but may explain the code.
_BY_POINT = {"nit": 0.35, "remark": 0.7}


def substance(text: str, point: str | None) -> float:
    """Return 0 for what means nothing alone, such as "same here"; a third for a nit; up to 1 for an argued point."""
    prose = sentences.prose(text[:_READ])
    words = len(_WORD.findall(prose))
    if words < _FEWEST_WORDS or (words < _SHORT and _POINTS_ELSEWHERE.match(prose)):
        return 0.0
    return (0.5 + 0.5 * min(words / _ENOUGH_WORDS, 1)) * _BY_POINT.get(point or "", 1)

"""How much a remark has to say to someone who was not in its conversation."""

import re

from kb.text import sentences

_READ = 3_000
# From this many words on, a remark has room for a point and its reason.
_ENOUGH_WORDS = 30
_FEWEST_WORDS = 4
_WORD = re.compile(r"https?://\S++|`[^`\n]*+`|[^\W\d_][\w']*+")
_LABELLED_NIT = re.compile(r"\b(?:[µμu]?nits?|nitpick\w*|nitty|minor|cosmetic|stylistic)\b", re.IGNORECASE)
_TRIFLE = re.compile(
    r"\b(?:typos?|spelling|grammar|indent(?:ation|ed)?|white ?spaces?|(?:new|blank|empty) ?lines?|trailing space"
    r"|(?:extra|missing) spaces?|braces|clang-format|formatting|alphabetical\w*|sorted|snake.?case|camel.?case"
    r"|unrelated change|rebase\w*|squash\w*|unused (?:import|include|variable))\b|\bs/\S[^/\n]*+/",
    re.IGNORECASE,
)
# How a change is cut into commits matters only while it is under review.
_PROCEDURE = re.compile(
    r"\b(?:(?:separate|previous|last|next|wrong|subsequent|second|later|own) commit\b(?!:)"
    r"|commit (?:message|description))",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\W*+(?:ditto|idem|same|likewise|th(?:is|at) one|(?:and |also )?here|as above|see (?:above|below)"
    r"|done|fixed|thanks|ack|lgtm)\b",
    re.IGNORECASE,
)
_SHORT = 12
_LABEL_WITHIN = 120
_NIT = 0.35
# A point that was argued over or put off is the likeliest to come up again.
_BY_OUTCOME = {"declined": 1.0, "deferred": 1.0, "answered": 0.95, "accepted": 0.9, "open": 0.85}


def substance(text: str, outcome: str) -> float:
    """0 for what means nothing alone, such as "same here"; a third for a nit; up to 1 for an argued point."""
    prose = sentences.prose(text[:_READ])
    words = len(_WORD.findall(prose))
    if words < _FEWEST_WORDS or (words < _SHORT and _POINTS_ELSEWHERE.match(prose)):
        return 0.0
    fullness = (0.5 + 0.5 * min(words / _ENOUGH_WORDS, 1)) * _BY_OUTCOME[outcome]
    is_nit = _LABELLED_NIT.search(prose, 0, _LABEL_WITHIN) or (words < _ENOUGH_WORDS and _TRIFLE.search(prose))
    is_procedure = words < 2 * _ENOUGH_WORDS and _PROCEDURE.search(prose)
    return fullness * _NIT if is_nit or is_procedure else fullness

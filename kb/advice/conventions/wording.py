"""Whether the sentences of a group agree, and which of them state the request best."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from kb.advice.conventions.requests import StoredRequest
from kb.derive.requests import subjects
from kb.text import quoting
from kb.text.terms import COMMON_WORDS, singular

_WORD = re.compile(r"[a-z]\w++")
_LINK = re.compile(r"https?://\S++")
# What comes before a request and is no part of it: a name, a commit, "nit:".
_PREAMBLE = re.compile(
    r"(?:\W*?(?:@[\w-]++|(?:in )?(?:commit )?[0-9a-f]{7,40}\b"
    r"|(?:[\w-]++[ -])?[µμ]?nits?(?:pick)?\b(?=\s?[:,.)-])|also\b|but\b|and\b)"
    r"[\s:,.)-]*+)++",
    re.IGNORECASE,
)
_CODE = re.compile(r"`[^`]++`|\w*+(?:_|::|\(\))\S*+")
# Each pattern, and what it adds to a sentence's worth as the statement of a rule.
_CLARITY_PATTERNS = tuple(
    (re.compile(pattern, re.IGNORECASE), worth)
    for pattern, worth in (
        (r"\b(?:always|whenever|in general|generally|usually|convention|new \w+)\b", 0.9),
        (r"\b(?:instead of|rather than|over|because|so that|to avoid|otherwise|why)\b(?!.*\?)", 0.5),
        (r"^(?:please|use|prefer|avoid|add|don't|do not)\b|\bshould\b", 0.6),
        (r"\b(?:here|above|below|it|that|these|those|them|same|too|as well|again|then|also|either)\b", -0.5),
        (r"\bthis\b", -0.25),
        (r"`[^`\s]*\([^`)][^`]*`", -0.4),
        (r"^(?:yes|no|ok|so|however|otherwise|anyway|agreed?|as|if|or|instead|why|at least)\b", -0.7),
        (r"^\w+:|sorry|\(and ", -0.7),
        (r"\bplease\b", 0.3),
        (r"\b(?:i|i'd|i'm|my|me|maybe|perhaps|might|probably|if|but|though|or|and|just|some)\b", -0.5),
        (r"\?|\binstead\W*$", -0.5),
        (r"[:;]-?[)(DP/]|^[^(]*\)|\"$", -0.5),
        (r"[:,]$|^\W*$|e\.g\.$", -1.5),
        (r"https?://|#\d|@\w|\b[0-9a-f]{7,}\b|\d\d|\bACK", -1.0),
    )
)
_BEST_LENGTH = 9
_SHARED_CONTEXT = 0.3
_USUAL = 0.4
_MOST_TYPICAL = 1.0


def trimmed(sentence: str) -> str:
    """Return the sentence without markup, and from where the request begins."""
    text = quoting.plain(sentence)
    preamble = _PREAMBLE.match(text)
    return text[preamble.end() :] or text if preamble else text


def agree(group: Sequence[StoredRequest]) -> bool:
    """Whether the sentences ask for one thing. A bare verb such as "clear" does only if its objects are alike."""
    if not subjects.is_open_ended(group[0].action, group[0].subject):
        return True
    proposals = Counter(word for word, _ in {(word, each.proposal) for each in group for word in _context(each)})
    return max(proposals.values(), default=0) >= max(2, _SHARED_CONTEXT * len({each.proposal for each in group}))


def clearest_first(group: Sequence[StoredRequest]) -> list[StoredRequest]:
    """Return the requests by how typical of the group each is, and how well it reads out of its conversation."""
    contexts = list(map(_context, group))
    counts = Counter(word for context in contexts for word in context)
    commonest = max(counts.values(), default=1)
    usual_qualifier = min(each.qualifier for each in group)

    def worth(pair: tuple[StoredRequest, set[str]]) -> tuple[float, str, str]:
        request, context = pair
        # A word that the others have too adds to the rule. One that they lack belongs to the occasion.
        typical = math.fsum(math.sqrt((counts[word] - 1) / commonest) - _USUAL for word in context)
        is_special = request.qualifier != usual_qualifier
        return min(typical, _MOST_TYPICAL) - is_special + _clarity(request), request.created_at or "", request.ref

    return [request for request, _ in sorted(zip(group, contexts, strict=True), key=worth, reverse=True)]


def _context(request: StoredRequest) -> set[str]:
    """Return the words that a sentence has besides those of the request itself."""
    words = set(map(singular, set(_WORD.findall(_LINK.sub("", request.sentence).lower())) - COMMON_WORDS))
    own = (request.action[:4], "nit", *request.qualifier.split(), *request.subject.split())
    return {word for word in words if not word.startswith(own)}


def _clarity(request: StoredRequest) -> float:
    text = trimmed(request.sentence)
    length = len(text.split())
    other_code = sum(not request.subject or request.subject not in code.lower() for code in _CODE.findall(text))
    distance = 0.25 * (_BEST_LENGTH - length) if length < _BEST_LENGTH else 0.06 * (length - _BEST_LENGTH)
    return sum(worth for pattern, worth in _CLARITY_PATTERNS if pattern.search(text)) - distance - 0.4 * other_code

"""What kind of point a remark raises: a `request`, a `nit`, a `question` or a mere `remark`."""

import re
from collections.abc import Sequence
from itertools import count, pairwise

from kb.derive.verdicts import Turn, Verdict
from kb.text import classifier, ngrams, phrases, quoting
from kb.text.classifier import Classifier
from kb.text.ngrams import Feature
from kb.text.phrases import Sentence
from kb.text.tokens import vocabulary

# The kinds that ask for a change.
ASKING = ("request", "nit")
_CALLED_A_NIT = re.compile(
    r"\W*(?:\w+[ -]){0,2}[µu]?nit(?:s|pick)?\b|\W*(?:optional|non-?blocking|minor|typo)\s*[:,.)*]", re.I
)
_ANNOUNCES_NITS = re.compile(
    r"\b(?:nit(?:pick)?s|(?:minor|small|nitpick|cosmetic\w*) (?:\S+ )?(?:comments|things))\b", re.I
)
# The cues that ask for a change, the plainest first.
_DIRECT_CUES = ("asks-change", "rebase", "imperative")
_RANKS = {name: rank for rank, name in enumerate((*_DIRECT_CUES, "suggests", "broken"))}
_SLIGHT_CUES = ("optional", "only-nits", "aside")
_NO_ASK = len(_RANKS)
# The least probability at which a point is shown as one of substance.
SUBSTANTIVE = 0.65
# Nits are hidden, so a doubtful one counts as a request.
_SURE_NIT = 0.55
# Sentences. In a longer remark, "up to you" may be about only one of its points.
_ONE_POINT = 4
# Words. A shorter suggestion has no room for a reason.
_REASONED = 12
# The words of a line that only says which commit is meant.
_LOCATOR = vocabulary(", in commit SHA URL CODE")
_MUST = vocabulary("must should need needs")
# Lines of a log or of code, or a commit's subject, pasted as if they were prose.
_PASTED = re.compile(
    r"\[ *\d+\.\d+\]|\S+:\d+:|[^`]*\); *[}\w]"
    r'|(?i:in )?(?:commit )?(?:[0-9a-f]{7,40}\W{1,3}"[^"]+"|"[^"]+" \([0-9a-f]{7,40}\))\W*$'
)
_SUGGESTION = re.compile(r"```suggestion\s+([^`\n]{1,200})")


def judge(turn: Turn, model: Classifier | None = None) -> Verdict:
    """The kind of point, the sentence that shows it best, and the probability that it is a request or a question."""
    if not turn.text.strip():
        return Verdict("remark")
    model = model or classifier.load(__name__)
    said = phrases.read(turn.text)
    text = [*filter(_is_prose, said)] or said
    probabilities = model.probabilities(features(turn))
    label = max(probabilities, key=probabilities.__getitem__)
    if label == "nit" and probabilities[label] < _SURE_NIT:
        label = "request"
    if _CALLED_A_NIT.match(turn.text) or (label == "request" and len(text) <= _ONE_POINT and _is_optional(text)):
        label = "nit"
    if label in ASKING:
        # A point is quoted by what it asks for, and not by its apology or its "this can wait".
        asking = [text[index] for index in _asking(text) if not text[index].has("later")]
        asking = [each for each in asking if not each.text.startswith("(")] or (
            [] if any(each.asks for each in text) else asking
        )
        raising = asking or [each for each in text if each.has("opposes") or each.has("rebuts") or each.asks]
        sentence = model.best_sentence("request", raising or text)
        if not sentence and (suggestion := _SUGGESTION.search(turn.text)):
            sentence = f"`{suggestion[1].strip()}`"
    else:
        sentence = model.best_sentence(label, [each for each in text if each.asks and label == "question"] or text)
    return Verdict(label, "prose", sentence, 0, probability=probabilities["request"] + probabilities["question"])


def plain_request(message: str, *, direct: bool) -> str | None:
    """The sentence that most plainly asks for a change that is not optional. `direct` leaves out suggestions."""
    text = phrases.read(message)
    direct = direct or _is_optional(text)
    for index in _asking(text):
        is_aside = text[index].text.startswith(("(", "[")) or "maybe" in text[index].words
        if (direct or is_aside) and _rank(text[index]) >= len(_DIRECT_CUES):
            continue
        if not text[index].affirms("later") and not _is_optional(
            text if len(text) <= _ONE_POINT else text[max(index - 1, 0) : index + 2]
        ):
            point = judge(Turn(text=text[index].text))
            if point.label == "request" and point.probability >= SUBSTANTIVE and matters(text[index].text, message):
                return text[index].text
    return None


def matters(sentence: str, remark: str) -> bool:
    """Whether a request is about more than looks, and is firm or comes with its reasons."""
    text = phrases.read(sentence)
    if _PASTED.match(sentence) or any(each.has("aside") for each in text):
        return False
    if any(each.has("broken") or each.has("rebase") for each in text):
        return True
    whole = [each for each in phrases.read(remark) if quoting.has_content(each.text) and _is_prose(each)]
    is_needed = any(not _MUST.isdisjoint(each.words) for each in text)
    if any(each.has("cosmetic") for each in (text if is_needed or len(whole) > _ONE_POINT else whole)):
        return False
    is_firm = is_needed or any(_rank(each) < len(_DIRECT_CUES) for each in text)
    return is_firm or sum(len(each.words) - 2 for each in whole) >= _REASONED


def asks_for_change(remark: str) -> bool:
    """Whether a remark proposes a change in so many words, or in code."""
    return "```" in remark or any(each.has("proposes") or _rank(each) < _NO_ASK for each in phrases.read(remark))


def is_proposal(sentence: str) -> bool:
    """Whether a sentence says what to change, and not only that something is amiss or does not matter."""
    text = phrases.read(sentence)
    if any(each.has("opposes") or each.has("withdraws") for each in text):
        return False
    return any(
        _rank(each) <= len(_DIRECT_CUES) or each.opens_with("proposes") or (each.asks and each.has("proposes"))
        for each in text
    )


def is_explicit(remark: str) -> bool:
    """Whether a remark asks for something in so many words, or asks a question."""
    return any(sentence.asks or _rank(sentence) < _NO_ASK for sentence in phrases.read(remark))


def features(turn: Turn) -> set[Feature]:
    """The remark's words, cues and shape, how its sentences open, and whether the change's author wrote it."""
    text = phrases.read(turn.text)
    found = ngrams.of(text)
    found.update([f"@{turn.role}"], ngrams.shape(turn.text, text))
    for sentence in text:
        if sentence.asks:
            found.update(["@asks"], ngrams.marked_pairs(pairwise(sentence.words[:3]), "/asks"))
    if text:
        found.update(ngrams.cues(text[:1], "/opens"), ngrams.marked_pairs(pairwise(text[0].words[:2]), "/opens"))
    return found


def is_all_nits(review: str) -> bool:
    """Whether a review says at the start that its remarks are slight."""
    return any(_ANNOUNCES_NITS.search(each.text) for each in phrases.read(review)[:_ONE_POINT])


def _is_prose(sentence: Sentence) -> bool:
    return not _LOCATOR.issuperset(sentence.words) and not _PASTED.match(sentence.text)


def _asking(text: Sequence[Sentence]) -> list[int]:
    """The indexes of the sentences that ask for a change, the plainest first."""
    return [index for rank, index in sorted(zip(map(_rank, text), count())) if rank < _NO_ASK]


def _rank(sentence: Sentence) -> int:
    """The rank of the plainest way in which a sentence asks."""
    if sentence.has("asks-info"):
        return _NO_ASK
    rank = _RANKS["imperative"] if "please" in sentence.words else _NO_ASK
    for cue in sentence.cues:
        if cue.name in _RANKS and cue.mood != "if" and (cue.name != "broken" or not cue.mood):
            rank = min(rank, _RANKS[cue.name])
    return rank


def _is_optional(text: Sequence[Sentence]) -> bool:
    return any("nit" in each.words or not each.names.isdisjoint(_SLIGHT_CUES) for each in text)

"""The stance of a message that has no set form.

A model weighs its words, but may claim a sign-off, a landing or a rejection only where a phrase plainly says so.
"""

from collections.abc import Sequence

from kb.derive import points
from kb.derive.stances import features
from kb.derive.verdicts import PLAIN, WEAK, StanceInput, Verdict
from kb.text.classifier import Classifier
from kb.text.phrases import Sentence
from kb.text.tokens import vocabulary

_SURE = 0.6
_LIKELY = 0.5
_NEEDS = {"approve": ("looks-good", "ready"), "applied": ("landed", "landing")}
_DOUBTS = ("broken", "opposes", "partial", "rebase", "nack", "insists")
_RESERVATIONS = vocabulary("but if though although however unless long")
_RESERVING = ("reserved", "partial", "asks-change")
_REQUESTS = ("asks-change", "suggests", "reserved")
_OBJECTIONS = ("changes", "reject")
# Words: "+1 from me, thanks".
_BARE = 4


def judge(message: StanceInput, text: Sequence[Sentence], model: Classifier) -> Verdict:
    """A vote or a sign-off in plain words, else the model's best guess."""
    if message.kind != "inline" and (verdict := _vote(message, text) or _sign_off(message, text)):
        return verdict
    probabilities = model.probabilities(features.of(message, text))
    for label in sorted(probabilities, key=probabilities.__getitem__, reverse=True):
        # Where no change is proposed, there is none to sign off or to mend, only ideas to like or not.
        if label == "none" or not (message.on_change or label in ("concept", "reject")):
            break
        strength = PLAIN if probabilities[label] >= _SURE else WEAK
        if label == "reject":
            return _rejection(text, model, strength, probabilities[label])
        if label == "changes":
            if not _asks(message, text, probabilities[label]):
                break
            # No sentence is chosen here: a request is quoted by its point.
            return Verdict(label, "prose", None, None, strength, probabilities[label])
        if label not in _NEEDS:
            return Verdict(label, "prose", model.best_sentence(label, text), None, strength, probabilities[label])
        found = _saying(text, _NEEDS[label]) if probabilities[label] >= _LIKELY and message.kind != "inline" else None
        # "Applied it, and it still hangs" is a tester's report, and "that was merged" mostly another change's.
        if found and not (
            _is_reserved(found) if label == "approve" else found.affirms("broken") or "was" in found.words
        ):
            return Verdict(label, "prose", found.text, strength=strength)
    return Verdict("none")


def _rejection(text: Sequence[Sentence], model: Classifier, strength: int, probability: float) -> Verdict:
    """`reject`, if a sentence opposes the change and none lets it pass."""
    opposing = [each for each in text if each.affirms("opposes")] or [each for each in text if each.affirms("closes")]
    if not opposing or any(each.has("optional") for each in text):
        return Verdict("none")
    return Verdict("reject", "prose", model.best_sentence("reject", opposing), None, strength, probability)


def _asks(message: StanceInput, text: Sequence[Sentence], probability: float) -> bool:
    """Whether a likely request is one: it asks in so many words, or is sure and no account of the writer's own work."""
    if "```suggestion" in message.text or points.is_explicit(message.text):
        return True
    return probability >= _SURE and not any(each.affirms("done") or each.affirms("own-work") for each in text)


def _vote(message: StanceInput, text: Sequence[Sentence]) -> Verdict | None:
    """The stance of a bare "+1" or "-1".

    A bare "+1" or "-1" answers what came just before it, which may not be the change.
    """
    if not text or not (text[0].opens_with("plus") or text[0].opens_with("minus")):
        return None
    # On a list it is a vote, and reasons may follow. On a forge, which has a button for that, it is a cheer.
    mailed = message.kind == "mail"
    if sum(len(sentence.words) - 2 for sentence in (text[:1] if mailed else text)) > _BARE:
        return None
    if message.follows in _OBJECTIONS or (not mailed and (message.quote or message.follows == "approve")):
        return Verdict("none")
    support = "approve" if mailed and message.on_change and len(text) <= 2 else "concept"
    return Verdict(support if text[0].opens_with("plus") else "reject", "prose", text[0].text, strength=WEAK)


def _sign_off(message: StanceInput, text: Sequence[Sentence]) -> Verdict | None:
    """Leave to land, or praise of the code with no more than nits, and no doubt anywhere."""
    raised = {cue.name for sentence in text for cue in sentence.cues if cue.mood != "not"}
    if not message.on_change or not raised.isdisjoint(_DOUBTS):
        return None
    enough = ["ready"]
    if raised.isdisjoint(_REQUESTS):
        enough.append("code-good")
    if "only-nits" in raised:
        enough.append("looks-good")
    found = _saying(text, enough)
    if not found or (_is_reserved(found) and "only-nits" not in raised):
        return None
    return Verdict("approve", "prose", found.text, strength=PLAIN)


def _is_reserved(sentence: Sentence) -> bool:
    return not _RESERVATIONS.isdisjoint(sentence.words) or any(map(sentence.has, _RESERVING))


def _saying(text: Sequence[Sentence], names: Sequence[str]) -> Sentence | None:
    return next((s for s in text for cue in s.cues if cue.name in names and not cue.mood), None)

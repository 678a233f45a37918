"""The stance of a message towards the change under review."""

from collections.abc import Sequence

from msgspec.structs import replace

from kb.derive.stances import forms, prose
from kb.derive.verdicts import FIRM, WEAK, StanceInput, Verdict
from kb.model import OUTSIDERS
from kb.text import classifier, phrases
from kb.text.classifier import Classifier
from kb.text.phrases import Sentence

__all__ = ["StanceInput", "Verdict", "is_read", "judge"]

_NONE = Verdict("none")
# A review's state, and the set forms that say the same more exactly.
_STATES = {"approved": ("approve", "concept"), "changes_requested": ("changes", "reject")}
_VOTES = {2: ("approve",), 1: ("concept",), -1: ("changes",), -2: ("reject",)}
# Authors and robots can only report a landing, which they do at once and in one of these words.
_NOTICE = 400
_LANDINGS = ("applied", "merged", "pulled", "landed", "commit", "pushed", "queued", "picked", "integrated")


def judge(message: StanceInput, model: Classifier | None = None) -> Verdict:
    """The writer's stance, with the sentence that shows it."""
    recorded = _recorded_stances(message)
    if message.kind in ("description", "event") and not recorded:
        return _NONE
    if message.role == "author" or (message.role == "bot" and not recorded):
        return _landing(message)
    message = forms.without_trailers_not_given(message)
    text = phrases.read(message.text)
    form = _strongest(list(forms.verdicts(message, text)))
    if recorded:
        return _recorded(recorded, form, text)
    if not text and "```suggestion" not in message.text:
        return form or _NONE
    verdict = form or prose.judge(message, text, model or classifier.load(__name__))
    return replace(verdict, strength=WEAK) if message.action == "dismissed" else verdict


def is_read(message: StanceInput) -> bool:
    """Whether `judge` is sure to need all of the message's sentences."""
    return message.role == "reviewer" and message.kind not in ("description", "event")


def _recorded_stances(message: StanceInput) -> tuple[str, ...]:
    """The stance that a vote or a review's state gives, then the set form that may narrow it."""
    if message.vote is not None:
        return _VOTES.get(max(-2, min(message.vote, 2)), ())
    # Anyone may press the button on a public project, and passers-by do.
    if message.association in OUTSIDERS and not message.text.strip():
        return ()
    return _STATES.get(message.action or "", ())


def _landing(message: StanceInput) -> Verdict:
    notice = message.text[:_NOTICE]
    if message.kind == "inline" or not any(map(notice.lower().__contains__, _LANDINGS)):
        return _NONE
    text = [sentence for sentence in phrases.read(notice) if sentence.has("landed")]
    return next((v for v in forms.verdicts(message, text) if v.label == "applied"), _NONE) if text else _NONE


def _strongest(found: list[Verdict]) -> Verdict | None:
    if len(found) < 2:
        return found[0] if found else None
    labels = {verdict.label for verdict in found}
    if "applied" not in labels and "approve" in labels and not labels.isdisjoint(("reject", "changes")):
        # Yes to one part and no to another signs nothing off.
        objection = next(verdict for verdict in found if verdict.label in ("reject", "changes"))
        return Verdict("changes", objection.basis, objection.evidence, strength=objection.strength)
    for label in ("applied", "approve", "reject", "changes", "concept"):
        if label in labels:
            return max((verdict for verdict in found if verdict.label == label), key=lambda v: v.strength)
    return None


def _recorded(labels: tuple[str, ...], form: Verdict | None, text: Sequence[Sentence]) -> Verdict:
    if form and form.label in labels[1:] and form.strength == FIRM:
        return form
    evidence = form.evidence if form and form.label == labels[0] else text[0].text if text else None
    return Verdict(labels[0], "platform", evidence, strength=FIRM)

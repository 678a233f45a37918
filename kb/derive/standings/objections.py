"""Whether a request for changes or a rejection still stands, and whom it waits on."""

from collections.abc import Sequence
from typing import NamedTuple

from kb.derive import points
from kb.derive.outcomes.structure import JudgedThread
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import FIRM
from kb.text import phrases

# The least probability at which a stance read from prose becomes a standing.
_SURE_REQUEST = 0.55
_SURE_SUGGESTION = 0.75
_SURE_REJECTION = 0.55
# After these, "NACK" is about one part of the change, unless "this" follows.
_PARTLY = ("on", "for", "to", "until", "unless", "as", "without")


class ObjectionState(NamedTuple):
    """`changes`, `reject` or `addressed`, whom it waits on, and the sentence that objects."""

    stance: str
    waits_on: str | None
    evidence: str | None


def state(timeline: Timeline, message: TimelineMessage, threads: Sequence[JudgedThread]) -> ObjectionState | None:
    """What is left of a message's objection, given the threads that it is in. None if too slight or unsure to show."""
    if message.verdict.label == "reject":
        return _rejection(timeline, message)
    if message.verdict.strength == FIRM:
        return _request(timeline, message, message.verdict.evidence)
    if message.verdict.probability < _SURE_REQUEST or not timeline.is_to_author(message):
        return None
    if message.kind == "inline":
        return _inline_request(timeline, message, threads[0]) if threads else None
    replies = timeline.others_replies(message)
    if any(_reports_it_done(reply.text) or _wrote_since(timeline, message, reply) for reply in replies):
        return None
    # Whoever likes the change, or has been answered, must ask in so many words.
    direct = (
        message.verdict.probability < _SURE_SUGGESTION or bool(replies) or "likes" in phrases.affirmed(message.text)
    )
    sentence = points.plain_request(message.text, direct=direct)
    return _request(timeline, message, sentence) if sentence and not timeline.has_moved_on(message) else None


def is_veto(timeline: Timeline, rejection: TimelineMessage) -> bool:
    """Whether a rejection holds even against a merge: it is in a set form, and no push can have met it."""
    is_set_form = rejection.verdict.strength == FIRM or "nack" in phrases.affirmed(rejection.verdict.evidence or "")
    return is_set_form and (_is_of_idea(rejection) or not timeline.pushed_since(rejection))


def _is_of_idea(rejection: TimelineMessage) -> bool:
    return rejection.verdict.basis == "platform" or "concept" in (rejection.verdict.evidence or "").lower()


def _reports_it_done(reply: str) -> bool:
    return any("already" in each.words or each.has("done") or each.has("landed") for each in phrases.read(reply))


def _rejection(timeline: Timeline, message: TimelineMessage) -> ObjectionState | None:
    verdict, pushed = message.verdict, timeline.pushed_since(message)
    sentence = verdict.evidence
    if verdict.strength != FIRM and (pushed or not _is_meant(message) or timeline.has_moved_on(message)):
        return None
    if pushed and (_is_partial(message) or ("done" in timeline.answers_to(message) and not _is_of_idea(message))):
        return ObjectionState("addressed", None, sentence)
    if not message.stance_input.on_change:
        return ObjectionState("reject", None, sentence)
    if pushed or timeline.authors_replies(message):
        return ObjectionState("reject", "reviewer", sentence)
    is_debated = any(_wrote_since(timeline, message, reply) for reply in timeline.others_replies(message))
    return ObjectionState("reject", None if is_debated else "author", sentence)


def _is_meant(message: TimelineMessage) -> bool:
    """Whether a rejection in prose is of the change as a whole, and not a closing for another reason."""
    if message.verdict.probability < _SURE_REJECTION or message.kind == "inline" or not message.stance_input.on_change:
        return False
    cues = phrases.affirmed(message.text)
    return "elsewhere" not in cues and not cues.isdisjoint(("opposes", "nack"))


def _is_partial(message: TimelineMessage) -> bool:
    text = phrases.read(message.text) if message.verdict.basis == "prose" else ()
    after = (each.words[cue.end : cue.end + 2] for each in text for cue in each.cues if cue.name == "nack")
    return any(words[0] in _PARTLY and words[1:] != ["it"] for words in after)


def _inline_request(timeline: Timeline, message: TimelineMessage, judged: JudgedThread) -> ObjectionState | None:
    if judged.point.label != "request" or judged.thread.messages[0] is not message:
        return None
    if not points.asks_for_change(message.text) and phrases.affirmed(message.text).isdisjoint(("opposes", "rebuts")):
        return None
    if judged.outcome.decision == "accepted":
        return ObjectionState("addressed", None, judged.point.evidence)
    return ObjectionState("changes", judged.waits_on, judged.point.evidence) if judged.waits_on else None


def _request(timeline: Timeline, message: TimelineMessage, sentence: str | None) -> ObjectionState | None:
    pushed, answers = timeline.pushed_since(message), timeline.answers_to(message)
    if pushed or "done" in answers or timeline.may_have_merged:
        return ObjectionState("addressed", None, sentence)
    if not timeline.authors_replies(message):
        return ObjectionState("changes", "author", sentence)
    # After any other answer, only a recorded verdict shows that the reviewer still wants it.
    if message.verdict.strength != FIRM and not _outlasts_answer(timeline, message, answers):
        return None
    return ObjectionState("changes", "author" if "will-do" in answers else "reviewer", sentence)


def _outlasts_answer(timeline: Timeline, message: TimelineMessage, answers: set[str]) -> bool:
    """Whether a sure request was never met: nothing was pushed, and the author promised it or the change was closed."""
    if message.verdict.probability < _SURE_SUGGESTION or timeline.pushed_since(message) is None:
        return False
    if timeline.state == "closed":
        return "later" not in answers
    replies = timeline.replies_to(message) if timeline.is_mailed else timeline.authors_replies(message)
    answer = next((each for each in replies if each.role == "author"), None)
    said = phrases.affirmed(answer.text) if answer else ()
    return (
        answer is not None and "will-do" in said and "later" not in said and not _wrote_since(timeline, message, answer)
    )


def _wrote_since(timeline: Timeline, message: TimelineMessage, reply: TimelineMessage) -> bool:
    """Whether a message's writer came back after a reply to it, without objecting again."""
    later = timeline.replies_to(reply) if timeline.is_mailed else timeline.messages[reply.position :]
    own = [each for each in later if each.author == message.author and each.text]
    return bool(own) and own[-1].verdict.label not in ("changes", "reject")

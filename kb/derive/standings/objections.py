"""Whether a request for changes or a rejection still stands, and whom it waits on."""

from collections.abc import Sequence
from typing import NamedTuple

from kb.derive import points
from kb.derive.outcomes.structure import JudgedThread
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import FIRM, Turn
from kb.text import phrases

# The least probability at which a stance read from prose becomes a standing.
_SURE_REQUEST = 0.6
_SURE_REJECTION = 0.6


class ObjectionState(NamedTuple):
    stance: str
    waits_on: str | None = None


_ADDRESSED = ObjectionState("addressed")
_WAITING = ObjectionState("changes", "author")


def state(timeline: Timeline, message: TimelineMessage, threads: Sequence[JudgedThread]) -> ObjectionState | None:
    """What is left of a message's objection, given the threads that it is in. None if too slight or unsure to show."""
    verdict = message.verdict
    is_firm = verdict.strength == FIRM
    pushed, replies = timeline.pushed_since(message), timeline.authors_replies(message)
    if verdict.label == "reject":
        if not is_firm and (verdict.probability < _SURE_REJECTION or pushed):
            return None
        return ObjectionState("reject", "reviewer" if pushed or replies else "author")
    outcomes = {judged.outcome.decision for judged in threads}
    if not is_firm and (
        verdict.probability < _SURE_REQUEST or (outcomes and not outcomes & {"accepted", "open", "unknown"})
    ):
        return None
    if pushed:
        return _ADDRESSED
    if replies:
        return _after_reply(timeline, message, replies, pushed)
    if is_firm:
        return _WAITING
    if message.kind == "inline":
        return (
            _WAITING if any(each.waits_on == "author" and each.point.label == "request" for each in threads) else None
        )
    return _WAITING if points.judge(Turn(text=message.text)).label == "request" else None


def _after_reply(
    timeline: Timeline, request: TimelineMessage, replies: list[TimelineMessage], pushed: bool | None
) -> ObjectionState | None:
    said = {
        cue.name
        for reply in replies[:3]
        for sentence in phrases.read(reply.text)
        for cue in sentence.cues
        if not cue.mood
    }
    if "will-do" in said and pushed is False:
        return _WAITING
    if "done" in said:
        return _ADDRESSED
    return ObjectionState("changes", "reviewer") if request.verdict.strength == FIRM else None

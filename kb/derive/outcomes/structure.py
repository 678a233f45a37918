"""A thread's outcome from its words and from what happened around it: pushes, sign-offs, who spoke last."""

from typing import NamedTuple

from msgspec.structs import replace

from kb.derive import outcomes, points
from kb.derive.outcomes import deferrals
from kb.derive.timeline import Timeline, TimelineThread
from kb.derive.verdicts import Verdict
from kb.model import Finding
from kb.text import quoting

_UNKNOWN = Finding("unknown")
# The least probability at which each claim is shown, chosen with whole communities left out.
_SUBSTANTIVE = 0.6
_DECLINED = 0.5
_OPEN = 0.5


class JudgedThread(NamedTuple):
    """A thread with its kind of point and its outcome. An open one waits on the `author` or the `reviewer`."""

    thread: TimelineThread
    point: Verdict
    outcome: Finding
    waits_on: str | None = None


def judge(timeline: Timeline, thread: TimelineThread) -> JudgedThread:
    """The thread's point and outcome, as long as the discussion has not ended."""
    turns = thread.exchange.turns
    if not turns:
        return JudgedThread(thread, Verdict("remark"), _UNKNOWN)
    point, verdict = points.judge(turns[0]), outcomes.judge(thread.exchange)
    asks = point.label in points.ASKING and turns[0].role != "author"
    if verdict.label == "deferred":
        verdict = _deferral(timeline, thread, verdict)
    if _is_shown(thread, point, verdict):
        return JudgedThread(thread, point, _from_words(thread, verdict))
    if verdict.label == "open" and asks and thread.outdated:
        return JudgedThread(thread, point, Finding("accepted", basis="code"))
    if verdict.label == "open" and asks and thread.exchange.resolved:
        # Marking a point resolved without a word is how many authors say "done".
        return JudgedThread(thread, point, Finding("accepted", basis="platform") if not turns[1:] else _UNKNOWN)
    if verdict.label == "open" and _waits(timeline, thread, point, verdict):
        return JudgedThread(thread, point, Finding("open"), "reviewer" if turns[-1].role == "author" else "author")
    return JudgedThread(thread, point, _UNKNOWN)


def _is_shown(thread: TimelineThread, point: Verdict, verdict: Verdict) -> bool:
    """Whether the words show a conclusion surely enough to claim it."""
    if verdict.label == "declined":
        asks = point.label in points.ASKING and thread.exchange.turns[0].role != "author"
        return asks and verdict.probability >= _DECLINED
    return verdict.label != "open"


def _deferral(timeline: Timeline, thread: TimelineThread, verdict: Verdict) -> Verdict:
    """The verdict with the last sentence that plainly puts the point off. Without one, it is only `inferred`."""
    for index, turn in reversed(list(enumerate(thread.exchange.turns))[1:]):
        for sentence in quoting.read(turn.text):
            if deferrals.puts_off(sentence, timeline.is_mailed):
                return replace(verdict, basis="prose", evidence=sentence, turn=index)
    return replace(verdict, basis="inferred")


def _from_words(thread: TimelineThread, verdict: Verdict) -> Finding:
    message = thread.messages[verdict.turn or 0]
    evidence = verdict.evidence and quoting.cut(verdict.evidence)
    return Finding(verdict.label, message.author, message.created_at, verdict.basis, message.ref, evidence)


def _waits(timeline: Timeline, thread: TimelineThread, point: Verdict, verdict: Verdict) -> bool:
    """Whether a reviewer raised something of substance, and nothing since can have dealt with it."""
    first, last = thread.messages[0], thread.messages[-1]
    if not first.stance_input.on_change or first.role != "reviewer" or thread.exchange.resolved:
        return False
    if point.label not in ("request", "question") or point.probability < _SUBSTANTIVE or verdict.probability < _OPEN:
        return False
    return not (timeline.signed_off_since(first) or timeline.pushed_since(last))

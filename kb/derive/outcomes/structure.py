"""A thread's outcome from its words and from what happened around it: pushes, sign-offs, who spoke last."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from kb.derive import outcomes, points
from kb.derive.outcomes import deferrals, features, waiting
from kb.derive.outcomes.waiting import MOST_TURNS, PRESSES
from kb.derive.timeline import Timeline, TimelineThread
from kb.derive.verdicts import Verdict
from kb.model import Finding
from kb.text import phrases, quoting

_UNKNOWN = Finding("unknown")
_CHANGED = Finding("accepted", basis="code")
# The least probability at which each claim is shown, chosen with whole communities left out.
_DECLINED = 0.45
_SURELY_DECLINED = 0.6
_DEFERRED = 0.6
_RELENTS = ("withdraws", "never-mind", "understands", "agrees", "slip", "sensible", "thanks")
_REFUSES = ("keeps", "rebuts")
_WAVERS = ("done", "will-do", "slip")


class JudgedThread(NamedTuple):
    """A thread with its kind of point and its outcome. An open one waits on the `author` or the `reviewer`."""

    thread: TimelineThread
    point: Verdict
    outcome: Finding
    waits_on: str | None = None


def judge(threads: Mapping[Timeline, Sequence[TimelineThread]]) -> dict[Timeline, list[JudgedThread]]:
    """Each thread's point and outcome, as long as its discussion has not ended."""
    spoken = {thread.ref: thread.exchange for own in threads.values() for thread in own if thread.exchange.turns}
    phrases.read_ahead(turn.text for exchange in spoken.values() for turn in exchange.turns)
    raised = {ref: points.judge(exchange.turns[0]) for ref, exchange in spoken.items()}
    verdicts = {ref: outcomes.judge(exchange) for ref, exchange in spoken.items()}
    return {
        timeline: [
            _weigh(timeline, thread, raised[thread.ref], verdicts[thread.ref])
            if thread.ref in spoken
            else JudgedThread(thread, Verdict("remark"), _UNKNOWN)
            for thread in own
        ]
        for timeline, own in threads.items()
    }


def _weigh(timeline: Timeline, thread: TimelineThread, point: Verdict, verdict: Verdict) -> JudgedThread:
    turns = thread.exchange.turns
    asks = point.label in points.ASKING and turns[0].role != "author"
    if verdict.label == "deferred":
        verdict = _deferral(timeline, thread, point, verdict)
        if verdict.basis == "inferred" and not thread.on_code:
            # In general talk, the model takes any mention of another change for a deferral.
            return JudgedThread(thread, point, _UNKNOWN)
    elif verdict.label == "declined" and turns[1:] and (not asks or _only_inquires(turns[0].text)):
        verdict = replace(verdict, label="answered", basis="inferred")
    if verdict.label == "declined" and not (asks and _is_refusal(thread, verdict)):
        return JudgedThread(thread, point, _CHANGED if asks and thread.outdated else _UNKNOWN)
    if verdict.label != "open":
        return JudgedThread(thread, point, _from_words(thread, verdict))
    if asks and thread.outdated:
        return JudgedThread(thread, point, _CHANGED)
    if asks and thread.exchange.resolved and not turns[1:]:
        # Marking a point resolved without a word is how many authors say "done".
        return JudgedThread(thread, point, Finding("accepted", basis="platform"))
    if waiting.is_open(timeline, thread, point, verdict):
        return JudgedThread(thread, point, Finding("open"), "reviewer" if turns[-1].role == "author" else "author")
    return JudgedThread(thread, point, _UNKNOWN)


def _only_inquires(remark: str) -> bool:
    inquires = any(each.has("asks-info") or each.has("asks-why") for each in phrases.read(remark))
    return inquires and not points.asks_for_change(remark)


def _is_refusal(thread: TimelineThread, verdict: Verdict) -> bool:
    """Whether the words show surely enough that the change asked for was not made."""
    turns, who = thread.exchange.turns, features.parties(thread.exchange)
    if not thread.is_review:
        return False
    lines_stayed = thread.outdated is False
    is_plain = points.asks_for_change(turns[0].text) and not turns[MOST_TURNS:]
    if not (lines_stayed or is_plain) and (verdict.probability < _DECLINED or turns[MOST_TURNS:]):
        return False
    last = phrases.affirmed(turns[-1].text)
    is_likely = is_plain and verdict.probability >= _DECLINED
    if who[-1] == features.RAISER:
        drops_it = is_likely and verdict.probability >= _SURELY_DECLINED and last.isdisjoint(PRESSES)
        return drops_it or not last.isdisjoint(_RELENTS)
    if features.AUTHOR not in who or not last.isdisjoint(_WAVERS) or turns[-1].text.rstrip().endswith("?"):
        return False
    refuses = who[-1] == features.AUTHOR and not last.isdisjoint(_REFUSES)
    return lines_stayed or refuses or (is_likely and not thread.outdated) or verdict.probability >= _SURELY_DECLINED


def _deferral(timeline: Timeline, thread: TimelineThread, point: Verdict, verdict: Verdict) -> Verdict:
    """The verdict with the first sentence that plainly puts the point off. Without one, it is only `inferred`."""
    replies = thread.exchange.turns[1 : MOST_TURNS if thread.on_code else 3]
    is_asked = point.label in points.ASKING and thread.messages[0].stance_input.on_change
    if is_asked and deferrals.is_work(point.evidence or ""):
        for index, turn in enumerate(replies, 1):
            for sentence in quoting.read(turn.text):
                # The model found a deferral, so "shall we leave this for a follow-up?" was agreed to.
                is_sure = verdict.probability >= _DEFERRED and sentence == verdict.evidence
                said = (
                    sentence.rstrip("?")
                    if index == 1 and turn.role == "author" and " you " not in sentence
                    else sentence
                )
                if deferrals.puts_off(said, timeline) or (is_sure and deferrals.hints(sentence)):
                    return replace(verdict, basis="prose", evidence=sentence, turn=index)
    return replace(verdict, basis="inferred")


def _from_words(thread: TimelineThread, verdict: Verdict) -> Finding:
    message = thread.messages[verdict.turn or 0]
    evidence = verdict.evidence and quoting.cut(verdict.evidence)
    return Finding(verdict.label, message.author, message.created_at, verdict.basis, message.ref, evidence)

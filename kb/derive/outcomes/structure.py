"""A thread's outcome from its words and from what happened around it: pushes, sign-offs, who spoke last."""

from typing import NamedTuple

from msgspec.structs import replace

from kb.derive import outcomes, points
from kb.derive.outcomes import deferrals, features
from kb.derive.timeline import Timeline, TimelineThread
from kb.derive.verdicts import Verdict
from kb.model import Finding
from kb.text import phrases, quoting

_UNKNOWN = Finding("unknown")
# The least probability at which each claim is shown, chosen with whole communities left out.
_DECLINED = 0.45
_SURELY_DECLINED = 0.6
_DEFERRED = 0.6
_OPEN = 0.5
_SURELY_SUBSTANTIVE = 0.85
# A longer thread has mostly left its first point behind.
_MOST_TURNS = 5
# Words. A shorter point, such as "Why?" or "Same here", cannot be understood by itself.
_SHORTEST_POINT = 5
_RELENTS = ("withdraws", "never-mind", "understands", "agrees", "slip", "sensible", "thanks")
_REFUSES = ("keeps", "rebuts")
_PRESSES = ("insists", "asks-change", "suggests", "opposes")
_BACKS = ("sides-with", "agrees")
_WAVERS = ("done", "will-do")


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
        verdict = _deferral(timeline, thread, point, verdict)
    elif verdict.label == "declined" and turns[1:] and (not asks or _only_inquires(turns[0].text)):
        verdict = replace(verdict, label="answered", basis="inferred")
    if verdict.label == "declined" and not (asks and _is_refusal(thread, verdict)):
        return JudgedThread(thread, point, _UNKNOWN)
    if verdict.label != "open":
        return JudgedThread(thread, point, _from_words(thread, verdict))
    if asks and thread.outdated:
        return JudgedThread(thread, point, Finding("accepted", basis="code"))
    if asks and thread.exchange.resolved and not turns[1:]:
        # Marking a point resolved without a word is how many authors say "done".
        return JudgedThread(thread, point, Finding("accepted", basis="platform"))
    if _is_substantive(timeline, thread, point) and verdict.probability >= _OPEN and _waits(timeline, thread):
        return JudgedThread(thread, point, Finding("open"), "reviewer" if turns[-1].role == "author" else "author")
    return JudgedThread(thread, point, _UNKNOWN)


def _only_inquires(remark: str) -> bool:
    return any(
        each.has("asks-info") or each.has("asks-why") for each in phrases.read(remark)
    ) and not points.asks_for_change(remark)


def _is_review(thread: TimelineThread) -> bool:
    """Whether it is about a change. On a forge, a thread that is not on code is only talk that quotes other talk."""
    first = thread.messages[0]
    return first.stance_input.on_change and (thread.on_code or first.kind in ("inline", "mail"))


def _is_refusal(thread: TimelineThread, verdict: Verdict) -> bool:
    """Whether the words show surely enough that the change asked for was not made."""
    turns, who = thread.exchange.turns, features.sides(thread.exchange)
    if not _is_review(thread):
        return False
    lines_stayed = thread.outdated is False
    is_plain = points.asks_for_change(turns[0].text) and not turns[_MOST_TURNS:]
    if not (lines_stayed or is_plain) and (verdict.probability < _DECLINED or turns[_MOST_TURNS:]):
        return False
    last = phrases.affirmed(turns[-1].text)
    if who[-1] == features.RAISER:
        return not last.isdisjoint(_RELENTS)
    if features.AUTHOR not in who or not last.isdisjoint(_WAVERS) or turns[-1].text.rstrip().endswith("?"):
        return False
    refuses = who[-1] == features.AUTHOR and not last.isdisjoint(_REFUSES)
    return lines_stayed or refuses or verdict.probability >= _SURELY_DECLINED


def _deferral(timeline: Timeline, thread: TimelineThread, point: Verdict, verdict: Verdict) -> Verdict:
    """The verdict with the first sentence that plainly puts the point off. Without one, it is only `inferred`."""
    replies = thread.exchange.turns[1 : _MOST_TURNS if thread.on_code else 3]
    if point.evidence and thread.messages[0].stance_input.on_change:
        is_request = points.asks_for_change(point.evidence) or point.evidence.startswith("`")
        for index, turn in enumerate(replies, 1):
            for sentence in quoting.read(turn.text):
                # The model found a deferral, so "shall we leave this for a follow-up?" was agreed to.
                is_sure = verdict.probability >= _DEFERRED and sentence == verdict.evidence
                puts_off = deferrals.puts_off(sentence.rstrip("?"), timeline) or (is_sure and deferrals.hints(sentence))
                if puts_off and (is_request or deferrals.names_the_work(sentence)):
                    return replace(verdict, basis="prose", evidence=sentence, turn=index)
    return replace(verdict, basis="inferred")


def _from_words(thread: TimelineThread, verdict: Verdict) -> Finding:
    message = thread.messages[verdict.turn or 0]
    evidence = verdict.evidence and quoting.cut(verdict.evidence)
    return Finding(verdict.label, message.author, message.created_at, verdict.basis, message.ref, evidence)


def _is_substantive(timeline: Timeline, thread: TimelineThread, point: Verdict) -> bool:
    """Whether a reviewer asked the author for something that matters, and can be quoted."""
    first, text = thread.messages[0], thread.exchange.turns[0].text
    return (
        point.label in ("request", "question")
        and point.probability >= points.SUBSTANTIVE
        and point.evidence is not None
        and len(text.split()) >= _SHORTEST_POINT
        and points.matters(point.evidence, text)
        and ((first.kind == "inline" and point.probability >= _SURELY_SUBSTANTIVE) or points.is_explicit(text))
        and first.role == "reviewer"
        and _is_review(thread)
        and timeline.is_to_author(first)
    )


def _is_left_hanging(thread: TimelineThread) -> bool:
    """Whether the last turn is the point itself, backs it, presses it, or is the author's question back."""
    first, *replies = thread.exchange.turns
    if all(turn.speaker == first.speaker for turn in replies):
        return True
    last = replies[-1]
    said, asks = phrases.affirmed(last.text), any(each.asks for each in phrases.read(last.text))
    if last.role == "author":
        return asks or "unsure" in said
    if last.speaker == first.speaker:
        return asks or not said.isdisjoint(_PRESSES)
    return all(turn.role != "author" for turn in replies) and not said.isdisjoint(_BACKS)


def _waits(timeline: Timeline, thread: TimelineThread) -> bool:
    """Whether nothing since the thread's last turn can have dealt with it."""
    first, last = thread.messages[0], thread.messages[-1]
    if thread.exchange.resolved or len(thread.messages) > _MOST_TURNS or timeline.signed_off_since(first):
        return False
    if timeline.pushed_since(last) or timeline.may_have_merged or timeline.has_moved_on(first):
        return False
    if not _is_left_hanging(thread):
        return False
    if last.role == "author":
        return not any(each.author == first.author for each in timeline.messages[last.position :])
    # A forge keeps each answer in its thread. On a list, any later word of the author's may be the answer.
    return not timeline.authors_replies(last) if timeline.is_mailed else "done" not in timeline.answers_to(last)

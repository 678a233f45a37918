"""Whether a thread whose words show no conclusion really waits on someone."""

from kb.derive import points
from kb.derive.timeline import Timeline, TimelineThread
from kb.derive.verdicts import Verdict
from kb.text import phrases

# A longer thread has mostly left its first point behind.
MOST_TURNS = 5
_OPEN = 0.5
# Words. A shorter point, such as "Why?" or "Same here", cannot be understood by itself.
_SHORTEST_POINT = 5
PRESSES = ("insists", "asks-change", "suggests", "opposes")
_BACKS = ("sides-with", "agrees")


def is_open(timeline: Timeline, thread: TimelineThread, point: Verdict, verdict: Verdict) -> bool:
    """Whether a reviewer raised something of substance, and nothing since can have dealt with it."""
    return verdict.probability >= _OPEN and _waits(timeline, thread) and _is_substantive(timeline, thread, point)


def _is_substantive(timeline: Timeline, thread: TimelineThread, point: Verdict) -> bool:
    """Whether a reviewer asked the author for something that matters, and can be quoted."""
    first, text = thread.messages[0], thread.exchange.turns[0].text
    return (
        point.label in ("request", "question")
        and point.probability >= points.SUBSTANTIVE
        and point.evidence is not None
        and len(text.split()) >= _SHORTEST_POINT
        and points.matters(point.evidence, text)
        and (points.is_explicit(point.evidence) or points.asks_for_change(point.evidence))
        and not (first.kind == "mail" and points.is_all_nits(first.text))
        and first.role == "reviewer"
        and thread.is_review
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
        answers = [turn.text for turn in replies if turn.role == "author"]
        gave_way = any("withdraws" in phrases.affirmed(text) for text in answers)
        return len(answers) <= 1 and not gave_way and (asks or not said.isdisjoint(PRESSES))
    return all(turn.role != "author" for turn in replies) and not said.isdisjoint(_BACKS)


def _waits(timeline: Timeline, thread: TimelineThread) -> bool:
    """Whether nothing since the thread's last turn can have dealt with it."""
    first, last = thread.messages[0], thread.messages[-1]
    if thread.exchange.resolved or len(thread.messages) > MOST_TURNS or timeline.signed_off_since(first):
        return False
    if timeline.state == "abandoned":
        return False
    if timeline.pushed_since(last) or timeline.may_have_merged or timeline.has_moved_on(first):
        return False
    if not _is_left_hanging(thread):
        return False
    if last.role == "author":
        return not any(each.author == first.author for each in timeline.messages[last.position :])
    # A forge keeps each answer in its thread. On a list, any later word of the author's may be the answer.
    return not timeline.authors_replies(last) if timeline.is_mailed else "done" not in timeline.answers_to(last)

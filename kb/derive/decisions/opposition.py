"""What reviewers had said against a change when it was closed."""

from datetime import timedelta

from kb.derive import standings
from kb.derive.decisions import last_words, reasons
from kb.derive.findings import from_stance
from kb.derive.timeline import Timeline, TimelineMessage, remembered
from kb.derive.verdicts import FIRM, WEAK
from kb.model import Finding

SUPPORT = ("approve", "concept", "applied")
_JUST_AFTER = -timedelta(hours=6)
_LAST_EXCHANGE = 5
_LONG_AGO = timedelta(days=90)


def objection(timeline: Timeline, message: TimelineMessage, signs_needed: int = 1) -> Finding | None:
    """`rejected`, if a message has enough signs of opposing the change: a phrase, its stance, or a NACK for both."""
    opposes = message.verdict.label == "reject"
    if opposes and message.verdict.strength == FIRM:
        return from_stance("rejected", message)
    if last_words.may_have_merged(timeline) and not last_words.is_surely_over(timeline, message.text):
        return None
    phrased = reasons.said(timeline, [message], "rejected", "turns-down")
    if bool(phrased) + opposes < signs_needed or not (phrased or message.verdict.strength > WEAK):
        return None
    return phrased or from_stance("rejected", message)


def in_last_exchange(timeline: Timeline, *, plain: bool = False) -> Finding | None:
    """The last objection, unless others have backed the change since. With `plain`, only a recent and clear one."""
    for message in _last_exchange(timeline):
        age = last_words.age(timeline, message)
        if message.verdict.label in SUPPORT:
            if age >= timedelta():
                break
            continue
        is_old = age > last_words.RECENT
        # "This is not needed" under a line of code is about that line.
        is_of_a_line = message.kind == "inline" and age > last_words.AT_ONCE
        if not (is_of_a_line or (is_old and plain) or _was_outlived(timeline, message)):
            doubtful = (
                plain or is_old or message.kind == "inline" or reasons.touches(timeline, [message], "not-for-good")
            )
            if found := objection(timeline, message, 2 if doubtful else 1):
                return found
    return None


def by_majority(timeline: Timeline) -> Finding | None:
    """`rejected`, if more reviewers stood against it than for it."""
    held = standings.last_verdicts(timeline.messages)
    objecting = [each for each in held if each.verdict.label == "reject" and each.kind != "inline"]
    if len(objecting) == 1 and _was_outlived(timeline, objecting[0]):
        return None
    against = [each for each in objecting if objection(timeline, each, 2 if len(objecting) == 1 else 1)]
    if len(against) <= sum(each.verdict.label == "approve" for each in held):
        return None
    if 2 * len(against) < sum(each.verdict.label in SUPPORT for each in held):
        return None
    return objection(timeline, max(against, key=lambda each: (each.author == timeline.closed_by, each.position)))


def last_point(timeline: Timeline, within: timedelta = last_words.AT_ONCE) -> TimelineMessage | None:
    """The reviewer's comment upon which it was closed."""
    for message in _last_exchange(timeline):
        if timedelta() <= last_words.age(timeline, message) <= within:
            if message.verdict.label in SUPPORT or last_words.may_have_merged(timeline):
                break
            if reasons.given(timeline, [message], "closed"):
                return message
    return None


def was_last_backed(timeline: Timeline) -> bool:
    """Whether the last verdict on a change was a recent sign-off."""
    verdicts = (each for each in _last_exchange(timeline) if each.verdict.label in ("approve", "changes", "reject"))
    last = next(verdicts, None)
    return bool(last and last.verdict.label == "approve" and last_words.age(timeline, last) <= last_words.RECENT)


def _was_outlived(timeline: Timeline, message: TimelineMessage) -> bool:
    """Whether the author went on after an objection, and the change ended only much later."""
    age = last_words.age(timeline, message)
    if age > last_words.RECENT and timeline.pushed_since(message):
        return True
    return age > _LONG_AGO and bool(timeline.authors_replies(message)[1:])


@remembered
def _last_exchange(timeline: Timeline) -> list[TimelineMessage]:
    """What reviewers wrote among the last few messages before the closing, the latest first, and right after it."""
    spoken = last_words.spoken(timeline)
    before = [each for each in spoken if last_words.age(timeline, each) >= timedelta()]
    after = [each for each in spoken if _JUST_AFTER <= last_words.age(timeline, each) < timedelta()]
    comments = [each for each in before if each.kind != "inline"][-_LAST_EXCHANGE:]
    latest = {each.position: each for each in (*comments, *before[-2:])}
    return [
        each for each in (*map(latest.__getitem__, sorted(latest, reverse=True)), *after) if each.role == "reviewer"
    ]

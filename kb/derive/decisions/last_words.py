"""What was said around the closing of a discussion."""

import re
from datetime import timedelta
from functools import lru_cache

from ingest.text import times
from kb.derive.decisions import wording
from kb.derive.timeline import Timeline, TimelineMessage, remembered

# What is said this close to the closing is taken for its cause.
AT_ONCE = timedelta(days=1)
RECENT = timedelta(days=14)

_LAST_WORDS = 3
_ADDRESSEE = re.compile(r"@([\w-]+)")
_WITH_THE_CLICK = timedelta(minutes=2)
_SAME_BREATH = timedelta(minutes=30)


@remembered
def of(timeline: Timeline) -> list[TimelineMessage]:
    """The last few comments before the closing, and all since."""
    comments = [each for each in spoken(timeline) if each.kind != "inline"]
    before = sum(1 for each in comments if not timeline.closed_at or (each.created_at or "") <= timeline.closed_at)
    return comments[max(0, before - _LAST_WORDS) :]


def age(timeline: Timeline, message: TimelineMessage) -> timedelta:
    """How long before the closing a message was written: negative if after it, and zero if that is unknown."""
    if not (timeline.closed_at and message.created_at):
        return timedelta()
    return _time_between(message.created_at, timeline.closed_at)


@remembered
def closer(timeline: Timeline) -> str | None:
    """Who closed it. Where the input does not say, whoever commented as it was closed."""
    if timeline.closed_by or not timeline.closed_at:
        return timeline.closed_by
    near = [each for each in spoken(timeline) if each.created_at and abs(age(timeline, each)) <= _WITH_THE_CLICK]
    return min(near, key=lambda each: abs(age(timeline, each))).author if near else None


@remembered
def parting(timeline: Timeline) -> list[TimelineMessage]:
    """What the closer wrote as they closed it, or as the last word that day, the nearest first."""
    who = closer(timeline)
    own = [
        message
        for message in timeline.messages
        if message.text and message is not timeline.opening
        if message.author == who or (who is None and message.role != "bot")
        if not may_have_merged(timeline) or is_surely_over(timeline, message.text)
    ]
    if not timeline.closed_at:
        return own[-1:]
    last = [message for message in of(timeline) if age(timeline, message) >= timedelta()][-1:]
    apart = sorted((abs(age(timeline, message)), at) for at, message in enumerate(own) if message.created_at)
    return [
        own[at]
        for distance, at in apart[:3]
        if distance <= _SAME_BREATH
        or (distance <= AT_ONCE and (own[at] in last or wording.find(timeline, own[at].text, "closing")))
    ]


def is_aside(timeline: Timeline, message: TimelineMessage) -> bool:
    """Whether a reviewer's message opens with the name of someone other than the author."""
    named = _ADDRESSEE.match(message.text)
    return bool(named and message.role == "reviewer" and named[1].lower() != (timeline.author or "").lower())


def may_have_merged(timeline: Timeline) -> bool:
    """Whether the input says `closed` of merges too, as a relayed notice does, or a record with no time or closer."""
    return timeline.may_have_merged or (timeline.state == "closed" and not (timeline.closed_at or timeline.closed_by))


def is_surely_over(timeline: Timeline, text: str) -> bool:
    """Whether these words could not have been written of a change that was merged."""
    said = wording.read(timeline, text)
    return any(each.has("surely-over") or (each.has("plainly-replaced") and each.references) for each in said)


@remembered
def spoken(timeline: Timeline) -> list[TimelineMessage]:
    """People's messages with words, after the opening."""
    return [each for each in timeline.messages if each.text and each is not timeline.opening and each.role != "bot"]


@lru_cache(maxsize=1024)
def _time_between(start: str, end: str) -> timedelta:
    return times.parse(end) - times.parse(start)

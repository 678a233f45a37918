"""Why a change ended without landing."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from kb.derive import standings
from kb.derive.decisions import cues
from kb.derive.findings import from_stance, shown_by
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import FIRM, WEAK
from kb.model import Finding
from kb.text import quoting

_LAST_WORDS = 3
_SAME_BREATH = timedelta(minutes=30)
_SAME_DAY = timedelta(hours=24)
_LONGEST_POINTER = 15


class Successor(NamedTuple):
    """The replacement that a sentence names. Unless `certain`, the sentence only points there."""

    name: str
    message: TimelineMessage
    sentence: str
    certain: bool


def explain(timeline: Timeline) -> Finding:
    """The decision of a discussion that its platform has as closed."""
    found = _reason(timeline) or Finding("closed", timeline.closed_by, basis="platform")
    if timeline.state == "abandoned" and found.decision in ("closed", "rejected"):
        found = found._replace(decision="withdrawn", basis="platform")
    return found._replace(decided_at=timeline.closed_at or found.decided_at)


def given_up(timeline: Timeline) -> Finding | None:
    """The end of a discussion that no platform closes, if its author declared one."""
    if (next_one := successor(timeline)) and next_one.certain:
        return shown_by("superseded", next_one.message, next_one.sentence)
    message = timeline.authors_last
    if message is None or timeline.proposes(message):
        return None
    sentence = quoting.find(cues.TAKING_BACK, message.text)
    # Dropping one patch of a series leaves the others.
    if sentence is None or (len(timeline.patches) > 1 and timeline.part_of(message) and "series" not in sentence):
        return None
    return shown_by("withdrawn", message, quoting.with_reason(sentence, message.text))


def last_words(timeline: Timeline) -> list[TimelineMessage]:
    """The last few comments before the closing, and all since."""
    messages = [
        message
        for message in timeline.messages
        if message.text and message.kind not in ("inline", "description") and message.role != "bot"
    ]
    before = sum(
        1 for message in messages if not timeline.closed_at or (message.created_at or "") <= timeline.closed_at
    )
    return messages[max(0, before - _LAST_WORDS) :]


def successor(timeline: Timeline) -> Successor | None:
    """What the last words name as taking this change's place."""
    if timeline.state == "open" or timeline.kind == "thread":
        return None
    parting = _parting_words(timeline)
    others = [message for message in reversed(last_words(timeline)) if message is not timeline.opening]
    if timeline.state is None:
        others = [message for message in others if message.role == "author"][:1]
    hints = []
    for message in parting + others:
        if not timeline.names_in(message.text):
            continue
        for sentence in quoting.read(message.text):
            found = _named_in(sentence, message, timeline)
            if found and found.certain:
                return found
            # A pointer counts from the closer, or as the very last word when the closer is silent.
            if found and (message in parting or (not parting and message is others[0])):
                hints.append(found)
    return hints[0] if hints else None


def _named_in(sentence: str, message: TimelineMessage, timeline: Timeline) -> Successor | None:
    names = timeline.names_in(sentence)
    # An objection cites other work as its reason, and thanks after a merge cite the fix for its fallout.
    doubtful = timeline.may_have_merged or (message.verdict.label == "reject" and message.verdict.strength == FIRM)
    if not names or (doubtful and not cues.SURELY_OVER.search(sentence)):
        return None
    cue = cues.REPLACED_BY.search(sentence)
    if cue and (after := timeline.names_in(sentence[cue.start() :][: cues.REACH])):
        before = sentence[: cue.start()]
        if cues.PARTLY.search(before) or (timeline.state is None and not cues.PLAINLY_REPLACED.search(cue[0])):
            return None
        unsure = cues.UNREAL.search(before) or sentence.endswith("?")
        return Successor(after[0], message, sentence, not unsure or "favo" in cue[0].lower())
    real = not cues.UNREAL.search(sentence)
    if cues.REPLACES_THIS.search(sentence):
        return Successor(names[0], message, sentence, real and timeline.state is not None)
    points = cues.POINTS_ELSEWHERE.search(sentence) or len(message.text.split()) <= _LONGEST_POINTER
    if points and real and timeline.state and not cues.NO_SUCCESSOR.search(sentence):
        return Successor(names[0], message, sentence, False)
    return None


def _reason(timeline: Timeline) -> Finding | None:
    if (next_one := successor(timeline)) and next_one.certain:
        return shown_by("superseded", next_one.message, next_one.sentence)
    parting = _parting_words(timeline)
    if replaced := _said(parting, cues.NAMELESS_SUCCESSOR, "superseded"):
        return replaced
    if timeline.author and timeline.closed_by == timeline.author:
        return _withdrawal(parting) or _authors_leave(timeline) or _opposition(timeline)
    return (
        _refusal(parting, timeline.closed_by is not None)
        or _authors_leave(timeline)
        or _said(parting, cues.INACTIVE, "closed")
        or _opposition(timeline)
        or _remark(timeline, parting)
    )


def _parting_words(timeline: Timeline) -> list[TimelineMessage]:
    """What the closer wrote as they closed it, or as the last word that day, the nearest first."""
    messages = [
        message
        for message in timeline.messages
        if message.text and message is not timeline.opening and timeline.closed_by in (None, message.author)
        if not timeline.may_have_merged or cues.SURELY_OVER.search(message.text)
    ]
    if not timeline.closed_at:
        return messages[-1:]
    closed = _moment(timeline.closed_at)
    apart = sorted(
        (abs(_moment(message.created_at) - closed), at) for at, message in enumerate(messages) if message.created_at
    )
    earlier = [message for message in last_words(timeline) if (message.created_at or "") <= timeline.closed_at]
    return [
        messages[at]
        for distance, at in apart[:2]
        if distance <= _SAME_BREATH
        or (distance <= _SAME_DAY and (messages[at] in earlier[-1:] or cues.CLOSING.search(messages[at].text)))
    ]


def _moment(time: str) -> datetime:
    return datetime.fromisoformat(time.removesuffix("Z"))


def _said(messages: list[TimelineMessage], cue: re.Pattern[str], decision: str) -> Finding | None:
    """The decision, if one of these messages has a sentence with the cue."""
    for message in messages:
        if sentence := quoting.find(cue, message.text):
            return shown_by(decision, message, quoting.with_reason(sentence, message.text))
    return None


def _in_their_words(messages: list[TimelineMessage], decision: str) -> Finding | None:
    """The decision, with the likeliest reason that these messages hold."""
    found = _said(messages, cues.CLOSING, decision) or _said(messages, cues.TURNING_DOWN, decision)
    return found or next((shown_by(decision, message, quoting.gist(message.text)) for message in messages), None)


def _withdrawal(parting: list[TimelineMessage]) -> Finding | None:
    spoken = [message for message in parting if len(message.text.split()) > 1 or cues.CLOSING.search(message.text)]
    return _in_their_words(spoken, "withdrawn")


def _authors_leave(timeline: Timeline) -> Finding | None:
    """The author gave it up, whoever then pressed the button."""
    own = [message for message in last_words(timeline) if message.role == "author"]
    for message in own[-1:]:
        sentence = quoting.find(cues.GIVING_UP, message.text)
        if sentence and not cues.CONDITION.search(sentence):
            return shown_by("withdrawn", message, quoting.with_reason(sentence, message.text))
    return None


def _refusal(parting: list[TimelineMessage], closer_known: bool) -> Finding | None:
    """A reviewer closed it with an objection, and not for want of an answer."""
    if _said(parting, cues.INACTIVE, "closed"):
        return None
    for message in parting:
        if message.role != "reviewer" or message.verdict.label == "approve" or message.kind == "inline":
            continue
        if message.verdict.label == "reject" and message.verdict.strength == FIRM:
            return from_stance("rejected", message)
        if found := _said([message], cues.TURNING_DOWN, "rejected"):
            return found
        # Without knowing who closed it, a request is just a request.
        asks = closer_known and message is parting[0] and message.verdict.label == "changes"
        if (asks and not cues.NOT_FOR_GOOD.search(message.text)) or message.verdict.label == "reject":
            return from_stance("rejected", message)
    return None


def _remark(timeline: Timeline, parting: list[TimelineMessage]) -> Finding | None:
    """Words that came with the closing, and that no rule understands. The reader may."""
    return _in_their_words(
        [message for message in parting if timeline.closed_by or message.role == "reviewer"], "closed"
    )


def _opposition(timeline: Timeline) -> Finding | None:
    """Closed with more reviewers against it than for it."""
    held = standings.last_verdicts(timeline.messages)
    objections = [message for message in held if message.verdict.label == "reject" and message.kind != "inline"]
    against = [
        message for message in objections if message.verdict.strength > WEAK or message.author == timeline.closed_by
    ]
    if len(against) <= sum(message.verdict.label == "approve" for message in held):
        return None
    if 2 * len(against) < sum(message.verdict.label in ("approve", "concept") for message in held):
        return None
    return from_stance(
        "rejected", max(against, key=lambda message: (message.author == timeline.closed_by, message.position))
    )

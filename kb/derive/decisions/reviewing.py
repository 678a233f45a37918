"""How a change that has not ended stands with its reviewers."""

import re
from collections import defaultdict
from collections.abc import Collection

from kb.derive import standings
from kb.derive.decisions import cues
from kb.derive.findings import from_stance
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import FIRM, WEAK
from kb.model import Finding
from kb.text import quoting

_WHOLE_SERIES = re.compile(
    r"\b(?:series|patch ?set|(?:all|both|these)(?: of)?(?: the| these)?(?: \w+)? patches|for (?:all|both))\b",
    re.I,
)
_SECONDS_NEEDED = 3


def weigh(timeline: Timeline, dropped: Collection[str]) -> Finding:
    """`approved`, `changes_requested`, `rejected` or `undecided`."""
    by_patch = _verdicts_by_patch(timeline)
    held = sorted(
        {message.ref: message for messages in by_patch for message in messages}.values(), key=lambda p: p.position
    )
    firm = [message for message in held if message.verdict.strength > WEAK]
    approvals = [message for message in firm if message.verdict.label == "approve"] or _seconds(held)
    against = [message for message in firm if message.verdict.label == "reject"]
    if timeline.is_mailed and timeline.opening is None and not timeline.patches:
        # Without the proposal itself, there is no telling what a reply objects to.
        against = [message for message in against if message.verdict.strength == FIRM]
    if against:
        if timeline.state is None and not approvals and _stands_for_all(timeline, against[-1]):
            return from_stance("rejected", against[-1])
        if timeline.state or approvals:
            return from_stance("undecided", against[-1])
    signed = bool(approvals) and all(any(p.verdict.label == "approve" for p in messages) for messages in by_patch)
    requests = against + [
        message
        for message in held
        if message.verdict.label == "changes" and _is_outstanding(timeline, message, dropped)
        if not signed or _outlasts(timeline, message, approvals[-1])
    ]
    if requests:
        return from_stance("changes_requested", max(requests, key=lambda p: (p.verdict.strength, p.position)))
    if signed:
        return from_stance("approved", max(approvals, key=lambda p: (p.verdict.basis == "platform", p.position)))
    return Finding("undecided")


def _verdicts_by_patch(timeline: Timeline) -> list[list[TimelineMessage]]:
    """The standing verdicts on each patch of a series, or on the change as a whole."""
    patches = [commit.message for commit in timeline.patches] if timeline.is_mailed else []
    said: dict[str | None, list[TimelineMessage]] = defaultdict(list)
    for message in timeline.messages:
        if standings.is_review(message) and message.verdict.label != "none":
            said[None if len(patches) <= 1 or _stands_for_all(timeline, message) else timeline.part_of(message)].append(
                message
            )
    general = _standing(said[None])
    if len(patches) <= 1:
        return [general]
    return [_standing(sorted(general + said[patch], key=lambda message: message.position)) for patch in patches]


def _standing(messages: list[TimelineMessage]) -> list[TimelineMessage]:
    # Each unsigned message may be by anyone.
    by_writer = defaultdict(list)
    for message in messages:
        by_writer[message.author or message.ref].append(message)
    return [held for own in by_writer.values() if (held := standings.standing(own))]


def _stands_for_all(timeline: Timeline, message: TimelineMessage) -> bool:
    if len(timeline.patches) <= 1 or timeline.part_of(message) is None:
        return True
    return message.verdict.label in ("approve", "reject") and _WHOLE_SERIES.search(message.text) is not None


def _seconds(held: list[TimelineMessage]) -> list[TimelineMessage]:
    """Bare "+1"s, which count only in numbers and unopposed, as in a vote."""
    votes = [message for message in held if message.verdict.label == "approve" and message.kind != "inline"]
    opposed = any(message.verdict.label in ("changes", "reject") for message in held)
    return votes if len(votes) >= _SECONDS_NEEDED and not opposed else []


def _is_outstanding(timeline: Timeline, request: TimelineMessage, dropped: Collection[str]) -> bool:
    """Whether the change still waits on its author for this."""
    if request.verdict.basis == "platform":
        return True
    last = timeline.authors_last
    reply = last if last and last.position > request.position else None
    if not timeline.is_mailed:
        # A pull request is mended in place, so any later move of its author may have met the request.
        return not reply and request.verdict.strength > WEAK and request.kind != "inline"
    if not timeline.patches:
        return False
    if reply and quoting.find(cues.NEXT_VERSION, reply.text):
        return True
    return request.verdict.strength > WEAK and request.ref not in dropped


def _outlasts(timeline: Timeline, request: TimelineMessage, approval: TimelineMessage) -> bool:
    """Whether one reviewer's request holds against another's sign-off."""
    if request.verdict.basis == "platform":
        return True
    if standings.is_minor(request) or request.verdict.strength == WEAK:
        return False
    # A mailed patch is the same patch after someone else signs it off.
    return timeline.is_mailed or request.position > approval.position

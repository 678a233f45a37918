"""Where each reviewer stands, after all that they said and all that the author did."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from kb.derive import points
from kb.derive.outcomes.structure import JudgedThread
from kb.derive.standings import objections, sign_offs
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import FIRM, PLAIN, WEAK, Verdict
from kb.model import INSIDERS, Finding
from kb.text import phrases, quoting

_RETRACTION = re.compile(
    r"\b(?:retract|withdraw|revok|rescind|tak|remov)\w* (?:back )?my:?\s+(?:\w+ )?"
    r"(?:\w*ack|nak|lgtm|approval|objection|veto|reviewed-by|acked-by|[+-][12])\b",
    re.I,
)
# Of a reviewer's standings on the patches of a series, the first of these is their standing on the whole.
_PRECEDENCE = ("applied", "reject", "changes", "approve", "stale", "concept", "addressed")


class ReviewerStanding(NamedTuple):
    """A value of `model.STANDINGS`, the message that it rests on, and whom an objection waits on."""

    stance: str
    message: TimelineMessage
    waits_on: str | None = None


# For each patch of a mailed series, or for the change as a whole, the standing of each reviewer who has one.
Standings = list[dict[str, ReviewerStanding]]


def judge(timeline: Timeline, threads: Iterable[JudgedThread]) -> Standings:
    """The standings, as long as the discussion has not ended. An unsigned message stands under its own ref."""
    joined = defaultdict(list)
    requests: dict[tuple[str | None, int | None], JudgedThread] = {}
    for judged in threads:
        for ref in {message.ref for message in judged.thread.messages}:
            joined[ref].append(judged)
        if judged.point.label == "request" and judged.point.evidence:
            first = judged.thread.messages[0]
            requests.setdefault((first.author, first.revision), judged)
    patches = sign_offs.numbered_patches(timeline)
    standings: Standings = [{} for _ in patches or [None]]
    for message in timeline.messages:
        if message.kind == "event" and message.action == "dismissed":
            _dismiss(standings[0])
        if not is_review(message):
            continue
        new = _standing(timeline, message, joined[message.ref])
        if new and new.stance == "changes" and not message.text:
            new = _with_words(new, requests.get((message.author, message.revision)))
        resets = message.action == "dismissed" or message.stance_input.vote == 0 or _retracts(message)
        reviewer = message.author or message.ref
        for index in sign_offs.patches_meant(timeline, message, patches) if new or resets else ():
            held = standings[index]
            if resets:
                held.pop(reviewer, None)
            if new and (reviewer not in held or _replaces(new, held[reviewer])):
                held[reviewer] = new
    return standings


def overall(standings: Standings, reviewer: str) -> ReviewerStanding | None:
    """A reviewer's standing on the discussion as a whole."""
    held = (patch[reviewer] for patch in standings if reviewer in patch)
    return min(
        held, key=lambda one: (_PRECEDENCE.index(one.stance), not one.waits_on, -one.message.position), default=None
    )


def with_rejection(timeline: Timeline, standings: Standings, finding: Finding) -> Standings:
    """The standings, with the maintainer whose words turned the change down standing against it."""
    message = next((each for each in timeline.messages if each.ref == finding.evidence_ref), None)
    if finding.decision != "rejected" or not (message and message.author and is_review(message) and finding.evidence):
        return standings
    if message.author != timeline.closed_by and message.association not in INSIDERS:
        return standings
    if message.verdict.strength == FIRM or not _is_refusal(message, finding.evidence):
        return standings
    verdict = Verdict("reject", "prose", finding.evidence, strength=PLAIN)
    rejection = {message.author: ReviewerStanding("reject", replace(message, verdict=verdict))}
    return [patch | rejection for patch in standings]


def _is_refusal(message: TimelineMessage, reason: str) -> bool:
    """Whether closing words oppose the change, and do not tidy up after another or ask for a different one."""
    if not phrases.affirmed(message.text).isdisjoint(("opposes", "nack")):
        return True
    tidies = any(each.has("closes") or "REF" in each.words for each in phrases.read(reason))
    return not tidies and not points.plain_request(reason, direct=True)


def is_review(message: TimelineMessage) -> bool:
    """Whether a reviewer wrote this; closing or merging a change is not reviewing it."""
    return message.role == "reviewer" and message.kind not in ("event", "description")


def evidence(message: TimelineMessage) -> str | None:
    """The words that show a message's stance; for an objection, with the reason."""
    sentence = message.verdict.evidence
    if sentence is None:
        return quoting.opening(message.text)
    objects = message.verdict.label in ("changes", "reject")
    return quoting.with_reason(sentence, message.text) if objects else quoting.cut(sentence)


def _standing(timeline: Timeline, message: TimelineMessage, threads: Sequence[JudgedThread]) -> ReviewerStanding | None:
    """What one message would make of its writer's standing."""
    label = message.verdict.label
    if label == "approve" and sign_offs.is_stale(timeline, message):
        return ReviewerStanding("stale", message)
    if label == "none" or message.action == "dismissed":
        return None
    if label in ("changes", "reject"):
        state = objections.state(timeline, message, threads)
        if state is None:
            return None
        quoted = replace(message, verdict=replace(message.verdict, evidence=state.evidence))
        return ReviewerStanding(state.stance, quoted, state.waits_on)
    return ReviewerStanding(label, message)


def _with_words(standing: ReviewerStanding, request: JudgedThread | None) -> ReviewerStanding:
    """A wordless request for changes, resting on the first thing that its writer asked for on that revision."""
    if request is None:
        return standing
    verdict = replace(standing.message.verdict, evidence=request.point.evidence)
    quoted = replace(request.thread.messages[0], action=standing.message.action, verdict=verdict)
    return standing._replace(message=quoted)


def _dismiss(held: dict[str, ReviewerStanding]) -> None:
    """A relayed notice does not say whose review was dismissed, which is clear only if just one blocks."""
    recorded = {name: each.message for name, each in held.items() if each.message.action == "changes_requested"}
    if len(recorded) == 1:
        del held[next(iter(recorded))]


def _retracts(message: TimelineMessage) -> bool:
    return " my" in message.text and quoting.find(_RETRACTION, message.text) is not None


def _replaces(later: ReviewerStanding, earlier: ReviewerStanding) -> bool:
    new, old = later.message.verdict, earlier.message.verdict
    if earlier.stance == "applied":
        return False
    if later.stance in ("approve", "stale", "applied"):
        return new.strength > WEAK or old.strength == WEAK or earlier.stance in ("addressed", "concept")
    if new.basis == "platform":
        return True
    if earlier.stance in ("approve", "stale"):
        return later.stance in ("changes", "reject") and new.strength > WEAK and later.message.kind != "inline"
    if later.stance == "addressed":
        return earlier.stance == "addressed" or (
            earlier.stance == "changes" and old.strength < FIRM and later.message.kind != "inline"
        )
    if later.stance == "concept":
        return earlier.stance == "addressed" or (old.basis != "platform" and new.strength >= old.strength)
    if later.stance == "changes":
        if earlier.stance == "changes":
            return later.waits_on == "author" and (old.basis != "platform" or earlier.waits_on != "author")
        return earlier.stance != "reject"
    return new.strength >= old.strength or earlier.stance != "reject"


def last_verdicts(messages: Iterable[TimelineMessage]) -> list[TimelineMessage]:
    """Each reviewer's last message for or against the change as a whole, whatever the author did since."""
    held: dict[str, ReviewerStanding] = {}
    for message in messages:
        if message.author and is_review(message) and message.verdict.label not in ("none", "changes"):
            new = ReviewerStanding(message.verdict.label, message)
            if message.author not in held or _replaces(new, held[message.author]):
                held[message.author] = new
    return [standing.message for standing in held.values()]

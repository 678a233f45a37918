"""How a change that has not ended stands with its reviewers."""

from kb.derive.findings import from_stance
from kb.derive.standings import ReviewerStanding, Standings
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import FIRM, WEAK
from kb.model import Finding

_BARE_VOTES_NEEDED = 3


def weigh(timeline: Timeline, standings: Standings) -> Finding:
    """`approved`, `changes_requested`, `rejected` or `undecided`."""
    by_message = {each.message.position: each for patch in standings for each in patch.values()}
    held = [by_message[position] for position in sorted(by_message)]
    approvals = _approvals(held)
    against = [each for each in held if each.stance == "reject" and each.message.verdict.strength > WEAK]
    if timeline.is_mailed and timeline.opening is None and not timeline.patches:
        # Without the proposal itself, there is no telling what a reply objects to.
        against = [each for each in against if each.message.verdict.strength == FIRM]
    if against:
        last = against[-1]
        of_every_patch = all(any(each is last for each in patch.values()) for patch in standings)
        if timeline.state is None and not approvals and of_every_patch:
            return from_stance("rejected", last.message)
        if last.message.verdict.basis == "platform":
            return from_stance("changes_requested", last.message)
        if timeline.state or approvals:
            return from_stance("undecided", last.message)
    signed = approvals and all(any(each.stance == "approve" for each in patch.values()) for patch in standings)
    requests = [each.message for each in against] + [
        each.message
        for each in held
        if each.stance == "changes" and (timeline.patches or not timeline.is_mailed)
        # A remark on one line is no verdict on the change.
        if each.message.kind != "inline" or each.message.verdict.basis == "platform"
        if not signed or _outlasts(timeline, each.message, approvals[-1])
    ]
    if requests:
        return from_stance("changes_requested", max(requests, key=lambda each: (each.verdict.strength, each.position)))
    if signed:
        return from_stance(
            "approved", max(approvals, key=lambda each: (each.verdict.basis == "platform", each.position))
        )
    return Finding("undecided")


def _approvals(held: list[ReviewerStanding]) -> list[TimelineMessage]:
    """The sign-offs of the present revision. Bare "+1"s count only in numbers and unopposed, as in a vote."""
    signed = [each.message for each in held if each.stance == "approve"]
    if plain := [message for message in signed if message.verdict.strength > WEAK]:
        return plain
    opposed = any(each.stance in ("changes", "reject") for each in held)
    return signed if len(signed) >= _BARE_VOTES_NEEDED and not opposed else []


def _outlasts(timeline: Timeline, request: TimelineMessage, approval: TimelineMessage) -> bool:
    """Whether one reviewer's request holds against another's sign-off."""
    if request.verdict.basis == "platform":
        return True
    # A mailed patch is the same patch after someone else signs it off.
    return timeline.is_mailed or request.position > approval.position

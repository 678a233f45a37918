"""Why a change ended without landing: from who closed it, what they said, and what had been said against it."""

from datetime import timedelta

from kb.derive.decisions import last_words, opposition, reasons, successors, wording
from kb.derive.decisions.last_words import AT_ONCE, RECENT
from kb.derive.findings import shown_by
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import Finding
from kb.text import quoting
from kb.text.tokens import vocabulary

# With the author silent for less, nothing has lapsed. With more, closing is as likely housekeeping as a verdict.
_ACTIVE = timedelta(days=5)
_DORMANT = timedelta(days=60)
_CONDITIONS = vocabulary("if unless once when otherwise or")


def explain(timeline: Timeline) -> Finding:
    """The decision of a discussion that its platform has as closed."""
    found = _reason(timeline) or Finding("closed", timeline.closed_by, basis="platform")
    if timeline.state == "abandoned" and found.decision == "closed" and timeline.closed_by in (None, timeline.author):
        found = found._replace(decision="withdrawn", basis="platform")
    return found._replace(decided_at=timeline.closed_at or found.decided_at)


def given_up(timeline: Timeline) -> Finding | None:
    """The end of a discussion that no platform closes, if its author declared one."""
    if (successor := successors.named(timeline)) and successor.certain:
        return shown_by("superseded", successor.message, successor.sentence)
    message = timeline.authors_last
    if message is None or timeline.proposes(message):
        return None
    found = reasons.said(timeline, [message], "withdrawn", "takes-back")
    # Dropping one patch of a series leaves the others.
    is_of_one_patch = len(timeline.patches) > 1 and timeline.part_of(message)
    return None if found and is_of_one_patch and "series" not in (found.evidence or "") else found


def refusal(timeline: Timeline, parting: list[TimelineMessage]) -> Finding | None:
    """`rejected`, if the closer turned it down in so many words."""
    reviews = [message for message in parting if message.role == "reviewer" and message.verdict.label != "approve"]
    return next(filter(None, (opposition.objection(timeline, message) for message in reviews)), None)


def _reason(timeline: Timeline) -> Finding | None:
    parting = last_words.parting(timeline)
    successor = successors.named(timeline)
    replaced = None
    if successor and successor.certain:
        replaced = shown_by("superseded", successor.message, successor.sentence)
        if successor.message in parting or last_words.age(timeline, successor.message) >= timedelta():
            return replaced
    if nameless := reasons.said(timeline, parting, "superseded", "nameless-successor"):
        return replaced or nameless
    by_author = timeline.author is not None and last_words.closer(timeline) == timeline.author
    found = _closed_by_author(timeline, parting) if by_author else _closed_by_other(timeline, parting)
    if successor and replaced:
        # A successor that is named afterwards undoes no rejection, nor a withdrawal long before.
        is_late = last_words.age(timeline, successor.message) < -RECENT
        stands = found and (found.decision == "rejected" or (found.decision == "withdrawn" and is_late))
        return found if stands else replaced
    return found


def _closed_by_author(timeline: Timeline, parting: list[TimelineMessage]) -> Finding | None:
    """`rejected` if they gave way to an objection, and `withdrawn` if they had a reason of their own."""
    own = reasons.given(timeline, parting, "withdrawn")
    concedes = reasons.touches(timeline, parting, "concedes")
    if own and not concedes:
        has_own_cause = reasons.touches(timeline, parting, "own-reason")
        return own if has_own_cause else opposition.in_last_exchange(timeline, plain=True) or own
    if objection := opposition.in_last_exchange(timeline) or opposition.by_majority(timeline):
        return objection
    if own:
        return own
    bare = reasons.said(timeline, parting, "withdrawn", "closing", "gives-up", "concedes")
    if point := opposition.last_point(timeline):
        is_argument = _is_argument(timeline, [point]) and (concedes or _objects([point]))
        return reasons.given(timeline, [point], "rejected" if is_argument else "withdrawn" if bare else "closed")
    latest = [each for each in _authors_last(timeline) if abs(last_words.age(timeline, each)) <= AT_ONCE]
    return _authors_leave(timeline) or (bare and (reasons.given(timeline, latest, "withdrawn") or bare))


def _closed_by_other(timeline: Timeline, parting: list[TimelineMessage]) -> Finding | None:
    silence = _authors_silence(timeline)
    has_lapsed = (silence is None or silence > _ACTIVE) and reasons.touches(timeline, parting, "inactive")
    if not has_lapsed and (refused := refusal(timeline, parting)):
        return refused
    if left := _authors_leave(timeline):
        return opposition.in_last_exchange(timeline, plain=True) or left
    remark = reasons.given(timeline, parting, "closed")
    if has_lapsed or (remark and reasons.touches(timeline, parting, "not-for-good")):
        return remark if has_lapsed else opposition.in_last_exchange(timeline, plain=True) or remark
    is_dormant = silence is not None and silence > _DORMANT
    # Someone who closes a change under way with a reason, and asks for no new attempt, is turning it down.
    is_verdict = last_words.closer(timeline) and (_objects(parting) or not is_dormant)
    if remark and is_verdict and _is_argument(timeline, parting):
        return remark._replace(decision="rejected")
    if objection := opposition.in_last_exchange(timeline) or opposition.by_majority(timeline):
        return objection
    if not remark and (point := opposition.last_point(timeline)):
        is_verdict = not is_dormant and _is_argument(timeline, [point]) and _objects([point])
        return reasons.given(timeline, [point], "rejected" if is_verdict else "closed")
    return remark or reasons.said(timeline, parting, "closed", "closing")


def _is_argument(timeline: Timeline, messages: list[TimelineMessage]) -> bool:
    """Whether these are a reviewer's words that neither back the change, nor only ask, nor want it in another shape."""
    if timeline.may_have_merged or reasons.touches(timeline, messages, "not-for-good", "inactive"):
        return False
    states = any(not each.endswith("?") for message in messages for each in quoting.read(message.text))
    return states and all(each.role == "reviewer" and each.verdict.label not in opposition.SUPPORT for each in messages)


def _objects(messages: list[TimelineMessage]) -> bool:
    return any(message.verdict.label in ("changes", "reject") for message in messages)


def _authors_silence(timeline: Timeline) -> timedelta | None:
    """How long the author had not written when it was closed."""
    ages = (last_words.age(timeline, each) for each in timeline.messages if each.role == "author" and each.created_at)
    return min((age for age in ages if age >= timedelta()), default=None) if timeline.closed_at else None


def _authors_last(timeline: Timeline) -> list[TimelineMessage]:
    """The author's share of the last words, the latest first."""
    own = (each for each in reversed(last_words.of(timeline)) if each.role == "author")
    return [each for each in own if last_words.age(timeline, each) >= -AT_ONCE]


def _authors_leave(timeline: Timeline) -> Finding | None:
    """The author gave it up, whoever then pressed the button."""
    for message in _authors_last(timeline)[:2]:
        sentence = wording.find(timeline, message.text, "gives-up")
        if sentence and _CONDITIONS.isdisjoint(sentence.parsed.words):
            return shown_by("withdrawn", message, quoting.with_reason(sentence.text, message.text))
    return None

"""Why a change ended without landing: from who closed it, what they said, and what had been said against it."""

from datetime import timedelta

from kb.derive.decisions import last_words, opposition, reasons, successors, wording
from kb.derive.decisions.last_words import AT_ONCE, RECENT
from kb.derive.findings import shown_by
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import Finding
from kb.text import quoting
from kb.text.tokens import vocabulary

# With the author silent for less, nothing has lapsed.
_ACTIVE = timedelta(days=5)
_CONDITIONS = vocabulary("if unless once when otherwise or")


def explain(timeline: Timeline) -> Finding:
    """The decision of a discussion that its platform has as closed."""
    found = _reason(timeline) or Finding("closed", timeline.closed_by, basis="platform")
    if timeline.state == "abandoned" and found.decision == "closed" and timeline.closed_by in (None, timeline.author):
        # Abandoning asks for a reason. If none was given, what was said earlier is none either.
        is_parting = any(message.ref == found.evidence_ref for message in last_words.parting(timeline))
        found = (found if is_parting else Finding("", timeline.closed_by))._replace(
            decision="withdrawn", basis="platform"
        )
    if found.decision == "closed":
        # The words may be another's.
        found = found._replace(decided_by=last_words.closer(timeline))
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
        # A successor that is named afterwards undoes no rejection, nor any reason that was given long before.
        is_late = last_words.age(timeline, successor.message) < -RECENT
        return found if found and (found.decision == "rejected" or is_late) else replaced
    return found or _last_word(timeline)


def _closed_by_author(timeline: Timeline, parting: list[TimelineMessage]) -> Finding | None:
    """`rejected` if they gave way to an objection, and `withdrawn` if they had a reason of their own."""
    own = reasons.given(timeline, parting, "withdrawn")
    has_own_cause = reasons.touches(timeline, parting, "own-reason")
    concedes = reasons.touches(timeline, parting, "concedes")
    answers = concedes or reasons.touches(timeline, parting, "acknowledges")
    points_elsewhere = any(timeline.names_in(message.text) for message in parting)
    if own and (not answers or (points_elsewhere and not concedes)):
        return own if has_own_cause else opposition.in_last_exchange(timeline, plain=True) or own
    if objection := opposition.in_last_exchange(timeline) or opposition.by_majority(timeline):
        return objection
    point = opposition.last_point(timeline, RECENT if concedes else AT_ONCE)
    gave_way = point and not has_own_cause and (concedes or _objects([point]))
    if point and gave_way and _is_argument(timeline, [point]) and point.kind != "inline":
        return reasons.given(timeline, [point], "rejected")
    left = _authors_leave(timeline)
    if own or (left and not parting):
        return own or left
    # "Ok." and "Closing." say that they gave it up. Why is in what they, or a reviewer, said just before.
    spoken = [message for message in parting if any(map(str.isalpha, message.text))]
    latest = [each for each in _authors_last(timeline) if abs(last_words.age(timeline, each)) <= AT_ONCE]
    before = sorted([*latest, *filter(None, [point])], key=lambda message: -message.position)
    found = reasons.given(timeline, before, "withdrawn" if spoken else "closed")
    return found or left or (shown_by("withdrawn", spoken[0], quoting.opening(spoken[0].text)) if spoken else None)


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
    # Someone who closes a change with a reason, and asks for no new attempt, is turning it down.
    if remark and last_words.closer(timeline) and _is_argument(timeline, parting) and not _leads_on(timeline, parting):
        return remark._replace(decision="rejected")
    if objection := opposition.in_last_exchange(timeline) or opposition.by_majority(timeline):
        return objection
    if not remark and (point := opposition.last_point(timeline)):
        is_verdict = _is_argument(timeline, [point]) and _objects([point])
        return reasons.given(timeline, [point], "rejected" if is_verdict else "closed")
    return remark or reasons.said(timeline, parting, "closed", "closing")


def _last_word(timeline: Timeline) -> Finding | None:
    """Where it was closed in silence: the last talk of closing it or of its standing still, or a request left unmet."""
    last = [] if last_words.may_have_merged(timeline) else last_words.of(timeline)[::-1][:2]
    explaining = [each for each in last if reasons.touches(timeline, [each], "closing", "gives-up", "inactive")]
    unmet = [each for each in last[:1] if _objects([each]) and not timeline.pushed_since(each)]
    return reasons.given(timeline, explaining + unmet, "closed")


def _is_argument(timeline: Timeline, messages: list[TimelineMessage]) -> bool:
    """Whether these are a reviewer's words that neither back the change, nor only ask, nor want it in another shape."""
    if last_words.may_have_merged(timeline) or reasons.touches(timeline, messages, "not-for-good", "inactive"):
        return False
    # "See #12" argues nothing by itself.
    said = (each for message in messages for each in wording.read(timeline, message.text) if not each.parsed.asks)
    states = any(not each.references or len(each.text.split()) >= quoting.REASON for each in said)
    return states and all(each.role == "reviewer" and each.verdict.label not in opposition.SUPPORT for each in messages)


def _leads_on(timeline: Timeline, messages: list[TimelineMessage]) -> bool:
    """Whether these words, which do not oppose the change, follow a sign-off, or turn to other work or a bystander."""
    if any(message.verdict.label == "reject" for message in messages):
        return False
    return opposition.was_last_backed(timeline) or any(
        timeline.names_in(each.text)
        or last_words.is_aside(timeline, each)
        or wording.find(timeline, each.text, "done-elsewhere")
        for each in messages
    )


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
    """`withdrawn`, if the author gave it up, whoever then closed it."""
    for message in _authors_last(timeline)[:2]:
        sentence = wording.find(timeline, message.text, "gives-up")
        if sentence and _CONDITIONS.isdisjoint(sentence.parsed.words):
            return shown_by("withdrawn", message, quoting.with_reason(sentence.text, message.text))
    return None

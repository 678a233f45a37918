"""How an issue was closed. Nothing in one is merged or signed off."""

from collections.abc import Iterator

from kb.derive.decisions import closing, last_words, reasons, wording
from kb.derive.timeline import Timeline
from kb.model import Finding

_REACH = 6


def explain(timeline: Timeline) -> Finding:
    """`closed` with the closer's words, or `rejected` if it is not planned and they turned it down."""
    if timeline.state != "closed":
        return Finding("undecided")
    parting = last_words.parting(timeline)
    is_refused = timeline.state_reason == "not_planned" and not reasons.touches(
        timeline, parting, "inactive", "nameless-successor"
    )
    found = (is_refused and closing.refusal(timeline, parting)) or reasons.given(timeline, parting, "closed")
    found = found or Finding("closed", timeline.closed_by, basis="platform")
    return found._replace(decided_at=timeline.closed_at or found.decided_at)


def resolutions(timeline: Timeline) -> Iterator[tuple[str, str, str, str]]:
    """Claims of the kinds `duplicates` and `said_fixed_by`, from the closing words."""
    for message in last_words.parting(timeline) if timeline.state == "closed" else ():
        for sentence in wording.read(timeline, message.text) if timeline.names_in(message.text) else ():
            for kind, name in (("duplicates", "duplicate-of"), ("said_fixed_by", "fixed-by")):
                if (cue := sentence.cue(name)) and sentence.is_real(cue):
                    yield from ((kind, other, message.ref, sentence.text) for other in sentence.names(cue.end, _REACH))

"""What a discussion shows of its own end. Platform facts come first, then what people said."""

from collections.abc import Collection

from kb.derive.decisions import closing, issues, landing, reviewing
from kb.derive.timeline import Timeline
from kb.model import Finding


def decide(timeline: Timeline, dropped: Collection[str]) -> Finding:
    """The decision. `dropped` holds the refs of messages whose every point was answered or declined."""
    if timeline.kind == "issue":
        return issues.explain(timeline)
    if landed := landing.find(timeline):
        return landed
    if timeline.state in ("closed", "abandoned"):
        return closing.explain(timeline)
    if timeline.kind == "thread":
        return Finding("undecided")
    if timeline.state is None and (given_up := closing.given_up(timeline)):
        return given_up
    return reviewing.weigh(timeline, dropped)

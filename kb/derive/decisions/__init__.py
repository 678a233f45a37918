"""What a discussion shows of its own end. Platform facts come first, then what people said."""

from kb.derive.decisions import closing, issues, landing, reviewing
from kb.derive.standings import Standings
from kb.derive.timeline import Timeline
from kb.model import Finding


def decide(timeline: Timeline, standings: Standings) -> Finding:
    """The decision, with its evidence."""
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
    return reviewing.weigh(timeline, standings)

"""How an issue was closed. Nothing in one is merged or signed off."""

from kb.derive.timeline import Timeline
from kb.model import Finding


def explain(timeline: Timeline) -> Finding:
    """The decision of an issue."""
    if timeline.state != "closed":
        return Finding("undecided")
    return Finding("closed", timeline.closed_by, timeline.closed_at, "platform")

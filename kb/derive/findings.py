"""A decision or an outcome, with its evidence."""

from dataclasses import dataclass, field

from kb.derive import standings
from kb.derive.timeline import TimelineMessage
from kb.model import Finding


@dataclass(frozen=True, slots=True)
class Overrides:
    """The corrected decisions and topics by key, and the corrected outcomes by thread."""

    decisions: dict[str, Finding] = field(default_factory=dict)
    outcomes: dict[str, Finding] = field(default_factory=dict)
    topics: dict[str, list[str]] = field(default_factory=dict)


def shown_by(decision: str, message: TimelineMessage, evidence: str | None, basis: str = "prose") -> Finding:
    """A finding that rests on one message."""
    return Finding(decision, message.author, message.created_at, basis, message.ref, evidence)


def from_stance(decision: str, message: TimelineMessage) -> Finding:
    """A finding that rests on a message's stance."""
    return shown_by(decision, message, standings.evidence(message), message.verdict.basis)

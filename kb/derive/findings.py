"""A decision or an outcome, with its evidence."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kb.derive import standings
from kb.derive.history import Post

DECISIONS = (
    "merged", "reverted", "approved", "changes_requested", "rejected",
    "withdrawn", "superseded", "closed", "undecided",
)  # fmt: skip
OUTCOMES = ("accepted", "declined", "deferred", "answered", "open")
LANDED = ("merged", "reverted")


class Finding(NamedTuple):
    """The columns of `decisions` that follow `discussion` and `thread`."""

    decision: str
    decided_by: str | None = None
    decided_at: str | None = None
    basis: str = "inferred"
    evidence_ref: str | None = None
    evidence: str | None = None


@dataclass(frozen=True, slots=True)
class Overrides:
    """The corrected decisions and topics by key, and the corrected outcomes by thread."""

    decisions: dict[str, Finding] = field(default_factory=dict)
    outcomes: dict[str, Finding] = field(default_factory=dict)
    topics: dict[str, list[str]] = field(default_factory=dict)


def shown_by(decision: str, post: Post, evidence: str | None, basis: str = "prose") -> Finding:
    """A finding that rests on one message."""
    return Finding(decision, post.author, post.created_at, basis, post.ref, evidence)


def from_stance(decision: str, post: Post) -> Finding:
    """A finding that rests on a message's stance."""
    return shown_by(decision, post, standings.evidence(post), post.verdict.basis)

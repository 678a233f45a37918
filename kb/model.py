"""The vocabularies of the public columns, and the rows that several packages share.

A vocabulary's repr is also a list in SQL, as in `f"decision IN {LANDED}"`.
"""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

DECISIONS = (
    "merged", "reverted", "approved", "changes_requested", "rejected",
    "withdrawn", "superseded", "closed", "undecided",
)  # fmt: skip
LANDED = ("merged", "reverted")
STILL_OPEN = ("undecided", "approved", "changes_requested")
OUTCOMES = ("accepted", "declined", "deferred", "answered", "open", "unknown")
# What one message says of a change.
STANCES = ("applied", "approve", "reject", "changes", "concept", "none")
# Where a reviewer stands in the end, the weightiest first. `stale` is a sign-off of an earlier revision.
STANDINGS = ("applied", "approve", "stale", "reject", "changes", "addressed", "concept", "none")
# Where an open proposal stands. `changed` was signed off, but has been changed since.
TRIAGE_STATUSES = ("ready", "changed", "reviewer", "disputed", "author", "quiet")
ROLES = ("author", "reviewer", "bot")
CORRECTION_KINDS = ("decision", "outcome", "topic", "same_topic", "same_person")

# Kinds of discussion: those that put code up for review, and those that live on a list or a forum.
CHANGE_KINDS = ("pull_request", "merge_request", "change", "revision", "patch")
POSTING_KINDS = ("patch", "rfc")
MAILED_KINDS = (*POSTING_KINDS, "thread")
# Those that propose something to be accepted, and those that only talk.
PROPOSING_KINDS = (*CHANGE_KINDS, "rfc")
CONVERSATION_KINDS = ("issue", "thread")
# Author associations: those with a part in the project, and those whom the platform knows to have none yet.
INSIDERS = ("owner", "member", "collaborator")
OUTSIDERS = ("none", "first_time")
# Reasons for hiding a message that disown it. One that is hidden as outdated or resolved was still meant.
DISOWNED = ("spam", "abuse", "off_topic", "low_quality")


class Finding(NamedTuple):
    """A decision or an outcome with its evidence: the columns of `decisions` after `discussion` and `thread`."""

    decision: str
    decided_by: str | None = None
    decided_at: str | None = None
    basis: str = "inferred"
    evidence_ref: str | None = None
    evidence: str | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """A row of `corrections`. The value of a `topic` correction is the topics, parted by commas."""

    kind: str
    subject: str
    value: str
    reason: str | None
    created_at: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    """A sentence as it was written, and the message that holds it. What is unknown is None."""

    text: str | None = None
    ref: str | None = None
    url: str | None = None
    author: str | None = None
    created_at: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruling:
    """A discussion's decision. `evidence` may lie in another discussion, such as the revert."""

    decision: str
    basis: str
    decided_by: str | None
    decided_at: str | None
    evidence: Quote | None
    evidence_discussion: str | None


@dataclass(frozen=True, slots=True)
class JsonResult:
    """A result that a command prints with `--json`."""

    def as_dict(self) -> dict[str, Any]:
        """Its fields as plain dicts and lists."""
        return asdict(self)

"""A discussion in a few quoted sentences."""

from dataclasses import dataclass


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
    """The decision. `evidence` may lie in another discussion, such as the revert."""

    decision: str
    basis: str
    decided_by: str | None
    decided_at: str | None
    evidence: Quote | None
    evidence_discussion: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """Where one reviewer stands."""

    reviewer: str
    stance: str
    comments: int
    evidence: Quote | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """Something raised, and the answer that settled it. A promise outside any thread has only an answer."""

    raised: Quote | None
    answer: Quote | None
    thread: str | None = None
    path: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Related:
    """A discussion that this one `supersedes`, `reverts` or `relands`, or that it was `superseded by`,
    `reverted by` or `relanded by`. `title` and `decision` are None if it is not stored."""

    relation: str
    key: str
    title: str | None
    decision: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Digest:
    """What was proposed, what was decided, who stands where, and what is left."""

    proposal: Quote | None
    decision: Ruling
    related: tuple[Related, ...]
    reviewers: tuple[Standing, ...]
    declined: tuple[Point, ...]
    follow_ups: tuple[Point, ...]
    open: tuple[Point, ...]

"""What `show`, `status` and `triage` return."""

from dataclasses import dataclass
from typing import Any

from ingest.items import Failure
from kb.model import JsonResult, Quote, Ruling


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """Where one reviewer stands, as of which revision, and on whom an objection waits."""

    reviewer: str
    stance: str
    comments: int
    evidence: Quote | None
    revision: int | None
    waits_on: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """Something raised, and the answer that it got. A promise that says what is put off may have only an answer."""

    raised: Quote | None
    answer: Quote | None
    thread: str | None = None
    path: str | None = None
    line: int | None = None
    waits_on: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Related:
    """A tie to another discussion, such as `supersedes` or `fixed by`. `title` and `decision` need it to be stored."""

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
    # Only of an issue or a plain thread, which have no reviewers: how it opens, the first and the last
    # reply by others before it was closed, and who replied.
    opening: Quote | None = None
    replies: tuple[Quote, ...] = ()
    participants: tuple[str, ...] = ()


@dataclass(frozen=True)
class RemarkView:
    """One point of a message, with the quoted text that it answers."""

    ref: str
    thread: str | None
    quote: str | None
    text: str


@dataclass(frozen=True)
class MessageView:
    """One message of a discussion.

    `text` is the writer's own words; `body` is all that they sent; `diff` the patch that came with it.
    """

    ref: str
    parent: str | None
    # Who wrote `parent`, and the subject of the mailed patch that this message stands under.
    in_reply_to: str | None
    on_patch: str | None
    author: str | None
    display_name: str | None
    role: str
    association: str | None
    kind: str
    created_at: str | None
    url: str | None
    subject: str | None
    stance: str
    action: str | None
    revision: int | None
    # The score under each label, such as Code-Review.
    votes: dict[str, int]
    # Why the platform hides it, if it does.
    hidden: str | None
    text: str
    body: str
    markdown: bool
    diff: str | None
    remarks: list[RemarkView]


@dataclass(frozen=True)
class ThreadView:
    """One thread of a discussion.

    `messages` are the refs of those that take part, in order; the first raised the point.
    """

    ref: str
    path: str | None
    line: int | None
    side: str | None
    function: str | None
    hunk: str | None
    point: str | None
    outcome: str
    resolved: bool | None
    outdated: bool | None
    messages: list[str]


@dataclass(frozen=True)
class RevisionView:
    """A push or a patch set."""

    number: int
    sha: str | None
    created_at: str | None
    forced: bool


@dataclass(frozen=True)
class Mention:
    """A discussion that names this one, or is named by it. If it is not stored, only `key` is known."""

    key: str
    title: str | None
    decision: str | None


@dataclass(frozen=True)
class DiscussionView(JsonResult):
    """A discussion with its digest, messages and threads.

    `origins` are the sources that gave it. Other versions, reverts and fixes are in `digest.related`.
    """

    key: str
    project: str | None
    kind: str
    number: int | None
    title: str | None
    url: str | None
    author: str | None
    draft: bool
    created_at: str | None
    updated_at: str | None
    state: str | None
    state_reason: str | None
    decision: str
    base_branch: str | None
    merge_commit: str | None
    version: int | None
    # Where it stands among its proposal's versions, such as "version 3 of 16; landed as v16".
    version_summary: str | None
    labels: list[str]
    topics: list[str]
    # Those of `topics` that no tag, label or path states.
    inferred_topics: list[str]
    files: list[str]
    origins: list[str]
    mentions: list[Mention]
    mentioned_by: list[Mention]
    digest: Digest
    revisions: list[RevisionView]
    messages: list[MessageView]
    threads: list[ThreadView]


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenProposal:
    """A proposal that has not ended, and whose turn it is: the `author`'s, a `reviewer`'s or a `maintainer`'s."""

    key: str
    project: str | None
    title: str | None
    url: str | None
    author: str | None
    status: str
    waits_on: str
    # When the turn began, and how many days before `Triage.as_of` that was.
    since: str | None
    days: int | None
    # What shows it, such as "pushed revision 3". `evidence` has who did that, and their words if there were any.
    reason: str
    evidence: Quote | None
    reviewers: tuple[str, ...]
    signed_off_by: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fulfilment:
    """A later discussion, or with `commit` a commit, that seems to do what was promised."""

    key: str | None
    commit: str | None = None
    title: str | None
    url: str | None = None
    decision: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class FollowUp:
    """Work that was put off when the change `key` landed. `point` says what, where `promise` does not."""

    key: str
    title: str | None
    promise: Quote
    point: str | None
    raised_by: str | None
    path: str | None
    line: int | None
    kept_by: Fulfilment | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Triage(JsonResult):
    """The open proposals and the promised follow-ups.

    `as_of` is the file's last activity. `older` counts the mailed proposals left out as silent since `since`.
    """

    as_of: str | None
    since: str | None
    proposals: tuple[OpenProposal, ...]
    follow_ups: tuple[FollowUp, ...]
    older: int
    notices: tuple[str, ...]


@dataclass(frozen=True)
class SourceStatus:
    """A remembered source."""

    name: str
    project: str | None
    # The `since`, `topics` and `paths` of each way in which it was narrowed; none if it is taken whole.
    scopes: list[dict[str, Any]]
    inputs: int
    synced_at: str | None
    failures: list[Failure]


@dataclass(frozen=True)
class Status(JsonResult):
    """What a file holds, and its sources.

    `unfinished` is true after an interrupted run. `problems` is None unless a check was asked for.
    """

    format: int
    size: int
    counts: dict[str, int]
    projects: dict[str, int]
    oldest: str | None
    newest: str | None
    model: str | None
    embedded: float
    unfinished: bool
    sources: list[SourceStatus]
    problems: list[str] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class LandedCommit:
    """A patch or a merge that is known to have landed, with its commit's id where that is known."""

    subject: str | None
    sha: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class HistoryStep:
    """One discussion in the history of a proposal."""

    key: str
    # `version`; before those `issue`, `rfc` or `thread`; after them `revert`, `reland`, `cherry_pick` or `fix`.
    role: str
    # What people call it, such as `v3` or `#831`.
    label: str
    title: str | None
    url: str | None
    project: str | None
    author: str | None
    created_at: str | None
    decision: Ruling
    # The weightiest thing that a reviewer held against a version that did not land.
    objection: Quote | None
    # What its author says has changed since the version before.
    changes: tuple[Quote, ...]
    # The subjects of the patches that are new since that version, and of those that are gone.
    added: tuple[str, ...]
    dropped: tuple[str, ...]
    patches: int
    landed: tuple[LandedCommit, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class History(JsonResult):
    """A proposal from first to last. `key` is the discussion asked for, and `proposal` the version that counts."""

    key: str
    proposal: str
    title: str | None
    # Where `key` stands and how it all ended, such as "version 3 of 16; landed as v16".
    summary: str
    steps: tuple[HistoryStep, ...]
    # If a query was given in place of a key: the query, and the proposals that match it next best.
    query: str | None = None
    other_matches: tuple[Mention, ...] = ()

"""What every parser yields. A value that the input does not give is None, never a guess.

Times are `YYYY-MM-DDTHH:MM:SSZ`, or `YYYY-MM-DD` where the zone is unknown.
"""

from typing import Literal

from msgspec import Struct

DiscussionKind = Literal["pull_request", "merge_request", "change", "revision", "patch", "rfc", "thread", "issue"]
MessageKind = Literal["description", "comment", "review", "inline", "mail", "recovered", "event"]
State = Literal["open", "closed", "merged", "abandoned"]
# What the platform itself recorded with a message, as opposed to what its words say.
Action = Literal[
    "approved", "changes_requested", "dismissed", "opened", "pushed", "edited",
    "closed", "reopened", "merged", "abandoned", "reverted", "draft", "ready",
]  # fmt: skip
# A writer's place in the project, as the platform gave it when it was asked.
Association = Literal["owner", "member", "collaborator", "contributor", "first_time", "none"]
StateReason = Literal["completed", "not_planned", "duplicate"]
LinkKind = Literal["fixes", "fixed_by", "duplicates", "reverts", "cherry_picks", "supersedes", "mentions"]

BETWEEN_REMARKS = "\n\n"


class _Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """Most fields are empty in most records, and none can be part of a cycle."""


class Person(_Record, frozen=True, kw_only=True):
    """Someone as one input names them. `address` is in lower case, and never a list's or a robot's."""

    login: str | None = None
    name: str | None = None
    address: str | None = None
    is_bot: bool = False
    # The server that `login` belongs to. A parser may leave it out where it is the discussion's own.
    host: str | None = None


class Code(_Record, frozen=True, kw_only=True):
    """The code that a remark is about. The line commented on is the hunk's last."""

    path: str | None = None
    line: int | None = None
    function: str | None = None
    hunk: str | None = None
    # Whether `line` counts in the file as it was before the change, or after it.
    side: Literal["old", "new"] | None = None


class Remark(_Record, frozen=True, kw_only=True):
    """One point in the writer's own words, with the quoted prose or the code that it answers."""

    text: str
    quote: str | None = None
    code: Code | None = None


class Commit(_Record, frozen=True, kw_only=True):
    """A commit of a pull request, or a mailed patch. `text` is its message after the subject."""

    sha: str | None = None
    subject: str | None = None
    text: str | None = None
    diff: str | None = None
    # `diffs.patch_id(diff)`. A parser may leave it to the store; plain mail has it ready, to spare the one writer.
    patch_id: str | None = None


class Revision(_Record, frozen=True, kw_only=True):
    """One push, force-push or patch set. `number` is given only where the platform numbers them."""

    number: int | None = None
    sha: str | None = None
    created_at: str | None = None
    forced: bool = False


class Vote(_Record, frozen=True):
    """A score under a label, such as Gerrit's Code-Review +2. The value 0 takes an earlier one back."""

    label: str
    value: int


class Link(_Record, frozen=True):
    """A tie that the platform recorded, from this discussion to another's key."""

    kind: LinkKind
    target: str


class Message(_Record, frozen=True, kw_only=True):
    """One mail, post or comment.

    `ref` is the forge's web URL, else its id, else the Message-ID. It is None for a comment that a
    robot relayed without naming it: the store then matches it to other copies, or makes one up.
    """

    kind: MessageKind
    ref: str | None = None
    parent: str | None = None
    author: Person | None = None
    created_at: str | None = None
    updated_at: str | None = None
    url: str | None = None
    subject: str | None = None
    # As written, quotes and all, for display. Without the patch, which is in `commit`.
    body: str = ""
    markdown: bool = False
    remarks: tuple[Remark, ...] = ()
    # For an inline comment: where it is, even if it has no words of its own.
    code: Code | None = None
    resolved: bool | None = None
    action: Action | None = None
    commit: Commit | None = None
    deleted: bool = False
    association: Association | None = None
    # The revision that it was written on, by number or by commit: whichever the platform gives.
    revision: int | None = None
    sha: str | None = None
    # For an inline comment: whether a later revision changed the lines that it is about.
    outdated: bool | None = None
    # Why the platform hides it, such as `spam`, `abuse`, `off_topic`, `outdated`, `resolved` or `duplicate`.
    hidden: str | None = None
    votes: tuple[Vote, ...] = ()

    @property
    def text(self) -> str:
        """The writer's own words."""
        return BETWEEN_REMARKS.join(remark.text for remark in self.remarks)


class Envelope(_Record, frozen=True, kw_only=True):
    """What threading needs of a mail. Ids are without their brackets."""

    message_id: str | None = None
    # Oldest first; the parent is the last.
    references: tuple[str, ...] = ()
    is_reply: bool = False
    # The subject without "Re:" and without any leading bracketed tag: equal in all copies of a mail.
    bare_subject: str = ""
    # Those tags, without their brackets.
    tags: tuple[str, ...] = ()
    # From "[PATCH v2 3/7]", also in a reply. A cover letter is part 0; a lone patch has neither number.
    version: int | None = None
    part: int | None = None
    parts: int | None = None
    resend: bool = False
    # Other Message-IDs that replies may name, such as the original's where a list wrapped the mail in a new one.
    aliases: tuple[str, ...] = ()


class Discussion(_Record, frozen=True, kw_only=True):
    """What one input shows of one discussion: all of a pull request, or a single mail of a thread.

    `key` is None for plain mail, which is threaded by its `envelope`; such a record holds that one
    mail. Mail from a robot has both, so that people's replies to it join the same discussion.
    """

    kind: DiscussionKind
    key: str | None = None
    envelope: Envelope | None = None
    project: str | None = None
    number: int | None = None
    # Without "Re:", list tags, "[PATCH ...]" and "(PR #N)"; with topic tags such as "[AMDGPU]".
    title: str | None = None
    url: str | None = None
    author: Person | None = None
    draft: bool | None = None
    created_at: str | None = None
    # When the fields of this record held. Of two that disagree, the later wins.
    updated_at: str | None = None
    state: State | None = None
    closed_at: str | None = None
    closed_by: Person | None = None
    base_branch: str | None = None
    merge_commit: str | None = None
    labels: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    messages: tuple[Message, ...] = ()
    # The kinds of message that this snapshot lists in full: one that it lacks has been deleted.
    complete: tuple[MessageKind, ...] = ()
    # The platform's own ids, which outlast a rename or a transfer. Each is unique on its host.
    platform_id: str | None = None
    repository_id: str | None = None
    state_reason: StateReason | None = None
    # Gerrit's `Change-Id`, which cherry-picks of a change share.
    change_id: str | None = None
    revisions: tuple[Revision, ...] = ()
    links: tuple[Link, ...] = ()

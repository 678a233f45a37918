"""A discussion's row, messages, commits and revisions, and what they show of the time after a message."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from ingest import references
from kb.derive.verdicts import Exchange, StanceInput, Verdict
from kb.model import MAILED_KINDS
from kb.text import phrases

T = TypeVar("T")

_REPLIES_READ = 3
_RELENTING = {"withdraws", "elsewhere"}


class TimelineMessage(Struct, gc=False):
    """A row of `messages` with its stance. A co-author of a mailed series has the role `author`."""

    ref: str
    position: int
    parent: str | None
    author: str | None
    created_at: str | None
    subject: str | None
    text: str
    role: str
    kind: str
    action: str | None
    association: str | None
    revision: int | None
    sha: str | None
    stored_stance: str
    stance_input: StanceInput
    verdict: Verdict


class TimelineCommit(NamedTuple):
    """A row of `commits`, without the diff."""

    message: str | None
    sha: str | None
    subject: str | None
    patch_id: str | None
    text: str | None


class TimelineRevision(NamedTuple):
    """A row of `revisions`."""

    number: int
    sha: str | None
    created_at: str | None


class TimelineThread(NamedTuple):
    """A row of `threads`, with the message of each turn."""

    ref: str
    on_code: bool
    outdated: bool | None
    exchange: Exchange
    messages: list[TimelineMessage]

    @property
    def is_review(self) -> bool:
        """Whether it is about a change. On a forge, a thread that is not on code is talk that quotes other talk."""
        first = self.messages[0]
        return first.stance_input.on_change and (self.on_code or first.kind in ("inline", "mail"))


@dataclass(eq=False)
class Timeline:
    """One discussion. `messages` are in order of writing, without those that the platform hides as spam or abuse."""

    key: str
    project: str | None
    kind: str
    title: str | None
    url: str | None
    author: str | None
    created_at: str | None
    state: str | None
    closed_at: str | None
    closed_by: str | None
    version: int | None
    merge_commit: str | None
    draft: bool
    state_reason: str | None
    base_branch: str | None
    change_id: str | None
    labels: list[str]
    # Whether each file is known to be changed, and not only commented on.
    files: dict[str, bool]
    messages: list[TimelineMessage]
    commits: list[TimelineCommit]
    revisions: list[TimelineRevision]
    # The answers of `remembered` rules.
    known: dict[object, Any] = field(default_factory=dict)
    _names: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def opening(self) -> TimelineMessage | None:
        """The description, cover letter or first mail, if it is stored."""
        for message in self.messages:
            if message.kind == "description":
                return message
        first = self.messages[0] if self.messages else None
        return first if first and first.kind == "mail" and first.author == self.author else None

    @cached_property
    def patches(self) -> list[TimelineCommit]:
        """The commits that are proposed, and not the diffs that replies suggest."""
        return [commit for commit in self.commits if commit.subject]

    @cached_property
    def authors_last(self) -> TimelineMessage | None:
        """The last thing that the author did, after opening the discussion."""
        own = (each for each in reversed(self.messages) if each.role == "author" and each is not self.opening)
        return next(own, None)

    @cached_property
    def may_have_merged(self) -> bool:
        """Whether it was approved and then closed by a notice, which reads the same for a merge."""
        return {"approved", "closed"} <= {message.action for message in self.messages}

    def pushed_since(self, message: TimelineMessage) -> bool | None:
        """Whether the code changed after a message was written; None if the input does not show that."""
        pushes = self._pushes
        if not pushes:
            return False if self.is_mailed else None
        last = pushes[-1]
        if last.created_at is None and len(pushes) == 1:
            return message.sha != last.sha if message.sha and last.sha else False if self.is_mailed else None
        if message.revision:
            return message.revision < last.number
        if len(pushes) == 1:
            return False
        return message.created_at < last.created_at if message.created_at and last.created_at else None

    @cached_property
    def _pushes(self) -> list[TimelineRevision]:
        # A platform may make one more revision itself, by rebasing as it merges.
        end = self.closed_at if self.state == "merged" else None
        return [each for each in self.revisions if not (end and each.created_at and each.created_at >= end)]

    def authors_replies(self, message: TimelineMessage) -> list[TimelineMessage]:
        """What the author wrote after a message."""
        return self._by_author[bisect_right(self._by_author, message.position, key=lambda each: each.position) :]

    def answers_to(self, message: TimelineMessage) -> set[str]:
        """The cues in the first few things that the author wrote after a message."""
        return {
            name for reply in self.authors_replies(message)[:_REPLIES_READ] for name in phrases.affirmed(reply.text)
        }

    def is_to_author(self, message: TimelineMessage) -> bool:
        """Whether a message reviews the author's change, and does not only answer another reviewer's mail."""
        if not self.is_mailed:
            return message.stance_input.on_change
        return bool(self.author and self.patches) and self._roles.get(message.parent, "author") == "author"

    @cached_property
    def _roles(self) -> dict[str | None, str]:
        return {each.ref: each.role for each in self.messages}

    def replies_to(self, message: TimelineMessage) -> list[TimelineMessage]:
        """The messages that have this one as their parent."""
        return self._replies.get(message.ref, [])

    def others_replies(self, message: TimelineMessage) -> list[TimelineMessage]:
        """Other reviewers' replies to a mail, which may answer it for the author."""
        replies = self.replies_to(message)
        return [each for each in replies if each.role == "reviewer" and each.author != message.author]

    @cached_property
    def _replies(self) -> dict[str | None, list[TimelineMessage]]:
        replies = defaultdict(list)
        for each in self.messages:
            replies[each.parent].append(each)
        return replies

    def has_moved_on(self, message: TimelineMessage) -> bool:
        """Whether a message's writer later let a point go, or spoke of the change as done elsewhere."""
        return self._last_relenting.get(message.author, -1) > message.position

    @cached_property
    def _last_relenting(self) -> dict[str | None, int]:
        reviews = (each for each in self.messages if each.role == "reviewer" and each.kind != "inline")
        return {each.author: each.position for each in reviews if phrases.affirmed(each.text) & _RELENTING}

    @cached_property
    def _by_author(self) -> list[TimelineMessage]:
        own = (each for each in self.messages if each.role == "author" and each.text)
        return [each for each in own if not self.proposes(each) or self._roles.get(each.parent) == "reviewer"]

    def signed_off_since(self, message: TimelineMessage) -> bool:
        """Whether a message's writer signed the change off, in it or later."""
        return self._last_sign_offs.get(message.author or message.ref, -1) >= message.position

    @cached_property
    def _last_sign_offs(self) -> dict[str, int]:
        signed = (each for each in self.messages if each.verdict.label in ("approve", "applied"))
        return {each.author or each.ref: each.position for each in signed}

    def names_in(self, text: str) -> list[str]:
        """The keys and Message-IDs of the other discussions that a text names."""
        if text not in self._names:
            self._names[text] = references.find(text, self.key, self.project)
        return self._names[text]

    def proposes(self, message: TimelineMessage) -> bool:
        """Whether a message is the proposal or one of its patches, and so no word on its fate."""
        return message is self.opening or self._parts.get(message.ref) == message.ref

    def part_of(self, message: TimelineMessage) -> str | None:
        """The ref of the mailed patch under which a message stands. None under a cover letter."""
        return self._parts.get(message.ref)

    @cached_property
    def _parts(self) -> dict[str | None, str]:
        parts: dict[str | None, str] = {each.message: each.message for each in self.patches if each.message}
        for message in self.messages:
            if message.ref not in parts and message.parent in parts:
                parts[message.ref] = parts[message.parent]
        return parts

    @property
    def is_mailed(self) -> bool:
        """Whether it lives on a list, where no platform keeps its state."""
        return self.kind in MAILED_KINDS


def remembered(rule: Callable[[Timeline], T]) -> Callable[[Timeline], T]:
    """The rule, worked out once for each timeline. Its callers must not change the answer."""

    @wraps(rule)
    def recall(timeline: Timeline) -> T:
        if rule not in timeline.known:
            timeline.known[rule] = rule(timeline)
        answer: T = timeline.known[rule]
        return answer

    return recall

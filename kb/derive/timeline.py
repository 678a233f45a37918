"""A discussion as the rules see it: its row, its messages with their stances, its commits and its revisions."""

import json
import re
import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ingest import references
from kb.derive import stances
from kb.derive.verdicts import Exchange, StanceInput, Turn, Verdict
from kb.model import DISOWNED, MAILED_KINDS
from kb.text import phrases

_NUMBERED_PATCH = re.compile(r"(?:\[[^\]]*\]\s*)*?\[[^\]]*\d/\d")
_CO_AUTHOR = re.compile(r'^co-(?:developed|authored)-by: *"?([^<"\n]+?)"? *<', re.I | re.M)
_REPLIES_READ = 3
_RELENTING = {"withdraws", "elsewhere"}


class TimelineMessage(NamedTuple):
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

    @property
    def said(self) -> StanceInput:
        return self.stance_input


Post = TimelineMessage


class TimelineCommit(NamedTuple):
    """A row of `commits`, without the diff."""

    message: str | None
    sha: str | None
    subject: str | None
    patch_id: str | None
    text: str | None


Commit = TimelineCommit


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


@dataclass(frozen=True)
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

    @property
    def posts(self) -> list[TimelineMessage]:
        return self.messages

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
        # A platform may make one more revision itself, by rebasing as it merges.
        end = self.closed_at if self.state == "merged" else None
        pushes = [each for each in self.revisions if not (end and each.created_at and each.created_at >= end)]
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
        return bool(self.patches) and self._roles.get(message.parent, "author") == "author"

    @cached_property
    def _roles(self) -> dict[str | None, str]:
        return {each.ref: each.role for each in self.messages}

    def was_taken_up(self, message: TimelineMessage) -> bool:
        """Whether another reviewer replied to a mail, and so may have answered it for the author."""
        return bool(self._repliers.get(message.ref, set()) - {message.author})

    @cached_property
    def _repliers(self) -> dict[str | None, set[str | None]]:
        repliers = defaultdict(set)
        for each in self.messages:
            if each.role == "reviewer":
                repliers[each.parent].add(each.author)
        return repliers

    def has_moved_on(self, message: TimelineMessage) -> bool:
        """Whether a message's writer later let a point go, or spoke of the change as done elsewhere."""
        return self._last_relenting.get(message.author, -1) > message.position

    @cached_property
    def _last_relenting(self) -> dict[str | None, int]:
        reviews = (each for each in self.messages if each.role == "reviewer" and each.kind != "inline")
        return {each.author: each.position for each in reviews if phrases.affirmed(each.text) & _RELENTING}

    @cached_property
    def _by_author(self) -> list[TimelineMessage]:
        return [each for each in self.messages if each.role == "author" and each.text and not self.proposes(each)]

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

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {}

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


def load(db: sqlite3.Connection, key: str) -> Timeline | None:
    """The discussion with its stances judged afresh, or None if it is not stored."""
    row = db.execute(
        """SELECT key, project, kind, title, url, author, created_at, state, closed_at, closed_by, version,
                  merge_commit, draft, state_reason, base_branch, change_id, labels FROM discussions WHERE key = ?""",
        [key],
    ).fetchone()
    if row is None:
        return None
    kind = row[2]
    query = "SELECT message, sha, subject, patch_id, text FROM commits WHERE discussion = ? ORDER BY position"
    commits = list(map(TimelineCommit._make, db.execute(query, [key])))
    files = db.execute("SELECT path, basis = 'changed' FROM discussion_files WHERE discussion = ? ORDER BY 1", [key])
    revisions = db.execute("SELECT number, sha, created_at FROM revisions WHERE discussion = ? ORDER BY 1", [key])
    co_authors = _co_authors(db, commits) if kind in MAILED_KINDS else ()
    messages = _messages(db, key, kind not in ("thread", "issue"), co_authors)
    rest = json.loads(row[-1]), dict(files), messages, commits, list(map(TimelineRevision._make, revisions))
    return Timeline(*(row[:-1] + rest))


def threads(db: sqlite3.Connection, timeline: Timeline) -> Iterator[TimelineThread]:
    """The discussion's threads, ready to be judged. One that a hidden message began has no turns."""
    heads = db.execute(
        "SELECT ref, message, coalesce(path, hunk) NOT NULL, outdated, resolved FROM threads WHERE discussion = ?",
        [timeline.key],
    ).fetchall()
    if not heads:
        return
    messages = {message.ref: message for message in timeline.messages}
    rows = db.execute(
        """SELECT r.thread, r.message, r.text FROM messages m JOIN remarks r ON r.message = m.ref
           WHERE m.discussion = ? AND r.thread IS NOT NULL ORDER BY r.thread, m.position, r.position""",
        [timeline.key],
    )
    remarks = {
        ref: [(messages[message], text) for _, message, text in group if message in messages]
        for ref, group in groupby(rows, lambda row: row[0])
    }
    for ref, first, on_code, outdated, resolved in heads:
        own = remarks.get(ref, []) if first in messages else []
        turns = tuple(Turn(text=text, role=by.role, speaker=by.author, stance=by.verdict.label) for by, text in own)
        exchange = Exchange(turns=turns, resolved=_flag(resolved), author_known=timeline.author is not None)
        yield TimelineThread(ref, bool(on_code), _flag(outdated), exchange, [message for message, _ in own])


def _flag(value: int | None) -> bool | None:
    return None if value is None else bool(value)


def _co_authors(db: sqlite3.Connection, commits: list[TimelineCommit]) -> set[str]:
    """Whoever sent a numbered patch of the series, or is credited with developing one."""
    patches = [commit for commit in commits if commit.subject]
    names = {name for patch in patches for name in _CO_AUTHOR.findall(patch.text or "")}
    if len(patches) > 1:
        senders = db.execute(
            "SELECT author, subject FROM messages WHERE ref IN (SELECT value FROM json_each(?))",
            [json.dumps([patch.message for patch in patches])],
        )
        names.update(author for author, subject in senders if author and _NUMBERED_PATCH.match(subject or ""))
    return names


def _messages(db: sqlite3.Connection, key: str, on_change: bool, co_authors: Collection[str]) -> list[TimelineMessage]:
    rows = db.execute(
        """SELECT ref, parent, author, created_at, subject, text, role, kind, action, association, revision, sha,
                  stance, hidden, (SELECT quote FROM remarks WHERE message = m.ref ORDER BY position LIMIT 1)
           FROM messages m WHERE discussion = ? ORDER BY position""",
        [key],
    )
    votes = dict(db.execute("SELECT message, value FROM votes WHERE discussion = ? AND label = 'Code-Review'", [key]))
    messages: list[TimelineMessage] = []
    labels: dict[str, str] = {}
    replies: set[str] = set()
    last = None
    for ref, parent, author, at, subject, text, role, kind, action, association, *rest, hidden, quote in rows:
        if hidden in DISOWNED:
            continue
        role = "author" if role == "reviewer" and author in co_authors else role
        given = StanceInput(
            text=text, role=role, kind=kind, action=action, association=association, vote=votes.get(ref), quote=quote,
            on_change=on_change, follows=labels.get(parent, last), in_exchange=parent in replies,
        )  # fmt: skip
        verdict = stances.judge(given)
        labels[ref] = verdict.label
        if kind == "inline" or (subject or "")[:3].lower() == "re:":
            replies.add(ref)
        if role != "bot" and kind != "event":
            last = verdict.label
        columns = ref, len(messages), parent, author, at, subject, text, role, kind, action, association, *rest
        messages.append(TimelineMessage._make((*columns, given, verdict)))
    return messages

"""A discussion as the rules see it: its row, its messages with their stances, and its commits."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ingest import references
from kb.derive import stances
from kb.derive.verdicts import Exchange, Said, Turn, Verdict
from kb.model import MAILED_KINDS


class Post(NamedTuple):
    """A row of `messages`, with what its stance was judged from and the verdict."""

    ref: str
    position: int
    parent: str | None
    author: str | None
    created_at: str | None
    subject: str | None
    stored_stance: str
    said: Said
    verdict: Verdict


class Commit(NamedTuple):
    """A row of `commits`, without the diff."""

    message: str | None
    sha: str | None
    subject: str | None
    patch_id: str | None
    text: str | None


class Thread(NamedTuple):
    """A row of `threads`, with the message of each turn."""

    ref: str
    stored_outcome: str
    exchange: Exchange
    posts: list[Post]


@dataclass(frozen=True)
class Timeline:
    """One discussion. `posts` are in order of writing."""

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
    posts: list[Post]
    commits: list[Commit]

    @cached_property
    def opening(self) -> Post | None:
        """The description, cover letter or first mail, if it is stored."""
        for post in self.posts:
            if post.said.kind == "description":
                return post
        first = self.posts[0] if self.posts else None
        return first if first and first.said.kind == "mail" and first.author == self.author else None

    @cached_property
    def patches(self) -> list[Commit]:
        """The commits that are proposed, and not the diffs that replies suggest."""
        return [commit for commit in self.commits if commit.subject]

    @cached_property
    def authors_last(self) -> Post | None:
        """The last thing that the author did, after opening the discussion."""
        own = (post for post in reversed(self.posts) if post.said.role == "author" and post is not self.opening)
        return next(own, None)

    @cached_property
    def may_have_merged(self) -> bool:
        """Whether it was approved and then closed by a notice, which reads the same for a merge."""
        return {"approved", "closed"} <= {post.said.action for post in self.posts}

    def names_in(self, text: str) -> list[str]:
        """The keys and Message-IDs of the other discussions that a text names."""
        if text not in self._names:
            self._names[text] = references.find(text, self.key, self.project)
        return self._names[text]

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {}

    def proposes(self, post: Post) -> bool:
        """Whether a message is the proposal or one of its patches, and so no word on its fate."""
        return post is self.opening or self._parts.get(post.ref) == post.ref

    def part_of(self, post: Post) -> str | None:
        """The ref of the mailed patch under which a message stands. None under a cover letter."""
        return self._parts.get(post.ref)

    @cached_property
    def _parts(self) -> dict[str | None, str]:
        parts: dict[str | None, str] = {each.message: each.message for each in self.patches if each.message}
        for post in self.posts:
            if post.ref not in parts and post.parent in parts:
                parts[post.ref] = parts[post.parent]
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
    commits = db.execute(
        "SELECT message, sha, subject, patch_id, text FROM commits WHERE discussion = ? ORDER BY position",
        [key],
    )
    files = db.execute("SELECT path, basis = 'changed' FROM discussion_files WHERE discussion = ? ORDER BY 1", [key])
    rest = json.loads(row[-1]), dict(files), _posts(db, key, row[2] != "thread"), list(map(Commit._make, commits))
    return Timeline(*(row[:-1] + rest))


def threads(db: sqlite3.Connection, timeline: Timeline) -> Iterator[Thread]:
    """The discussion's threads, ready to be judged."""
    heads = db.execute("SELECT ref, outcome, resolved FROM threads WHERE discussion = ?", [timeline.key]).fetchall()
    if not heads:
        return
    posts = {post.ref: post for post in timeline.posts}
    rows = db.execute(
        """SELECT r.thread, r.message, r.text FROM messages m JOIN remarks r ON r.message = m.ref
           WHERE m.discussion = ? AND r.thread IS NOT NULL ORDER BY r.thread, m.position, r.position""",
        [timeline.key],
    )
    remarks = {ref: [(posts[row[1]], row[2]) for row in group] for ref, group in groupby(rows, lambda r: r[0])}
    for ref, outcome, resolved in heads:
        said = remarks.get(ref, [])
        turns = tuple(
            Turn(text=text, role=post.said.role, speaker=post.author, stance=post.verdict.label) for post, text in said
        )
        exchange = Exchange(
            turns=turns, resolved=None if resolved is None else bool(resolved), author_known=timeline.author is not None
        )
        yield Thread(ref, outcome, exchange, [post for post, _ in said])


def _posts(db: sqlite3.Connection, key: str, on_change: bool) -> list[Post]:
    rows = db.execute(
        """SELECT ref, parent, author, created_at, subject, stance, text, role, kind, action,
                  (SELECT quote FROM remarks WHERE message = m.ref ORDER BY position LIMIT 1)
           FROM messages m WHERE discussion = ? ORDER BY position""",
        [key],
    )
    posts: list[Post] = []
    labels: dict[str, str] = {}
    replies: set[str] = set()
    last = None
    for ref, parent, author, created_at, subject, stored, text, role, kind, action, quote in rows:
        follows = labels.get(parent, last)
        said = Said(
            text=text,
            role=role,
            kind=kind,
            action=action,
            quote=quote,
            on_change=on_change,
            follows=follows,
            in_exchange=parent in replies,
        )
        verdict = stances.judge(said)
        labels[ref] = verdict.label
        if kind == "inline" or (subject or "")[:3].lower() == "re:":
            replies.add(ref)
        if role != "bot" and kind != "event":
            last = verdict.label
        posts.append(Post(ref, len(posts), parent, author, created_at, subject, stored, said, verdict))
    return posts

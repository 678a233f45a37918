"""Reads a discussion's timeline and threads from the file, and judges each message's stance on the way."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from kb.derive import stances
from kb.derive.timeline.model import Timeline, TimelineCommit, TimelineMessage, TimelineRevision, TimelineThread
from kb.derive.verdicts import Exchange, StanceInput, Turn, Verdict
from kb.model import CONVERSATION_KINDS, DISOWNED, MAILED_KINDS
from kb.store.select import REMARK_TEXT
from kb.text import phrases

_NUMBERED_PATCH = re.compile(r"(?:\[[^\]]*\]\s*)*?\[[^\]]*\d/\d")
_CO_AUTHOR = re.compile(r'\nco-(?:developed|authored)-by: *"?([^<"\n]+?)"? *<', re.I)
_MESSAGES_AT_ONCE = 500
_UNJUDGED = Verdict("none")


def batches(db: sqlite3.Connection, keys: Iterable[str]) -> Iterator[list[Timeline]]:
    """Those of the discussions that are stored, with stances judged afresh, a few hundred messages at a time.

    Take a whole batch through each step in turn: a step's tables fit in the processor's cache, and all steps' do not.
    """
    batch, size = [], 0
    for key in keys:
        if found := _load(db, key):
            batch.append(found)
            size += len(found.messages)
        if size >= _MESSAGES_AT_ONCE:
            yield _with_stances(batch)
            batch, size = [], 0
    yield _with_stances(batch)


def threads(db: sqlite3.Connection, timeline: Timeline) -> Iterator[TimelineThread]:
    """The discussion's threads, ready to be judged. One that a hidden message began has no turns."""
    heads = db.execute(
        """SELECT ref, message, coalesce(path, hunk_id) NOT NULL, outdated, resolved
           FROM thread_rows WHERE discussion = ?""",
        [timeline.key],
    ).fetchall()
    if not heads:
        return
    messages = {message.ref: message for message in timeline.messages}
    rows = db.execute(
        f"""SELECT t.ref, m.ref, {REMARK_TEXT} FROM thread_rows t
           CROSS JOIN remark_rows r ON r.thread = t.id CROSS JOIN messages m ON m.id = r.message
           WHERE t.discussion = ? ORDER BY t.id, r.message, r.position""",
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


def _load(db: sqlite3.Connection, key: str) -> Timeline | None:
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
    messages = _messages(db, key, kind not in CONVERSATION_KINDS, co_authors)
    rest = json.loads(row[-1]), dict(files), messages, commits, list(map(TimelineRevision._make, revisions))
    return Timeline(*(row[:-1] + rest))


def _co_authors(db: sqlite3.Connection, commits: list[TimelineCommit]) -> set[str]:
    """Whoever sent a numbered patch of the series, or is credited with developing one."""
    patches = [commit for commit in commits if commit.subject]
    names = {name for patch in patches for name in _CO_AUTHOR.findall(f"\n{patch.text}")}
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
                  stance, hidden, (SELECT quote FROM remark_rows WHERE message = m.id AND position = 0)
           FROM messages m WHERE discussion = ? ORDER BY position""",
        [key],
    )
    votes = dict(db.execute("SELECT message, value FROM votes WHERE discussion = ? AND label = 'Code-Review'", [key]))
    messages: list[TimelineMessage] = []
    replies: set[str] = set()
    for ref, parent, author, at, subject, text, role, kind, action, tie, revision, sha, stance, hidden, quote in rows:
        if hidden in DISOWNED:
            continue
        role = "author" if role == "reviewer" and author in co_authors else role
        given = StanceInput(
            text=text, role=role, kind=kind, action=action, association=tie, vote=votes.get(ref), quote=quote,
            on_change=on_change, in_exchange=parent in replies, author=author,
        )  # fmt: skip
        if kind == "inline" or (subject and subject[:3].lower() == "re:"):
            replies.add(ref)
        message = TimelineMessage(
            ref, len(messages), parent, author, at, subject, text, role, kind, action, tie, revision, sha, stance,
            given, _UNJUDGED,
        )  # fmt: skip
        messages.append(message)
    return messages


def _with_stances(batch: list[Timeline]) -> list[Timeline]:
    phrases.read_ahead(each.text for found in batch for each in found.messages if stances.is_read(each.stance_input))
    for found in batch:
        labels: dict[str | None, str] = {}
        last = None
        for message in found.messages:
            message.stance_input = replace(message.stance_input, follows=labels.get(message.parent, last))
            message.verdict = stances.judge(message.stance_input)
            labels[message.ref] = message.verdict.label
            if message.role != "bot" and message.kind != "event":
                last = message.verdict.label
    return batch

"""The rows of one assembled discussion."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

from ingest import diffs
from kb.store.assembly.model import Assembled
from kb.store.people import Directory

_LARGEST = 2**63 - 1


def insert(db: sqlite3.Connection, found: Assembled, cluster: int, digest: bytes, people: Directory) -> None:
    head = found.head
    author_identity, author, _ = people.look_up(head.author)
    closer_identity, closer, _ = people.look_up(head.closed_by)
    db.execute(
        """INSERT INTO discussions (key, project, kind, number, title, url, author, draft, created_at, updated_at,
               state, closed_at, closed_by, base_branch, merge_commit, version, labels, id, cluster, digest,
               author_identity, closer_identity)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            found.key, head.project, head.kind, _fitting(head.number), head.title, head.url, author,
            bool(head.draft), head.created_at, head.updated_at, head.state, head.closed_at, closer,
            head.base_branch, head.merge_commit, _fitting(found.version),
            json.dumps(head.labels, ensure_ascii=False), _next_id(db, "discussions"), cluster, digest,
            author_identity, closer_identity,
        ),
    )  # fmt: skip
    db.executemany(
        """INSERT INTO messages (ref, discussion, position, parent, author, role, kind, created_at, action, url,
               subject, id, identity, markdown, text, body)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        _messages(found, author, _next_id(db, "messages"), people),
    )
    db.executemany(
        """INSERT INTO threads (ref, discussion, message, path, line, function, resolved, hunk)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            (t.ref, found.key, t.message, t.code.path, _fitting(t.code.line), t.code.function, t.resolved,
             t.code.hunk)
            for t in found.threads
        ],
    )  # fmt: skip
    db.executemany(
        "INSERT INTO remarks (ref, message, position, thread, quote, text) VALUES (?, ?, ?, ?, ?, ?)",
        [(p.ref, p.message, p.position, p.thread, p.quote, p.text) for p in found.points],
    )
    db.executemany("INSERT INTO discussion_files VALUES (?, ?, ?)", _files(found))
    db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", _commits(found))


def _messages(found: Assembled, owner: str | None, first_id: int, people: Directory) -> Iterator[Sequence[object]]:
    for position, entry in enumerate(found.entries):
        message = entry.message
        identity, name, is_bot = people.look_up(message.author)
        role = "bot" if is_bot else "author" if name and name == owner else "reviewer"
        text = message.text
        yield (
            entry.ref, found.key, position, entry.parent, name, role, message.kind, message.created_at,
            message.action, message.url, message.subject, first_id + position, identity, message.markdown,
            text, None if message.body in (text, "") else message.body,
        )  # fmt: skip


def _files(found: Assembled) -> Iterator[Sequence[object]]:
    commented = {thread.code.path: "commented" for thread in found.threads if thread.code.path}
    for path, basis in (commented | dict.fromkeys(found.head.files, "changed")).items():
        yield found.key, path, basis


def _commits(found: Assembled) -> Iterator[Sequence[object]]:
    for position, (ref, commit) in enumerate(found.commits):
        patch_id = commit.patch_id or (diffs.patch_id(commit.diff) if commit.diff else None)
        yield found.key, position, ref, commit.sha, commit.subject, patch_id, commit.text, commit.diff


def delete(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    rows = [(key,) for key in keys]
    db.executemany("DELETE FROM remarks WHERE message IN (SELECT ref FROM messages WHERE discussion = ?)", rows)
    for table in ("threads", "commits", "discussion_files", "messages"):
        db.executemany(f"DELETE FROM {table} WHERE discussion = ?", rows)
    db.executemany("DELETE FROM discussions WHERE key = ?", rows)


def _next_id(db: sqlite3.Connection, table: str) -> int:
    return int(db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0])


def _fitting(number: int | None) -> int | None:
    return number if number is not None and abs(number) <= _LARGEST else None

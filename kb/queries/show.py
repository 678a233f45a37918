"""One discussion, whole."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from kb.queries.digest import Digest, digest


@dataclass(frozen=True)
class RemarkView:
    ref: str
    thread: str | None
    quote: str | None
    text: str


@dataclass(frozen=True)
class MessageView:
    """`text` is the writer's own words; `body` is all that they sent; `diff` the patch that came with it."""

    ref: str
    parent: str | None
    author: str | None
    display_name: str | None
    role: str
    kind: str
    created_at: str | None
    url: str | None
    subject: str | None
    stance: str
    action: str | None
    text: str
    body: str
    markdown: bool
    diff: str | None
    remarks: list[RemarkView]


@dataclass(frozen=True)
class ThreadView:
    """`messages` are the refs of those that take part, in order; the first raised the point."""

    ref: str
    path: str | None
    line: int | None
    function: str | None
    hunk: str | None
    outcome: str
    resolved: bool | None
    messages: list[str]


@dataclass(frozen=True)
class Mention:
    """A discussion that names this one, or is named by it. If it is not stored, only `key` is known."""

    key: str
    title: str | None
    decision: str | None


@dataclass(frozen=True)
class DiscussionView:
    """`origins` are the sources that gave it. Other versions and reverts are in `digest.related`."""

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
    decision: str
    base_branch: str | None
    merge_commit: str | None
    version: int | None
    labels: list[str]
    topics: list[str]
    files: list[str]
    origins: list[str]
    mentions: list[Mention]
    mentioned_by: list[Mention]
    digest: Digest
    messages: list[MessageView]
    threads: list[ThreadView]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def load(db: sqlite3.Connection, key: str) -> DiscussionView:
    """`key` is a stored one: see `kb.store.names`."""

    def column(sql: str) -> list[str]:
        return [value for (value,) in db.execute(sql, [key])]

    (fields,) = _rows(
        db,
        """SELECT key, project, kind, number, title, url, author, draft, created_at, updated_at, decision,
                  base_branch, merge_commit, version, labels FROM discussions WHERE key = ?""",
        key,
    )
    messages = _messages(db, key)
    fields.update(draft=bool(fields["draft"]), labels=json.loads(fields["labels"]))
    return DiscussionView(
        **fields,
        topics=column(
            """SELECT t.topic FROM discussion_topics t JOIN discussions d ON d.key = t.discussion
               WHERE d.key = ? ORDER BY t.topic IS NOT d.topic, t.topic"""
        ),
        files=column("SELECT path FROM discussion_files WHERE discussion = ? ORDER BY path"),
        origins=column(
            """SELECT DISTINCT source FROM discussions d JOIN inputs i USING (cluster)
               JOIN origins ON input = i.id WHERE key = ? ORDER BY source"""
        ),
        mentions=_mentions(db, key, "source", "target"),
        mentioned_by=_mentions(db, key, "target", "source"),
        digest=digest(db, key),
        messages=messages,
        threads=_threads(db, key, messages),
    )


def _mentions(db: sqlite3.Connection, key: str, here: str, there: str) -> list[Mention]:
    sql = f"""SELECT {there}, title, decision FROM links LEFT JOIN discussions ON key = {there}
              WHERE {here} = ? AND links.kind = 'mentions' ORDER BY key IS NULL, created_at, {there}"""
    return [Mention(*row) for row in db.execute(sql, [key])]


def _messages(db: sqlite3.Connection, key: str) -> list[MessageView]:
    remarks = defaultdict(list)
    sql = """SELECT r.message, r.ref, thread, quote, r.text FROM remarks r JOIN messages m ON m.ref = r.message
             WHERE discussion = ? ORDER BY r.position"""
    for message, *fields in db.execute(sql, [key]):
        remarks[message].append(RemarkView(*fields))
    diffs = dict(db.execute("SELECT message, diff FROM commits WHERE discussion = ?", [key]))
    rows = _rows(
        db,
        """SELECT ref, parent, author, display_name, role, kind, created_at, url, subject, stance, action, text,
                  coalesce(body, text) AS body, markdown
           FROM messages LEFT JOIN people ON name = author WHERE discussion = ? ORDER BY position""",
        key,
    )
    for row in rows:
        row["markdown"] = bool(row["markdown"])
    return [MessageView(**row, diff=diffs.get(row["ref"]), remarks=remarks[row["ref"]]) for row in rows]


def _threads(db: sqlite3.Connection, key: str, messages: list[MessageView]) -> list[ThreadView]:
    members: dict[str, dict[str, None]] = defaultdict(dict)
    for message in messages:
        for remark in message.remarks:
            if remark.thread:
                members[remark.thread][message.ref] = None
    sql = "SELECT ref, path, line, function, hunk, outcome, resolved FROM threads WHERE discussion = ?"
    rows = {row["ref"]: row for row in _rows(db, sql, key)}
    for row in rows.values():
        row["resolved"] = None if row["resolved"] is None else bool(row["resolved"])
    return [ThreadView(**rows[ref], messages=list(refs)) for ref, refs in members.items()]


def _rows(db: sqlite3.Connection, sql: str, key: str) -> list[dict[str, Any]]:
    cursor = db.execute(sql, [key])
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]

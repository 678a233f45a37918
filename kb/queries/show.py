"""One discussion, whole."""

import json
import sqlite3
from collections import defaultdict

from kb.queries import versions
from kb.queries.digest import digest
from kb.queries.results import DiscussionView, Mention, MessageView, RemarkView, RevisionView, ThreadView
from kb.store.select import dict_rows


def load(db: sqlite3.Connection, key: str) -> DiscussionView:
    """The discussion that is stored under `key`, with its digest."""

    def column(sql: str) -> list[str]:
        return [value for (value,) in db.execute(sql, [key])]

    (fields,) = dict_rows(
        db,
        """SELECT key, project, kind, number, title, url, author, draft, created_at, updated_at, state,
                  state_reason, decision, base_branch, merge_commit, version, labels, topics, inferred_topics
           FROM discussions WHERE key = ?""",
        key,
    )
    messages = _messages(db, key)
    fields.update(draft=bool(fields["draft"]))
    fields.update({name: json.loads(fields[name]) for name in ("labels", "topics", "inferred_topics")})
    return DiscussionView(
        **fields,
        version_summary=versions.summary(versions.versions(db, key), key),
        files=column("SELECT path FROM discussion_files WHERE discussion = ? ORDER BY path"),
        origins=column(
            """SELECT DISTINCT source FROM discussions d JOIN inputs i USING (cluster)
               JOIN origins ON input = i.id WHERE key = ? ORDER BY source"""
        ),
        mentions=_mentions(db, key, "source", "target"),
        mentioned_by=_mentions(db, key, "target", "source"),
        digest=digest(db, key),
        revisions=_revisions(db, key),
        messages=messages,
        threads=_threads(db, key, messages),
    )


def _mentions(db: sqlite3.Connection, key: str, here: str, there: str) -> list[Mention]:
    sql = f"""SELECT {there}, title, decision FROM links LEFT JOIN discussions ON key = {there}
              WHERE {here} = ? AND links.kind = 'mentions' ORDER BY key IS NULL, created_at, {there}"""
    return [Mention(*row) for row in db.execute(sql, [key])]


def _revisions(db: sqlite3.Connection, key: str) -> list[RevisionView]:
    sql = "SELECT number, sha, created_at, forced FROM revisions WHERE discussion = ? ORDER BY number"
    return [RevisionView(number, sha, at, bool(forced)) for number, sha, at, forced in db.execute(sql, [key])]


def _messages(db: sqlite3.Connection, key: str) -> list[MessageView]:
    remarks = defaultdict(list)
    sql = """SELECT r.message, r.ref, thread, quote, r.text FROM remarks r JOIN messages m ON m.ref = r.message
             WHERE discussion = ? ORDER BY r.position"""
    for message, *fields in db.execute(sql, [key]):
        remarks[message].append(RemarkView(*fields))
    votes: dict[str, dict[str, int]] = defaultdict(dict)
    for message, label, value in db.execute("SELECT message, label, value FROM votes WHERE discussion = ?", [key]):
        votes[message][label] = value
    commits = db.execute("SELECT message, diff, subject FROM commits WHERE discussion = ? AND message NOT NULL", [key])
    diffs, patches = {}, {}
    for message, diff, subject in commits:
        diffs[message], patches[message] = diff, subject
    rows = dict_rows(
        db,
        """SELECT ref, parent, author, display_name, role, association, kind, created_at, url, subject, stance, action,
                  revision, hidden, text, coalesce(body, text) AS body, markdown,
                  (SELECT p.author FROM messages p WHERE p.ref = m.parent) AS in_reply_to
           FROM messages m LEFT JOIN people ON name = author WHERE discussion = ? ORDER BY position""",
        key,
    )
    for row in rows:
        ref = row["ref"]
        on_patch = None if patches.get(ref) else patches.get(row["parent"])
        patches[ref] = patches.get(ref) or on_patch
        row.update(markdown=bool(row["markdown"]), on_patch=on_patch, diff=diffs.get(ref))
        row.update(votes=votes[ref], remarks=remarks[ref])
    return [MessageView(**row) for row in rows]


def _threads(db: sqlite3.Connection, key: str, messages: list[MessageView]) -> list[ThreadView]:
    members: dict[str, dict[str, None]] = defaultdict(dict)
    for message in messages:
        for remark in message.remarks:
            if remark.thread:
                members[remark.thread][message.ref] = None
    sql = """SELECT ref, path, line, side, function, hunk, point, outcome, resolved, outdated
             FROM threads WHERE discussion = ?"""
    rows = {row["ref"]: row for row in dict_rows(db, sql, key)}
    for row in rows.values():
        row.update({name: bool(row[name]) for name in ("resolved", "outdated") if row[name] is not None})
    return [ThreadView(**rows[ref], messages=list(refs)) for ref, refs in members.items()]

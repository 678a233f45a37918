"""The stored requests, each with who made it and what came of it."""

import json
import sqlite3
from typing import NamedTuple

from kb.derive import topics
from kb.store import names
from kb.text.dates import period

# A thread's outcome is that of the point that opened it, not of what was asked further down.
_REQUESTS = """
    SELECT d.project, r.action, r.subject, r.qualifier, r.sentence, r.path, r.code, m.ref, coalesce(m.url, d.url),
           m.author, m.created_at, r.discussion, coalesce(p.proposal, r.discussion), d.author, r.thread, {wanted}
    FROM requests r CROSS JOIN discussions d ON d.key = r.discussion
    CROSS JOIN messages m ON m.discussion = r.discussion AND m.position = r.message
    LEFT JOIN proposals p ON p.discussion = r.discussion
    WHERE m.role = 'reviewer'
"""
_FILTERS = {
    "path": "'/' || lower(r.path) || '/' GLOB '*/' || lower(:path) || '/*'",
    "topic": "EXISTS (SELECT 1 FROM discussion_topics WHERE discussion = r.discussion AND topic = :topic)",
    "reviewer": "m.author = :reviewer",
    "since": "m.created_at >= :since",
}


class StoredRequest(NamedTuple):
    """A sentence of the message `ref`. `proposer` wrote the change. `is_wanted` is whether it passes the filters."""

    project: str | None
    action: str
    subject: str
    qualifier: str
    sentence: str
    path: str | None
    code: str | None
    ref: str
    url: str | None
    reviewer: str | None
    created_at: str | None
    discussion: str
    proposal: str
    proposer: str | None
    thread: str | None
    is_wanted: bool


def load(
    db: sqlite3.Connection,
    path: str | None = None,
    topic: str | None = None,
    reviewer: str | None = None,
    since: str | None = None,
) -> list[StoredRequest]:
    """Return every request. `path` is a file, a folder or a glob, whole or in part, as in a search."""
    path, topic, reviewer, since = (names.storable(each or "").strip() for each in (path, topic, reviewer, since))
    values = {
        "path": path.replace("\\", "/").removeprefix("./").strip("/"),
        "topic": topic and topics.resolve(db, topic),
        "reviewer": reviewer and names.person(db, reviewer),
        "since": since and period(since, "since").first,
    }
    wanted = " AND ".join(condition for name, condition in _FILTERS.items() if values[name]) or "1"
    return list(map(StoredRequest._make, db.execute(_REQUESTS.format(wanted=wanted), values)))


def about(db: sqlite3.Connection, subjects: list[str]) -> list[StoredRequest]:
    """Return the requests with these subjects."""
    sql = _REQUESTS.format(wanted="1") + "AND r.subject IN (SELECT value FROM json_each(?))"
    return list(map(StoredRequest._make, db.execute(sql, [json.dumps(subjects)])))

"""Mailed changes that may have been sent again, though too differently to be linked as their next version."""

import sqlite3

from kb.derive import fingerprints
from kb.model import POSTING_KINDS, STILL_OPEN

# Days after a discussion's last message.
_SOON = 30
_LATEST = 120
_LIKE_TITLE = 0.4


def is_suspected(db: sqlite3.Connection, key: str) -> bool:
    """Whether the author went on to mail a patch to half of the same files, or to some under a like title."""
    rows = db.execute(
        f"""SELECT d.title, o.title,
                  o.created_at > f.first_review_at AND julianday(o.created_at) - julianday(d.updated_at) <= :soon,
                  (SELECT count(*) FROM discussion_files WHERE discussion = d.key),
                  (SELECT count(*) FROM discussion_files a CROSS JOIN discussion_files b
                   WHERE a.discussion = d.key AND b.discussion = o.key AND b.path = a.path)
           FROM discussions d JOIN findings f ON f.discussion = d.key
           CROSS JOIN discussions o INDEXED BY discussions_author ON o.author = d.author
           WHERE d.key = :key AND d.kind IN {POSTING_KINDS} AND o.kind IN {POSTING_KINDS}
             AND o.created_at > d.created_at AND julianday(o.created_at) - julianday(d.updated_at) <= :latest""",
        {"key": key, "soon": _SOON, "latest": _LATEST},
    )
    return any(
        (is_soon and 2 * shared >= files > 0)
        or ((shared or not files) and fingerprints.similarity(title or "", other or "") >= _LIKE_TITLE)
        for title, other, is_soon, files, shared in rows
    )


def alert(db: sqlite3.Connection, keys_json: str) -> None:
    """Have the waiting changes published again that one of these discussions may be a resend of."""
    db.execute(
        f"""WITH senders AS (SELECT author, min(created_at) AS first, max(created_at) AS last
                            FROM json_each(?) CROSS JOIN discussions d ON d.key = value
                            WHERE kind IN {POSTING_KINDS} GROUP BY author)
           INSERT OR IGNORE INTO pending (step, subject)
           SELECT 'publish', key FROM senders CROSS JOIN discussions d INDEXED BY discussions_author USING (author)
           WHERE d.decision IN {STILL_OPEN}
             AND d.created_at < last AND julianday(first) - julianday(d.updated_at) <= ?
             AND (EXISTS (SELECT 1 FROM provisional_standings WHERE discussion = key)
                  OR EXISTS (SELECT 1 FROM provisional_outcomes WHERE discussion = key AND decision = 'open'))""",
        [keys_json, _LATEST],
    )

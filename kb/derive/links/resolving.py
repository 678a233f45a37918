"""Finds the discussion that each claim names, and keeps `links` in step with the claims."""

import sqlite3
from collections.abc import Iterable

from kb.derive import queue
from kb.derive.links import handles, versions
from kb.derive.links.claims import LINKS
from kb.model import LANDED
from kb.store.names import stored_key

_ENDED_UNMERGED = ("closed", "withdrawn", "superseded", "rejected")
_LATEST_HOLDERS = """
    SELECT o.key FROM handles h CROSS JOIN discussions o ON o.key = h.discussion
    WHERE h.handle = ? AND coalesce(o.created_at <= (SELECT created_at FROM discussions WHERE key = ?), 1)
    ORDER BY o.created_at DESC, o.key LIMIT 30"""


def resolve(db: sqlite3.Connection, key: str) -> None:
    """Point each of a discussion's claims at what it now names."""
    claims = db.execute("SELECT kind, handle, other FROM claims WHERE discussion = ? ORDER BY 1, 2", [key]).fetchall()
    follows = _earlier_version(db, key, [handle for kind, handle, _ in claims if kind == "follows"])
    for kind, handle, before in claims:
        other = follows.get(handle) if kind == "follows" else _other(db, key, kind, handle)
        other = None if other == key else other
        if other != before:
            db.execute(
                "UPDATE claims SET other = ? WHERE discussion = ? AND kind = ? AND handle = ?",
                [other, key, kind, handle],
            )
            _changed(db, key, kind, before, other)


def retract(db: sqlite3.Connection, key: str) -> None:
    """Delete a discussion's claims and handles, with the links that rested on them alone."""
    rows = db.execute("SELECT kind, other FROM claims WHERE discussion = ? AND other IS NOT NULL", [key]).fetchall()
    db.execute("DELETE FROM claims WHERE discussion = ?", [key])
    db.execute("DELETE FROM handles WHERE discussion = ?", [key])
    for kind, other in rows:
        _changed(db, key, kind, other, None)


def alert(db: sqlite3.Connection, keys_json: str) -> None:
    """Have every claim resolved again that names, or could name, one of these discussions."""
    db.execute(
        """WITH changed (key) AS (SELECT value FROM json_each(?)),
           own (name) AS MATERIALIZED (
               SELECT key FROM changed
               UNION ALL SELECT m.ref FROM changed CROSS JOIN messages m ON m.discussion = key),
           names (name) AS (
               SELECT name FROM own
               UNION ALL SELECT a.alias FROM own CROSS JOIN aliases a ON a.target = name
               UNION ALL SELECT DISTINCT h.handle FROM changed CROSS JOIN handles h ON h.discussion = key)
           INSERT OR IGNORE INTO pending
           SELECT 'links', c.discussion FROM names CROSS JOIN claims c ON c.handle = name
           UNION ALL SELECT 'links', c.discussion FROM changed CROSS JOIN claims c ON c.other = key""",
        [keys_json],
    )


def _other(db: sqlite3.Connection, key: str, kind: str, handle: str) -> str | None:
    if handles.is_handle(handle):
        return _holder(db, key, kind, handle)
    other = stored_key(db, handle)
    # "See #12" and "an alternative to #12" tell of a successor only if one ended and the other went on.
    if kind == "points_to":
        return other if other and _went_on(db, other, key) else None
    if kind == "rivals":
        return other if other and _decision(db, key) in LANDED and _decision(db, other) in _ENDED_UNMERGED else None
    if kind == "supersedes" and other and _decision(db, other) in LANDED:
        return None
    return other or handle


def _decision(db: sqlite3.Connection, key: str) -> str | None:
    row = db.execute("SELECT decision FROM findings WHERE discussion = ?", [key]).fetchone()
    return str(row[0]) if row else None


def _went_on(db: sqlite3.Connection, other: str, key: str) -> bool:
    """Whether the other discussion was still under way when this one began."""
    row = db.execute(
        """SELECT o.created_at > d.created_at, coalesce(o.closed_at > d.created_at, 1)
           FROM discussions o, discussions d WHERE o.key = ? AND d.key = ?""",
        [other, key],
    ).fetchone()
    return bool(row and (row[0] or (row[1] and _decision(db, other) not in _ENDED_UNMERGED)))


def _holder(db: sqlite3.Connection, key: str, kind: str, handle: str) -> str | None:
    """The discussion before this one that has a commit or subject: one that landed, else the latest."""
    row = db.execute(
        """SELECT o.key FROM handles h
           CROSS JOIN discussions o ON o.key = h.discussion JOIN findings f ON f.discussion = o.key
           JOIN discussions d ON d.key = :key
           WHERE h.handle = :handle AND o.key != d.key AND coalesce(o.created_at <= d.created_at, 1)
             AND (o.project IS d.project OR o.kind != 'pull_request' OR d.kind != 'pull_request')
             AND (:kind != 'lands' OR o.kind IN ('patch', 'rfc'))
           ORDER BY f.basis = 'platform' AND f.decision IN ('merged', 'reverted') DESC,
                    o.created_at DESC, o.key
           LIMIT 1""",
        {"key": key, "kind": kind, "handle": handle},
    ).fetchone()
    return str(row[0]) if row else None


def _earlier_version(db: sqlite3.Connection, key: str, names: Iterable[str]) -> dict[str, str]:
    """The earlier version, under one of the names that lead to it."""
    found: dict[str, str] = {}
    ties: dict[str, int] = {}
    for name in names:
        if handles.is_handle(name):
            others = [row[0] for row in db.execute(_LATEST_HOLDERS, [name, key])]
            tie = versions.NEARBY if handles.is_month(name) else versions.ALIKE
        else:
            others, tie = [stored_key(db, name)], versions.CITED
        for other in others:
            if other and other != key:
                found.setdefault(other, name)
                ties[other] = max(tie, ties.get(other, tie))
    chosen = versions.earlier(db, key, ties) if ties else None
    return {found[chosen]: chosen} if chosen else {}


def _changed(db: sqlite3.Connection, key: str, kind: str, before: str | None, after: str | None) -> None:
    if kind != "mentions":
        queue.add(db, "publish", filter(None, (key, before, after)))
        queue.add(db, "group", filter(None, (before, after)))
    if kind not in LINKS:
        return
    if before:
        link = _link(key, kind, before)
        claims = db.execute(
            """SELECT discussion, kind, other FROM claims INDEXED BY claims_other
               WHERE other IN (?1, ?2) AND other NOT NULL AND discussion IN (?1, ?2)""",
            [key, before],
        )
        if not any(each[1] in LINKS and _link(*each) == link for each in claims.fetchall()):
            db.execute("DELETE FROM links WHERE source = ? AND target = ? AND kind = ?", link)
    if after:
        db.execute("INSERT OR IGNORE INTO links (source, target, kind) VALUES (?, ?, ?)", _link(key, kind, after))


def _link(key: str, kind: str, other: str) -> tuple[str, str, str]:
    name, inward = LINKS[kind]
    return (other, key, name) if inward else (key, other, name)

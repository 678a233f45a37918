"""Finds the discussion that each claim names, and keeps `links` in step with the claims."""

import json
import sqlite3
from collections.abc import Iterable

from kb.derive import fingerprints, queue
from kb.derive.links import attempts, versions
from kb.derive.links.claims import LINKS
from kb.model import LANDED, POSTING_KINDS
from kb.store.names import stored_key

_ENDED_UNMERGED = ("closed", "withdrawn", "superseded", "rejected")
# For the keys in the JSON array ?1: `changed`, and `names`, which are all that a text or a trailer may call them.
NAMES_OF_CHANGED = """
    changed (key) AS (SELECT value FROM json_each(?1)),
    own (name) AS MATERIALIZED (
        SELECT key FROM changed
        UNION ALL SELECT m.ref FROM changed CROSS JOIN messages m ON m.discussion = key),
    names (name) AS (
        SELECT name FROM own UNION ALL SELECT a.alias FROM own CROSS JOIN aliases a ON a.target = name)"""


def resolve(db: sqlite3.Connection, key: str) -> None:
    """Point each of a discussion's claims at what it now names."""
    query = "SELECT kind, name, created_at, other FROM claims WHERE discussion = ? ORDER BY 1, 2"
    claims = db.execute(query, [key]).fetchall()
    follows = _earlier_versions(db, key, [(name, time) for kind, name, time, _ in claims if kind == "follows"])
    retried = attempts.following(db, key, [(name, time) for kind, name, time, _ in claims if kind == "retried_as"])
    for kind, name, time, before in claims:
        if kind in ("follows", "retried_as"):
            other = (follows if kind == "follows" else retried).get(name)
        else:
            other = _holder(db, key, kind, name, time) if time else _named(db, key, kind, name)
        other = None if other == key else other
        if other != before:
            query = "UPDATE claims SET other = ? WHERE discussion = ? AND kind = ? AND name = ?"
            db.execute(query, [other, key, kind, name])
            _update_links(db, key, kind, before, other)
        elif other and kind != "mentions":
            # The name leads where it did, but what is stored there may have come, gone or changed.
            queue.add(db, "publish", [key])


def retract(db: sqlite3.Connection, key: str) -> None:
    """Delete a discussion's claims and fingerprints, with the links that rested on them alone."""
    rows = db.execute("SELECT kind, other FROM claims WHERE discussion = ? AND other IS NOT NULL", [key]).fetchall()
    db.execute("DELETE FROM claims WHERE discussion = ?", [key])
    fingerprints.retract(db, key)
    for kind, other in rows:
        _update_links(db, key, kind, other, None)


def alert(db: sqlite3.Connection, keys_json: str) -> None:
    """Have every claim resolved again that names, or could name, one of these discussions."""
    # A claim by fingerprint looks back over a window of holders, so only those made soon after can see a change.
    db.execute(
        f"""WITH {NAMES_OF_CHANGED}
            INSERT OR IGNORE INTO pending (step, subject)
            SELECT 'links', c.discussion FROM names CROSS JOIN claims c ON c.name = names.name
            UNION ALL SELECT 'links', c.discussion FROM changed CROSS JOIN claims c ON c.other = key
            UNION ALL SELECT 'links', c.discussion FROM changed
            CROSS JOIN fingerprint_lists f ON f.discussion = changed.key CROSS JOIN json_each(f.fingerprints) j
            CROSS JOIN claims c ON c.name = j.value AND c.created_at BETWEEN f.created_at AND coalesce(
                (SELECT created_at FROM fingerprints WHERE fingerprint = j.value AND created_at > f.created_at
                 ORDER BY created_at LIMIT 1 OFFSET ?2), ?3)""",
        [keys_json, fingerprints.WINDOW, fingerprints.UNDATED],
    )


def _named(db: sqlite3.Connection, key: str, kind: str, name: str) -> str | None:
    """The discussion that a key or Message-ID leads to, or the name itself, if the claim can hold of it."""
    other = stored_key(db, name)
    is_issue, decision = _kind_and_decision(db, other) if other and kind != "mentions" else (False, None)
    # A change that is closed in favour of an issue is dropped, and the issue is no version of it.
    if is_issue and LINKS.get(kind, ("",))[0] in ("supersedes", "reverts", "relands"):
        return None
    # "See #12" and "an alternative to #12" tell of a successor only if one ended and the other went on.
    if kind == "points_to":
        return other if other and _went_on(db, other, key, decision) else None
    if kind == "rivals":
        return other if decision in _ENDED_UNMERGED and _kind_and_decision(db, key)[1] in LANDED else None
    # "Fixes #12" is also said of a change that broke something, so #12 must be known to be an issue.
    if kind in ("says_fixes", "would_fix"):
        return other if is_issue else None
    if kind == "said_fixed_by":
        return other if decision in LANDED else None
    if kind == "supersedes" and decision in LANDED:
        return None
    return other or name


def _kind_and_decision(db: sqlite3.Connection, key: str) -> tuple[bool, str | None]:
    """Whether a discussion is an issue, and the decision that it shows by itself."""
    query = """SELECT kind = 'issue', (SELECT decision FROM findings WHERE discussion = key)
               FROM discussions WHERE key = ?"""
    is_issue, decision = db.execute(query, [key]).fetchone()
    return is_issue, decision


def _went_on(db: sqlite3.Connection, other: str, key: str, others_decision: str | None) -> bool:
    """Whether the other discussion was still under way when this one began."""
    is_newer, overlapped = db.execute(
        """SELECT o.created_at > d.created_at, coalesce(o.closed_at > d.created_at, 1)
           FROM discussions o, discussions d WHERE o.key = ? AND d.key = ?""",
        [other, key],
    ).fetchone()
    return bool(is_newer or (overlapped and others_decision not in _ENDED_UNMERGED))


def _holder(db: sqlite3.Connection, key: str, kind: str, fingerprint: str, time: str) -> str | None:
    """The discussion before this one that has a commit or subject: one that landed, else the latest."""
    keys = [other for other, _ in fingerprints.holders(db, fingerprint, time) if other != key]
    if not keys:
        return None
    row = db.execute(
        f"""SELECT o.key FROM json_each(:keys) j
           CROSS JOIN discussions o ON o.key = j.value CROSS JOIN findings f ON f.discussion = o.key
           CROSS JOIN discussions d ON d.key = :key
           WHERE (o.project IS d.project OR o.state IS NULL OR d.state IS NULL)
             AND (:kind != 'lands' OR o.kind IN {POSTING_KINDS})
           ORDER BY f.basis = 'platform' AND f.decision IN {LANDED} DESC, j.key LIMIT 1""",
        {"key": key, "kind": kind, "keys": json.dumps(keys)},
    ).fetchone()
    return str(row[0]) if row else None


def _earlier_versions(db: sqlite3.Connection, key: str, names: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """The postings that this one replaces, each under one of the names that lead to it."""
    leads: dict[str, list[str]] = {}
    ties: dict[str, versions.Tie] = {}
    for name, time in names:
        others: list[str | None]
        if time:
            others = [other for other, _ in fingerprints.holders(db, name, time)]
            tie = versions.tie_of(name)
        else:
            others, tie = [stored_key(db, name)], versions.Tie.CITED
        for other in others:
            if other and other != key:
                leads.setdefault(other, []).append(name)
                ties[other] = tie | ties.get(other, tie)
    found: dict[str, str] = {}
    # A name holds one posting, so those with the fewest names choose first.
    for other in sorted(versions.earlier(db, key, ties) if ties else (), key=lambda other: len(leads[other])):
        if free := next((name for name in leads[other] if name not in found), None):
            found[free] = other
    return found


def _update_links(db: sqlite3.Connection, key: str, kind: str, before: str | None, after: str | None) -> None:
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

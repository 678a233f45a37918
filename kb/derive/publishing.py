"""Writes a discussion's decision and topics as they stand once other discussions have had their say."""

import sqlite3
from typing import NamedTuple

from kb.derive import queue
from kb.derive.links import handles
from kb.derive.topics import naming
from kb.model import LANDED, Finding
from kb.store.insert import insert
from kb.text import quoting


class _Subject(NamedTuple):
    key: str
    state: str | None
    created_at: str | None
    closed_at: str | None


class _Claim(NamedTuple):
    """A claim that bears on a discussion, with the claimant's decision and the message that makes it."""

    kind: str
    handle: str
    claimant: str
    decision: str
    created_at: str | None
    closed_at: str | None
    finding: Finding


def publish(db: sqlite3.Connection, key: str) -> None:
    """Bring `decisions`, `discussion_topics`, `discussions` and `reviews` up to date for one discussion."""
    row = db.execute(
        """SELECT key, state, created_at, closed_at, d.decision,
                  f.decision, decided_by, decided_at, basis, evidence_ref, evidence
           FROM discussions d JOIN findings f ON f.discussion = d.key WHERE key = ?""",
        [key],
    ).fetchone()
    if row is None:
        return
    finding = _settle(db, _Subject(*row[:4]), Finding(*row[5:]))
    db.execute("DELETE FROM decisions WHERE discussion = ? AND thread IS NULL", [key])
    insert(db, "decisions", [{"discussion": key, **finding._asdict()}])
    values = {"key": key, "decision": finding.decision, **naming.publish(db, key)}
    for table, column in (("discussions", "key"), ("reviews", "discussion")):
        db.execute(
            f"""UPDATE {table} SET decision = :decision, topic = :topic, topics = :topics, inferred_topics = :inferred
                WHERE {column} = :key AND (decision, topics, inferred_topics) IS NOT (:decision, :topics, :inferred)""",
            values,
        )
    queue.add(db, "group", [key])
    if (row[4] in LANDED) != (finding.decision in LANDED):
        undone = db.execute("SELECT other FROM claims WHERE discussion = ? AND kind = 'reverts'", [key])
        queue.add(db, "publish", [other for (other,) in undone if other])


def _settle(db: sqlite3.Connection, subject: _Subject, own: Finding) -> Finding:
    if own.basis == "corrected" or subject.state == "open":
        return own
    claims = _claims_on(db, subject.key)
    if not claims:
        return own
    # What a revert takes out had landed, though no input may have said so.
    if (own.decision in (*LANDED, "closed") or subject.state is None) and (revert := _revert(db, subject, claims)):
        return own if own.decision == "reverted" and not revert.evidence else revert
    if own.decision in LANDED and own.basis == "platform":
        return own
    if own.decision not in LANDED and (landing := _landing(db, subject, claims)):
        return landing
    return _succession(subject, own, claims) or own


def _claims_on(db: sqlite3.Connection, key: str) -> list[_Claim]:
    """Others' claims on a discussion and its own pointers elsewhere, oldest first."""
    rows = db.execute(
        """SELECT c.kind, c.handle, d.key, d.decision, d.created_at, d.closed_at,
                  coalesce(m.author, d.author), coalesce(m.created_at, d.created_at), c.message, c.evidence
           FROM (SELECT * FROM claims
                 WHERE other = :key AND kind IN ('reverts', 'lands', 'supersedes', 'follows', 'rivals')
                 UNION ALL
                 SELECT * FROM claims WHERE discussion = :key AND kind = 'points_to' AND other NOT NULL) c
           JOIN discussions d ON d.key = c.discussion LEFT JOIN messages m ON m.ref = c.message
           ORDER BY d.created_at, d.key, c.kind, c.handle""",
        {"key": key},
    )
    return [_Claim._make((*row[:6], Finding("", row[6], row[7], "prose", row[8], row[9]))) for row in rows]


def _revert(db: sqlite3.Connection, subject: _Subject, claims: list[_Claim]) -> Finding | None:
    """A revert counts once it has landed, and only if it takes out all of the change."""
    whole = {row[0] for row in db.execute("SELECT handle FROM handles WHERE discussion = ? AND whole", [subject.key])}
    began = subject.created_at or subject.closed_at or ""
    for claim in claims:
        # Only a later change can undo this one, so two cannot undo each other.
        later = (claim.created_at or claim.closed_at or "", claim.claimant) > (began, subject.key)
        entire = claim.handle in whole or not handles.is_handle(claim.handle)
        if claim.kind == "reverts" and claim.decision in LANDED and later and entire:
            found = claim.finding._replace(decision="reverted", decided_at=claim.closed_at or claim.created_at)
            if found.evidence and not quoting.is_revert_form(found.evidence):
                return found
            ref, complaint = _complaint(db, subject) or (found.evidence_ref, found.evidence)
            return found._replace(evidence_ref=ref, evidence=complaint)
    return None


def _complaint(db: sqlite3.Connection, subject: _Subject) -> tuple[str, str] | None:
    """A revert made with one click gives no reason; the first report of harm after the merge does."""
    row = db.execute(
        """SELECT m.ref, m.text FROM messages m
           WHERE m.discussion = ? AND +m.created_at > ? AND m.stance IN ('changes', 'reject') AND m.text != ''
           ORDER BY m.position""",
        [subject.key, subject.closed_at],
    ).fetchone()
    reason = row and quoting.gist(row[1])
    return (row[0], reason) if reason else None


def _landing(db: sqlite3.Connection, subject: _Subject, claims: list[_Claim]) -> Finding | None:
    """More than half of a series' patches are seen in pull requests or in the `Fixes:` of later ones."""
    seen = [claim for claim in claims if claim.kind == "lands"]
    if not seen:
        return None
    query = "SELECT count(DISTINCT subject) FROM commits WHERE discussion = ?"
    if 2 * len({claim.handle for claim in seen}) <= db.execute(query, [subject.key]).fetchone()[0]:
        return None
    # Whoever saw it there did not put it there, nor then.
    return seen[0].finding._replace(decision="merged", decided_by=None, decided_at=None, basis="inferred")


def _succession(subject: _Subject, own: Finding, claims: list[_Claim]) -> Finding | None:
    if own.decision == "superseded":
        return None
    for claim in sorted(claims, key=lambda claim: claim.kind != "points_to"):
        # A version that was applied gives way only to one that was sent afterwards.
        sent_later = own.decision not in LANDED or (claim.created_at or "") > (own.decided_at or "")
        if claim.kind == "follows" and sent_later:
            return claim.finding._replace(decision="superseded", basis="inferred")
        # Trying again does not undo a rejection.
        named = claim.kind in ("supersedes", "rivals") and own.decision != "rejected"
        if (named or claim.kind == "points_to") and own.decision not in LANDED:
            ended = subject.closed_at or claim.created_at
            return claim.finding._replace(decision="superseded", decided_at=ended)
    return None

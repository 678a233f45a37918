"""A discussion's final decision: its own, revised by git and by what other discussions claim."""

import sqlite3
from datetime import date
from typing import NamedTuple

from kb.derive import fingerprints, landed
from kb.derive.decisions.applied import is_most
from kb.derive.git import evidence
from kb.derive.git.evidence import MatchedCommit
from kb.derive.landed import LandedPatch
from kb.model import LANDED, Finding
from kb.text import quoting

_DAYS_TO_REPLACE = 14


class DiscussionRow(NamedTuple):
    """The columns of `discussions` that the decision depends on."""

    key: str
    kind: str
    author: str | None
    state: str | None
    created_at: str | None
    updated_at: str | None
    closed_at: str | None


class _IncomingClaim(NamedTuple):
    """A claim that bears on a discussion, with the other party's decision and the message that makes it."""

    kind: str
    name: str
    other: str
    decision: str
    created_at: str | None
    closed_at: str | None
    finding: Finding


def decide(db: sqlite3.Connection, discussion: DiscussionRow, own: Finding) -> tuple[Finding, list[LandedPatch]]:
    """The decision of a discussion that shows `own` by itself, and its patches that are known to have landed."""
    if discussion.kind == "issue":
        return own, []
    commits = evidence.commits(db, discussion.key)
    if own.decision == "superseded" and own.basis == "prose" and _names_an_issue(db, discussion.key):
        own = own._replace(decision="withdrawn" if own.decided_by == discussion.author else "closed")
    if discussion.state == "open":
        # Only a commit that is newer than our copy of an open change outranks it.
        commits = [commit for commit in commits if commit.committed_at >= (discussion.updated_at or "")]
    claims = [] if discussion.state == "open" else _claims_on(db, discussion.key)
    is_recorded = own.decision in LANDED and own.basis == "platform"
    subjects = landed.subjects(db, discussion.key) if commits or not is_recorded else {}
    patches = [] if is_recorded or not subjects else landed.patches(db, discussion.key, subjects, commits)
    if own.basis == "corrected":
        return own, patches
    # A patch that is sent again within its thread is one patch.
    total = len(set(subjects.values()))
    most_landed = is_most(len({patch.subject for patch in patches}), total)
    landing = None if is_recorded else _landing(discussion, own, commits, most_landed, claims)
    found = own if own.decision == "reverted" else landing or own
    # What a revert takes out had landed, though no input may have said so.
    if found.decision in (*LANDED, "closed") or discussion.state is None:
        reverts = [_revert(db, discussion, claims), own if own.decision == "reverted" else None]
        reverts.append(evidence.reversal(db, commits, total) if found.decision in LANDED else None)
        if standing := [revert for revert in reverts if revert]:
            return max(standing, key=lambda revert: bool(revert.evidence)), patches
    if is_recorded or landing or (own.decision in LANDED and most_landed):
        return found, patches
    return _succession(discussion, own, claims) or own, patches


def _names_an_issue(db: sqlite3.Connection, key: str) -> bool:
    """Whether what the closing words name as the successor has turned out to be an issue."""
    query = "SELECT 1 FROM claims WHERE discussion = ? AND kind = 'superseded_by' AND other IS NULL"
    return db.execute(query, [key]).fetchone() is not None


def _claims_on(db: sqlite3.Connection, key: str) -> list[_IncomingClaim]:
    """Others' claims on a discussion and its own pointers elsewhere, oldest first."""
    rows = db.execute(
        """SELECT c.kind, c.name, d.key, d.decision, d.created_at, d.closed_at,
                  coalesce(m.author, d.author), coalesce(m.created_at, d.created_at), c.message, c.evidence
           FROM (SELECT *, discussion AS party FROM claims
                 WHERE other = :key AND kind IN ('reverts', 'lands', 'supersedes', 'follows', 'rivals')
                 UNION ALL SELECT *, other FROM claims
                 WHERE discussion = :key AND kind IN ('points_to', 'retried_as') AND other NOT NULL) c
           JOIN discussions d ON d.key = party LEFT JOIN messages m ON m.ref = c.message
           ORDER BY d.created_at, d.key, c.kind, c.name""",
        {"key": key},
    )
    return [_IncomingClaim._make((*row[:6], Finding("", row[6], row[7], "prose", row[8], row[9]))) for row in rows]


def _landing(
    discussion: DiscussionRow,
    own: Finding,
    commits: list[MatchedCommit],
    most_landed: bool,
    claims: list[_IncomingClaim],
) -> Finding | None:
    """`merged`, if git has the change as a whole, or most of its patches were seen to land."""
    whole = [commit for commit in commits if commit.position is None]
    # The commits of a closed pull request also land when another one takes them over.
    if not whole and (not most_landed or (discussion.state and own.decision == "superseded")):
        return None
    if commits:
        found = (whole or commits)[-1].finding("merged")
        return found._replace(decided_by=own.decided_by) if own.decision == "merged" and not found.decided_by else found
    seen = next((claim.finding for claim in claims if claim.kind == "lands"), None)
    if seen is None or own.decision in LANDED:
        return None
    # Whoever saw it there did not put it there, nor then.
    return seen._replace(decision="merged", decided_by=None, decided_at=None, basis="inferred")


def _revert(db: sqlite3.Connection, discussion: DiscussionRow, claims: list[_IncomingClaim]) -> Finding | None:
    """`reverted`, if a later change that has landed takes out all of this one."""
    began = discussion.created_at or discussion.closed_at or ""
    for claim in claims:
        # Only a later change can undo this one, so two cannot undo each other.
        later = (claim.created_at or claim.closed_at or "", claim.other) > (began, discussion.key)
        if claim.kind == "reverts" and claim.decision in LANDED and later and _names_all(db, discussion, claim.name):
            found = claim.finding._replace(decision="reverted", decided_at=claim.closed_at or claim.created_at)
            if found.evidence and not quoting.is_revert_form(found.evidence):
                return found
            ref, complaint = _complaint(db, discussion) or (found.evidence_ref, found.evidence)
            return found._replace(evidence_ref=ref, evidence=complaint)
    return None


def _names_all(db: sqlite3.Connection, discussion: DiscussionRow, name: str) -> bool:
    """Whether a name stands for all of the change, and not for one of its commits."""
    query = "SELECT 1 FROM fingerprints WHERE (fingerprint, created_at, discussion) = (?, ?, ?) AND whole"
    values = name, discussion.created_at or "", discussion.key
    return not fingerprints.is_fingerprint(name) or bool(db.execute(query, values).fetchone())


def _complaint(db: sqlite3.Connection, discussion: DiscussionRow) -> tuple[str, str] | None:
    """The ref and words of the first report of harm after the merge, for a revert that gives no reason."""
    row = db.execute(
        """SELECT m.ref, m.text FROM messages m
           WHERE m.discussion = ? AND +m.created_at > ? AND m.stance IN ('changes', 'reject') AND m.text != ''
           ORDER BY m.position""",
        [discussion.key, discussion.closed_at],
    ).fetchone()
    reason = row and quoting.opening(row[1])
    return (row[0], reason) if reason else None


def _succession(discussion: DiscussionRow, own: Finding, claims: list[_IncomingClaim]) -> Finding | None:
    if own.decision == "superseded":
        return None
    # The closing words say more than a successor's description, and that more than a like title.
    for claim in sorted(claims, key=lambda claim: (claim.kind != "points_to", claim.kind == "retried_as")):
        found = claim.finding._replace(decision="superseded")
        # A version that was applied gives way only to one that was sent afterwards.
        sent_later = own.decision not in LANDED or (claim.created_at or "") > (own.decided_at or "")
        if claim.kind == "follows" and sent_later:
            return found._replace(basis="inferred")
        if own.decision not in LANDED and _ended_for(discussion, own, claim):
            basis = "inferred" if claim.kind == "retried_as" else found.basis
            found = found._replace(decided_at=discussion.closed_at or claim.created_at, basis=basis)
            if claim.kind != "points_to" and own.decision == "withdrawn":
                # The author's closing words say why, which the successor's do not.
                found = found._replace(evidence_ref=own.evidence_ref, evidence=own.evidence)
            return found
    return None


def _ended_for(discussion: DiscussionRow, own: Finding, claim: _IncomingClaim) -> bool:
    """Whether a successor is why the change ended. Trying again undoes no rejection, nor an earlier reason."""
    if claim.kind == "points_to":
        return own.decision != "rejected" or own.evidence_ref == claim.finding.evidence_ref
    if claim.kind not in ("supersedes", "rivals", "retried_as") or own.decision == "rejected":
        return False
    # A like title is a guess at the reason, so it counts only where nobody gave one.
    if claim.kind == "retried_as":
        return not own.evidence
    if not (own.evidence and discussion.closed_at and claim.created_at):
        return True
    waited = date.fromisoformat(claim.created_at[:10]) - date.fromisoformat(discussion.closed_at[:10])
    return waited.days <= _DAYS_TO_REPLACE

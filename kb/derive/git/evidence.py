"""The commits that came from a discussion, and the reverts that took them out again."""

import sqlite3
from typing import NamedTuple

from ingest.text import trailers
from kb.derive import fingerprints
from kb.model import Finding
from kb.text import quoting

_SHOWN_SHA = 12
# Reverts of reverts are followed this far.
_DEEPEST = 8


class MatchedCommit(NamedTuple):
    """A commit with the position of its patch, or None. `committer` is set if they took part in the discussion."""

    sha: str
    subject: str
    text: str
    committed_at: str
    position: int | None = None
    committer: str | None = None

    def finding(self, decision: str, words: str | None = None) -> Finding:
        """A decision that rests on this commit, whose id leads the evidence."""
        evidence = quoting.cut(f"{self.sha[:_SHOWN_SHA]} {words or self.subject}")
        return Finding(decision, self.committer, self.committed_at, "git", None, evidence)


def commits(db: sqlite3.Connection, key: str) -> list[MatchedCommit]:
    """The commits that came from a discussion, oldest first."""
    rows = db.execute(
        """SELECT DISTINCT c.sha, c.subject, c.text, c.committed_at, g.position, (
               SELECT min(m.author) FROM messages m CROSS JOIN identities i ON i.id = m.identity
               WHERE m.discussion = g.discussion AND (i.address = c.committer_address OR i.name = c.committer))
           FROM git_matches g CROSS JOIN git_commits c ON c.id = g.git_commit
           WHERE g.discussion = ? ORDER BY c.committed_at, g.position, c.sha""",
        [key],
    )
    return list(map(MatchedCommit._make, rows))


def reversal(db: sqlite3.Connection, landed: list[MatchedCommit], patches: int) -> Finding | None:
    """`reverted`, if git took out all that landed of a change with so many patches and did not put it back."""
    whole = [commit for commit in landed if commit.position is None]
    parts = {commit.position: commit for commit in landed if commit.position is not None}
    # A merge is undone by one revert of it, or by one of each commit that it brought.
    for needed in (whole[-1:], list(parts.values()) if not whole or len(parts) >= patches else []):
        reverts = [revert for commit in needed if (revert := _revert_of(db, commit.sha))]
        if reverts and len(reverts) == len(needed):
            last = max(reverts, key=lambda revert: (revert.committed_at, revert.sha))
            reason = quoting.revert_reason(trailers.without(last.text))
            return last.finding("reverted", None if not reason or quoting.is_revert_form(reason) else reason)
    return None


def _revert_of(db: sqlite3.Connection, sha: str, depth: int = 0) -> MatchedCommit | None:
    """The commit that reverts this one, and still stands."""
    rows = db.execute(
        """SELECT c.sha, c.subject, c.text, c.committed_at FROM git_names n CROSS JOIN git_commits c ON id = git_commit
           WHERE n.name = ? AND n.kind = 'reverts' ORDER BY c.committed_at DESC, c.sha LIMIT 1""",
        [fingerprints.of_sha(sha)],
    )
    for row in rows.fetchall():
        if depth < _DEEPEST and not _revert_of(db, row[0], depth + 1):
            return MatchedCommit(*row)
    return None

"""Which patches of a discussion have landed, by all the evidence: git, its own replies, and other discussions."""

import sqlite3
from typing import NamedTuple

from kb.derive.git.evidence import MatchedCommit
from kb.store.insert import insert


class LandedPatch(NamedTuple):
    """A row of `landed_patches`, less the discussion."""

    position: int
    subject: str
    sha: str | None
    basis: str
    evidence_ref: str | None


def subjects(db: sqlite3.Connection, key: str) -> dict[int, str]:
    """The subject of each of a discussion's patches, by position."""
    return dict(db.execute("SELECT position, subject FROM commits WHERE discussion = ? AND subject NOT NULL", [key]))


def patches(db: sqlite3.Connection, key: str, own: dict[int, str], commits: list[MatchedCommit]) -> list[LandedPatch]:
    """Those of the patches `own` that landed, each on its best evidence."""
    seen = db.execute(
        """SELECT f.position, NULL, 'inferred', c.message FROM claims c
           CROSS JOIN fingerprint_lists l ON l.discussion = c.other
           CROSS JOIN fingerprints f ON (f.fingerprint, f.created_at, f.discussion) = (c.name, l.created_at, c.other)
           WHERE c.other = ? AND c.kind = 'lands' ORDER BY c.created_at DESC, c.discussion""",
        [key],
    )
    # A patch that is sent again after it was reported as applied has been dropped from the tree meanwhile.
    reported = db.execute(
        """SELECT a.position, a.sha, 'prose', a.message FROM applied_patches a CROSS JOIN messages m ON ref = message
           WHERE a.discussion = ?1 AND NOT EXISTS (
               SELECT 1 FROM claims c CROSS JOIN fingerprint_lists again ON again.discussion = c.discussion
               CROSS JOIN fingerprint_lists l ON l.discussion = ?1 CROSS JOIN json_each(again.fingerprints) j
               CROSS JOIN fingerprints own
                   ON (own.fingerprint, own.created_at, own.discussion) = (j.value, l.created_at, ?1)
               WHERE c.other = ?1 AND c.kind = 'follows' AND again.created_at > m.created_at
                 AND own.position = a.position)""",
        [key],
    )
    committed = [(commit.position, commit.sha, "git", None) for commit in commits]
    best = {position: rest for position, *rest in (*seen, *reported, *committed) if position in own}
    return [LandedPatch(position, own[position], *best[position]) for position in sorted(best)]


def write(db: sqlite3.Connection, landed: dict[str, list[LandedPatch]]) -> None:
    """Replace these discussions' rows in `landed_patches`."""
    db.executemany("DELETE FROM landed_patches WHERE discussion = ?", zip(landed))
    insert(db, "landed_patches", [{"discussion": key, **patch._asdict()} for key in landed for patch in landed[key]])

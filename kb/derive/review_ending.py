"""What a discussion's ending does to the points and objections that were left.

The ending can lie in other discussions or in git, so it is known only after this one was judged. The rows are
always made anew from the provisional ones, and so do not depend on the order in which the evidence came.
"""

import sqlite3
from collections.abc import Callable, Iterator
from functools import cache, partial

from kb.derive import queue, resends
from kb.model import LANDED, Finding

_OVERTAKEN = (*LANDED, "superseded")
_GIVEN_UP = ("rejected", "withdrawn")
_ENDED = (*_OVERTAKEN, *_GIVEN_UP, "closed")
# A reviewer writes under the lines in question, and quotes more above them for context.
_LINES_MEANT = 6
_SHORTEST_LINE = 6


def apply(db: sqlite3.Connection, key: str, decision: str) -> None:
    """Update a discussion's outcomes and standings for its final decision, and for its next version if it has one."""
    may_be_resent = cache(lambda: decision not in _ENDED and resends.is_suspected(db, key))
    _update_outcomes(db, key, decision, may_be_resent)
    _update_standings(db, key, decision, may_be_resent)


def _update_outcomes(db: sqlite3.Connection, key: str, decision: str, may_be_resent: Callable[[], bool]) -> None:
    rows = db.execute(
        """SELECT thread, t.outcome, t.waits_on, t.point, t.path, t.hunk, p.waits_on,
                  decision, decided_by, decided_at, basis, evidence_ref, evidence
           FROM provisional_outcomes p JOIN threads t ON t.ref = p.thread WHERE p.discussion = ?""",
        [key],
    ).fetchall()
    successor = _successor(db, key) if rows and decision == "superseded" else None
    changed_lines = cache(partial(_changed_lines, db))
    for thread, stored, stored_wait, point, path, hunk, waits_on, *columns in rows:
        found = Finding(*columns)
        asked_of_code = hunk and point in ("request", "nit")
        if successor and asked_of_code and _was_rewritten(hunk, path, changed_lines(key), changed_lines(successor)):
            # Against a refusal in words, changed lines only cast doubt.
            found = Finding("unknown") if found.decision == "declined" else Finding("accepted", basis="code")
        elif found.decision == "open" and (decision in (*_OVERTAKEN, *_GIVEN_UP) or may_be_resent()):
            found = Finding("unknown")
        if found.decision != "open" or decision == "closed":
            waits_on = None
        if (found.decision, waits_on) != (stored, stored_wait):
            values = found._asdict() | {"key": key, "thread": thread, "waits_on": waits_on}
            db.execute("UPDATE thread_rows SET outcome = :decision, waits_on = :waits_on WHERE ref = :thread", values)
            db.execute(
                """UPDATE decisions SET decision = :decision, decided_by = :decided_by, decided_at = :decided_at,
                          basis = :basis, evidence_ref = :evidence_ref, evidence = :evidence
                   WHERE discussion = :key AND thread = :thread""",
                values,
            )


def _update_standings(db: sqlite3.Connection, key: str, decision: str, may_be_resent: Callable[[], bool]) -> None:
    rows = db.execute(
        """SELECT reviewer, r.stance, r.waits_on, p.stance, p.waits_on, is_veto, stated_at > d.closed_at
           FROM provisional_standings p JOIN reviews r USING (discussion, reviewer)
           JOIN discussions d ON d.key = p.discussion WHERE p.discussion = ?""",
        [key],
    )
    for reviewer, stored, stored_wait, stance, waits_on, is_veto, came_late in rows.fetchall():
        if decision in _ENDED or may_be_resent():
            waits_on = None
        if stance == "changes" and may_be_resent():
            stance = "none"
        if decision in _OVERTAKEN and not is_veto:
            # Words after the end ask nothing of this change, and a successor need not answer an opponent.
            stance = "none" if came_late or (stance, decision) == ("reject", "superseded") else "addressed"
        if (stance, waits_on) != (stored, stored_wait):
            query = "UPDATE reviews SET stance = ?, waits_on = ? WHERE discussion = ? AND reviewer = ?"
            db.execute(query, [stance, waits_on, key, reviewer])
            topics = db.execute("SELECT topic FROM discussion_topics WHERE discussion = ?", [key])
            queue.add(db, "tally", [topic for (topic,) in topics])


def _successor(db: sqlite3.Connection, key: str) -> str | None:
    """The first discussion that supersedes this one."""
    row = db.execute(
        """SELECT source FROM links JOIN discussions ON key = source
           WHERE target = ? AND links.kind = 'supersedes' ORDER BY created_at, key LIMIT 1""",
        [key],
    ).fetchone()
    return row[0] if row else None


def _changed_lines(db: sqlite3.Connection, key: str) -> frozenset[str]:
    """The lines that a discussion's patches add or remove, their headers included."""
    diffs = db.execute("SELECT diff FROM commits WHERE discussion = ? AND subject NOT NULL AND diff NOT NULL", [key])
    return frozenset(line for (diff,) in diffs for line in _changes(diff))


def _changes(diff: str) -> Iterator[str]:
    # Without spaces, since mailers mangle those in quotes.
    return ("".join(line.split()) for line in diff.splitlines() if line.startswith(("+", "-")))


def _was_rewritten(hunk: str, path: str | None, old: frozenset[str], new: frozenset[str]) -> bool:
    """Whether the next version still changes the file, but no longer in the way that the hunk's end shows."""
    if not new or (path and f"+++b/{path}" in old and f"+++b/{path}" not in new):
        return False
    meant = _changes("\n".join(hunk.splitlines()[-_LINES_MEANT:]))
    return any(len(line) >= _SHORTEST_LINE and line in old and line not in new for line in meant)

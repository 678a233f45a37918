"""Writes a discussion's final decision and topics."""

import sqlite3

from kb.derive import final_decision, landed, queue, review_ending
from kb.derive.topics import assignment
from kb.model import LANDED, Finding
from kb.store.insert import insert


def publish(db: sqlite3.Connection, key: str) -> None:
    """Bring `decisions`, `discussion_topics`, `discussions` and `reviews` up to date for one discussion."""
    row = db.execute(
        """SELECT key, kind, author, state, created_at, updated_at, closed_at, d.decision,
                  f.decision, decided_by, decided_at, basis, evidence_ref, evidence
           FROM discussions d JOIN findings f ON f.discussion = d.key WHERE key = ?""",
        [key],
    ).fetchone()
    if row is None:
        return
    finding, patches = final_decision.decide(db, final_decision.DiscussionRow(*row[:7]), Finding(*row[8:]))
    landed.write(db, key, patches)
    db.execute("DELETE FROM decisions WHERE discussion = ? AND thread IS NULL", [key])
    insert(db, "decisions", [{"discussion": key, **finding._asdict()}])
    review_ending.apply(db, key, finding.decision)
    values = {"key": key, "decision": finding.decision, **assignment.publish(db, key)}
    for table, column in (("discussions", "key"), ("reviews", "discussion")):
        # Apart, since every index on a column that is set is written again, though the value be the same.
        db.execute(f"UPDATE {table} SET decision = :decision WHERE {column} = :key AND decision != :decision", values)
        db.execute(
            f"""UPDATE {table} SET topic = :topic, topics = :topics, inferred_topics = :inferred
                WHERE {column} = :key AND (topics, inferred_topics) IS NOT (:topics, :inferred)""",
            values,
        )
    queue.add(db, "group", [key])
    if (row[7] in LANDED) != (finding.decision in LANDED):
        undone = db.execute("SELECT other FROM claims WHERE discussion = ? AND kind = 'reverts'", [key])
        queue.add(db, "publish", [other for (other,) in undone if other])

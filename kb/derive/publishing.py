"""Writes discussions' final decisions and topics."""

import json
import sqlite3
from collections.abc import Sequence

from kb.derive import final_decision, landed, queue, review_ending
from kb.derive.final_decision import DiscussionRow
from kb.derive.topics import assignment
from kb.model import LANDED, Finding
from kb.store.insert import insert

_KEYED_BY = {"discussions": "key", "reviews": "discussion"}


def publish(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Bring `decisions`, `discussion_topics`, `discussions` and `reviews` up to date for these discussions."""
    rows = db.execute(
        """SELECT d.key, kind, author, state, created_at, updated_at, closed_at, d.decision,
                  f.decision, decided_by, decided_at, basis, evidence_ref, evidence
           FROM json_each(?) CROSS JOIN discussions d ON d.key = value CROSS JOIN findings f ON f.discussion = d.key""",
        [json.dumps(keys)],
    ).fetchall()
    before = {row[0]: row[7] for row in rows}
    decided = {row[0]: final_decision.decide(db, DiscussionRow(*row[:7]), Finding(*row[8:])) for row in rows}
    landed.write(db, {key: patches for key, (_, patches) in decided.items()})
    _write_decisions(db, {key: finding for key, (finding, _) in decided.items()}, before)
    topics = assignment.publish(db, list(decided))
    for table, column in _KEYED_BY.items():
        db.executemany(
            f"""UPDATE {table} SET topic = ?2, topics = ?3, inferred_topics = ?4
                WHERE {column} = ?1 AND (topics, inferred_topics) IS NOT (?3, ?4)""",
            topics,
        )
    queue.add(db, "group", decided)


def _write_decisions(db: sqlite3.Connection, findings: dict[str, Finding], before: dict[str, str]) -> None:
    decisions = [(key, finding.decision) for key, finding in findings.items()]
    db.executemany("DELETE FROM decisions WHERE discussion = ? AND thread IS NULL", zip(findings))
    insert(db, "decisions", [{"discussion": key, **finding._asdict()} for key, finding in findings.items()])
    for key, decision in decisions:
        review_ending.apply(db, key, decision)
    for table, column in _KEYED_BY.items():
        db.executemany(f"UPDATE {table} SET decision = ?2 WHERE {column} = ?1 AND decision != ?2", decisions)
    # A revert counts only once it has landed.
    turned = [key for key, decision in decisions if (before[key] in LANDED) != (decision in LANDED)]
    undone = db.execute(
        "SELECT other FROM json_each(?) CROSS JOIN claims ON discussion = value WHERE kind = 'reverts'",
        [json.dumps(turned)],
    )
    queue.add(db, "publish", [other for (other,) in undone if other])

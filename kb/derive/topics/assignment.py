"""Keeps each discussion's rows of `discussion_topics`, and the count of who reviews each topic."""

import json
import sqlite3

from kb.derive import queue
from kb.derive.topics import words

_SAME_MATTER = "kind IN ('fixes', 'supersedes', 'duplicates')"
_SORTS_OF_WORK = json.dumps(sorted(words.SORTS_OF_WORK))
# The main topic of what fixes, replaces or duplicates it, or the other way round.
_BORROWED = f"""
    SELECT name FROM (SELECT target AS other FROM links WHERE source = ?1 AND {_SAME_MATTER}
                      UNION SELECT source FROM links WHERE target = ?1 AND {_SAME_MATTER})
    CROSS JOIN topic_spellings ON discussion = other JOIN topic_names USING (slug)
    WHERE NOT EXISTS (SELECT 1 FROM corrections WHERE kind = 'topic' AND subject = ?1)
      AND slug NOT IN (SELECT value FROM json_each(?2))
    ORDER BY position, other LIMIT 1"""


def publish(db: sqlite3.Connection, key: str) -> dict[str, str | None]:
    """Bring a discussion's rows of `discussion_topics` up to date. Returns the values of its topic columns."""
    topics: dict[str, str] = {}
    for name, basis in db.execute(
        """SELECT name, basis FROM topic_spellings JOIN topic_names USING (slug)
           WHERE discussion = ? ORDER BY position""",
        [key],
    ):
        topics.setdefault(name, basis)
    if not topics:
        topics = {name: "inferred" for (name,) in db.execute(_BORROWED, [key, _SORTS_OF_WORK])}
    before = dict(db.execute("SELECT topic, basis FROM discussion_topics WHERE discussion = ?", [key]))
    if topics != before:
        db.execute("DELETE FROM discussion_topics WHERE discussion = ?", [key])
        db.executemany(
            "INSERT INTO discussion_topics (discussion, topic, basis) VALUES (?, ?, ?)",
            [(key, *each) for each in topics.items()],
        )
        queue.add(db, "tally", [*before, *topics])
        queue.add(db, "publish", borrowers(db, json.dumps([key])))
    return {
        "topic": next(iter(topics), None),
        "topics": json.dumps(list(topics), ensure_ascii=False),
        "inferred": json.dumps([name for name, basis in topics.items() if basis == "inferred"], ensure_ascii=False),
    }


def borrowers(db: sqlite3.Connection, keys_json: str) -> list[str]:
    """The discussions that have no topic of their own, and may take one of these discussions'."""
    rows = db.execute(
        f"""SELECT other FROM (
                SELECT target AS other FROM json_each(?1) CROSS JOIN links ON source = value WHERE {_SAME_MATTER}
                UNION SELECT source FROM json_each(?1) CROSS JOIN links ON target = value WHERE {_SAME_MATTER})
            WHERE NOT EXISTS (SELECT 1 FROM topic_spellings WHERE discussion = other)""",
        [keys_json],
    )
    return [other for (other,) in rows]


def tally(db: sqlite3.Connection, topic: str) -> None:
    """Count each person's reviews of one topic. Done as a view, this takes a second on a large file."""
    db.execute("DELETE FROM topic_tallies WHERE topic = ?", [topic])
    db.execute(
        """INSERT INTO topic_tallies (topic, reviewer, reviews, sign_offs, objections, comments, last_review_at)
           SELECT t.topic, r.reviewer, count(*), sum(r.stance IN ('approve', 'stale', 'applied')),
                  sum(r.stance IN ('changes', 'reject', 'addressed')), sum(r.comments), max(r.created_at)
           FROM discussion_topics t CROSS JOIN reviews r ON r.discussion = t.discussion
           WHERE t.topic = ? GROUP BY r.reviewer""",
        [topic],
    )

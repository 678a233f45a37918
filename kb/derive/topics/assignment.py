"""Keeps each discussion's rows of `discussion_topics`, and the count of who reviews each topic."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from kb.derive import queue
from kb.derive.topics import words

_as_json = json.JSONEncoder(ensure_ascii=False).encode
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


class TopicColumns(NamedTuple):
    """A discussion's key, with its values of the columns so named."""

    key: str
    topic: str | None
    topics: str
    inferred_topics: str


def publish(db: sqlite3.Connection, keys: Sequence[str]) -> list[TopicColumns]:
    """Bring these discussions' rows of `discussion_topics` up to date, and return their topic columns."""
    now = {key: _topics(db, key) for key in keys}
    sql = "SELECT topic, basis FROM discussion_topics WHERE discussion = ?"
    before = {key: dict(db.execute(sql, [key])) for key in keys}
    changed = [key for key in keys if now[key] != before[key]]
    db.executemany("DELETE FROM discussion_topics WHERE discussion = ?", zip(changed))
    db.executemany(
        "INSERT INTO discussion_topics (discussion, topic, basis) VALUES (?, ?, ?)",
        [(key, *each) for key in changed for each in now[key].items()],
    )
    queue.add(db, "tally", {topic for key in changed for topic in (*before[key], *now[key])})
    queue.add(db, "publish", borrowers(db, json.dumps(changed)))
    return [_columns(key, topics) for key, topics in now.items()]


def _topics(db: sqlite3.Connection, key: str) -> dict[str, str]:
    """The basis of each of a discussion's topics, the main one first."""
    topics: dict[str, str] = {}
    sql = "SELECT name, basis FROM topic_spellings JOIN topic_names USING (slug) WHERE discussion = ? ORDER BY position"
    for name, basis in db.execute(sql, [key]):
        topics.setdefault(name, basis)
    return topics or {name: "inferred" for (name,) in db.execute(_BORROWED, [key, _SORTS_OF_WORK])}


def _columns(key: str, topics: dict[str, str]) -> TopicColumns:
    inferred = [name for name, basis in topics.items() if basis == "inferred"]
    return TopicColumns(key, next(iter(topics), None), _as_json(list(topics)), _as_json(inferred))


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

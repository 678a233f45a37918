"""What was proposed on one topic, how it ended, and who knows the area."""

import sqlite3
from dataclasses import dataclass
from typing import NamedTuple

from kb.derive import topics
from kb.queries.tallies import ListedDiscussion, PeriodCount, Tally, activity, entries, tallies


class Expert(NamedTuple):
    """A reviewer of a topic, with their count of reviews and the time of the last."""

    name: str
    reviews: int
    last: str | None


@dataclass(frozen=True)
class TopicProfile:
    """One topic's activity, decisions, reviewers and latest discussions."""

    name: str
    activity: list[PeriodCount]
    decisions: list[Tally]
    experts: list[Expert]
    files: list[Tally]
    related: list[Tally]
    recent: list[ListedDiscussion]
    turned_down: list[ListedDiscussion]


_ON_TOPIC = "FROM discussion_topics AS t JOIN discussions AS d ON d.key = t.discussion WHERE t.topic = ?"
_DATED = f"SELECT d.key, d.created_at AS date {_ON_TOPIC}"
_FILES = """
    SELECT f.path AS value FROM discussion_topics AS t JOIN discussion_files AS f USING (discussion)
    WHERE t.topic = ?
"""
_RELATED = """
    SELECT other.topic AS value FROM discussion_topics AS t JOIN discussion_topics AS other USING (discussion)
    WHERE t.topic = ? AND other.topic != t.topic
"""
# A review counts half after a year, a fifth after two. Age is taken from the file's newest discussion,
# not from today, so that an old archive ranks the same whenever it is read.
_EXPERTS = """
    SELECT reviewer, count(*), max(created_at) FROM (
        SELECT r.reviewer, r.created_at,
               max(0, julianday((SELECT max(created_at) FROM discussions)) - julianday(r.created_at)) / 365 AS age
        FROM discussion_topics AS t JOIN reviews AS r USING (discussion) WHERE t.topic = ?
    ) GROUP BY reviewer ORDER BY total(1 / (1 + age * age)) DESC, 2 DESC, 1 LIMIT 10
"""


def topic(db: sqlite3.Connection, text: str) -> TopicProfile:
    """Return the profile of the topic that `text` spells. Raises NotFound."""
    name = topics.resolve(db, text)
    return TopicProfile(
        name=name,
        activity=activity(db, _DATED, name),
        decisions=tallies(db, f"SELECT d.decision AS value {_ON_TOPIC}", name),
        experts=[Expert(*row) for row in db.execute(_EXPERTS, (name,))],
        files=tallies(db, _FILES, name, limit=8),
        related=tallies(db, _RELATED, name, limit=8),
        recent=entries(db, _DATED, name),
        turned_down=entries(db, f"{_DATED} AND d.decision IN ('rejected', 'withdrawn', 'reverted')", name, limit=5),
    )

"""What a file holds, how fresh it is, and what was decided lately."""

import sqlite3
from dataclasses import dataclass

from kb.queries.tallies import ListedDiscussion, Tally, entries, tallies


@dataclass(frozen=True)
class Overview:
    """A file's totals, its commonest values and its latest decisions."""

    discussions: int
    messages: int
    threads: int
    people: int
    first: str | None
    last: str | None
    synced_at: str | None
    projects: list[Tally]
    decisions: list[Tally]
    topics: list[Tally]
    reviewers: list[Tally]
    recent: list[ListedDiscussion]


_TOTALS = """
    SELECT (SELECT count(*) FROM discussions), (SELECT count(*) FROM messages), (SELECT count(*) FROM threads),
           (SELECT count(*) FROM people WHERE NOT is_bot), (SELECT min(created_at) FROM discussions),
           (SELECT max(coalesce(updated_at, created_at)) FROM discussions), (SELECT max(synced_at) FROM sources)
"""
_DECIDED = """
    SELECT discussion AS key, decided_at AS date FROM decisions
    WHERE thread IS NULL AND decision NOT IN ('undecided', 'superseded')
"""


def overview(db: sqlite3.Connection) -> Overview:
    """Return the overview of the whole file."""
    discussions, messages, threads, people, first, last, synced_at = db.execute(_TOTALS).fetchone()
    return Overview(
        discussions=discussions,
        messages=messages,
        threads=threads,
        people=people,
        first=first,
        last=last,
        synced_at=synced_at,
        projects=tallies(db, "SELECT project AS value FROM discussions"),
        decisions=tallies(db, "SELECT decision AS value FROM discussions"),
        topics=tallies(db, "SELECT topic AS value FROM discussion_topics"),
        reviewers=tallies(db, "SELECT reviewer AS value FROM reviews"),
        recent=entries(db, _DECIDED, limit=12),
    )

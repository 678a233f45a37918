"""What one person reviews and proposes, and how it ended."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from kb.queries.tallies import ListedDiscussion, PeriodCount, Tally, activity, entries, tallies
from kb.store import names


@dataclass(frozen=True)
class PersonProfile:
    """One person's activity, topics, stances and latest discussions."""

    name: str
    display_name: str | None
    is_bot: bool
    messages: int
    activity: list[PeriodCount]
    topics: list[Tally]
    files: list[Tally]
    stances: list[Tally]
    # Of the discussions that they reviewed, of those that they opened, and of the points that they raised.
    reviewed_decisions: list[Tally]
    opened_decisions: list[Tally]
    outcomes: list[Tally]
    reviewed: list[ListedDiscussion]
    opened: list[ListedDiscussion]


_TOPICS = "SELECT value FROM reviews, json_each(topics) WHERE reviewer = ?"
# Their rows of `points`, without that view's join to each discussion.
_RAISED = "SELECT t.path, t.outcome FROM messages AS m JOIN threads AS t ON t.message = m.ref WHERE m.author = ?"
_REVIEWS = "SELECT stance, discussion FROM reviews WHERE reviewer = ? ORDER BY created_at DESC, discussion"
_REVIEWED = """SELECT discussion AS key, created_at AS date FROM reviews
               WHERE discussion IN (SELECT value FROM json_each(?)) AND reviewer = ?"""


def person(db: sqlite3.Connection, text: str) -> PersonProfile:
    """Return the profile of the person whom `text` names, now or formerly. Raises NotFound."""
    name = names.person(db, text)
    display_name, is_bot = db.execute("SELECT display_name, is_bot FROM people WHERE name = ?", (name,)).fetchone()
    raised = db.execute(_RAISED, (name,)).fetchall()
    reviews = db.execute(_REVIEWS, (name,)).fetchall()
    newest = json.dumps([key for _, key in reviews[:8]])
    return PersonProfile(
        name=name,
        display_name=display_name,
        is_bot=bool(is_bot),
        messages=db.execute("SELECT count(*) FROM messages WHERE author = ?", (name,)).fetchone()[0],
        activity=activity(db, "SELECT created_at AS date FROM messages WHERE author = ?", name),
        topics=tallies(db, _TOPICS, name),
        files=_commonest(path for path, _ in raised)[:8],
        stances=_commonest(stance for stance, _ in reviews),
        reviewed_decisions=tallies(db, "SELECT decision AS value FROM reviews WHERE reviewer = ?", name),
        opened_decisions=tallies(db, "SELECT decision AS value FROM discussions WHERE author = ?", name),
        outcomes=_commonest(outcome for _, outcome in raised),
        reviewed=entries(db, _REVIEWED, newest, name),
        opened=entries(db, "SELECT key, created_at AS date FROM discussions WHERE author = ?", name, limit=5),
    )


def _commonest(values: Iterable[str | None]) -> list[Tally]:
    """Return the values by their counts. The query is too slow to run once for each column."""
    return [Tally(*pair) for pair in Counter(sorted(filter(None, values))).most_common()]

"""The counts and lists that every summary is made of."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

MOST_PERIODS = 72


class Tally(NamedTuple):
    """A value, and how often it occurs."""

    value: str
    number: int


class PeriodCount(NamedTuple):
    """One bar of a chart of activity. `first` and `last` are months, as `YYYY-MM`."""

    label: str
    first: str
    last: str
    number: int


@dataclass(frozen=True)
class ListedDiscussion:
    """A discussion in a list, with the sentence that shows its decision."""

    key: str
    kind: str
    title: str | None
    author: str | None
    decision: str
    date: str | None
    decided_by: str | None
    evidence: str | None
    evidence_ref: str | None
    # Who wrote the evidence, which need not be who decided.
    evidence_author: str | None


def tallies(db: sqlite3.Connection, values: str, *parameters: str, limit: int = 12) -> list[Tally]:
    """Return the commonest values of a query's `value` column, with their counts."""
    sql = f"""SELECT value, count(*) FROM ({values}) WHERE value IS NOT NULL
              GROUP BY value ORDER BY 2 DESC, 1 LIMIT {limit}"""
    return [Tally(*row) for row in db.execute(sql, parameters)]


def entries(db: sqlite3.Connection, dated_keys: str, *parameters: str, limit: int = 8) -> list[ListedDiscussion]:
    """Return the newest discussions of a query that gives `key` and `date`."""
    sql = f"""SELECT d.key, d.kind, d.title, d.author, d.decision, newest.date,
                     e.decided_by, e.evidence, e.evidence_ref, (SELECT author FROM messages WHERE ref = e.evidence_ref)
              FROM (SELECT * FROM ({dated_keys}) ORDER BY date DESC, key LIMIT {limit}) AS newest
              JOIN discussions AS d USING (key)
              LEFT JOIN decisions AS e ON e.discussion = d.key AND e.thread IS NULL
              ORDER BY newest.date DESC, d.key"""
    return [ListedDiscussion(*row) for row in db.execute(sql, parameters)]


def activity(db: sqlite3.Connection, dates: str, *parameters: str) -> list[PeriodCount]:
    """Return the counts of a query's `date` column by month, quarter or year: the finest that fits a chart."""
    sql = f"SELECT substr(date, 1, 7), count(*) FROM ({dates}) WHERE date IS NOT NULL GROUP BY 1"
    months = {int(month[:4]) * 12 + int(month[5:]) - 1: number for month, number in db.execute(sql, parameters)}
    if not months:
        return []
    first, last = min(months), max(months)
    width = next((width for width in (1, 3) if last - first < MOST_PERIODS * width), 12)
    numbers: Counter[int] = Counter()
    for month, number in months.items():
        numbers[month // width] += number
    return [_period(at * width, width, numbers[at]) for at in range(first // width, last // width + 1)]


def _period(month: int, width: int, number: int) -> PeriodCount:
    first, last = (f"{at // 12:04}-{at % 12 + 1:02}" for at in (month, month + width - 1))
    label = {1: first, 3: f"{first[:4]} Q{month % 12 // 3 + 1}", 12: first[:4]}[width]
    return PeriodCount(label, first, last, number)

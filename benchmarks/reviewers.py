"""How soon `reviewers` names someone who did review, beside the most active of the last 90 days.

    python -m benchmarks.reviewers DB [--count 1000] [--skip 0]

Each of the last reviewed discussions is asked about by its title and description, with the history that ends a
second before it was opened. Both lists leave out its author. `--skip` passes over the latest, for tuning.
"""

import argparse
import random
import sqlite3
import statistics
from datetime import datetime, timedelta

from kb import KnowledgeBase

_RANKS = 20
_CASES = """
    SELECT key, title, author, created_at, (SELECT text FROM messages WHERE discussion = key AND position = 0)
    FROM discussions WHERE key IN (SELECT discussion FROM reviews) AND created_at IS NOT NULL
    ORDER BY created_at DESC, key LIMIT ? OFFSET ?
"""
_MOST_ACTIVE = """
    SELECT reviewer FROM reviews WHERE created_at BETWEEN date(?1, '-90 days') AND ?1 AND reviewer IS NOT ?2
    GROUP BY +reviewer ORDER BY count(*) DESC, reviewer
"""


def just_before(time: str) -> str:
    return (datetime.fromisoformat(time) - timedelta(seconds=1)).strftime("%Y-%m-%dT%H:%M:%SZ")


def reciprocal_rank(db: sqlite3.Connection, key: str, people: list[str]) -> float:
    reviewed = {name for (name,) in db.execute("SELECT reviewer FROM reviews WHERE discussion = ?", [key])}
    return next((1 / rank for rank, person in enumerate(people, 1) if person in reviewed), 0)


def measure(base: KnowledgeBase, count: int, skip: int) -> list[tuple[float, float]]:
    """For each discussion, the reciprocal rank of our list and of the baseline's."""
    db = base.connection
    ranks = []
    for key, title, author, created_at, description in db.execute(_CASES, [count, skip]).fetchall():
        until = just_before(created_at)
        # The full stop keeps a title of one word from being read as a key or a path.
        ours = base.reviewers(f"{title} .\n{description or ''}", _RANKS, author=author, until=until).reviewers
        active = [name for (name,) in db.execute(_MOST_ACTIVE, [until, author])][:_RANKS]
        ranks.append((reciprocal_rank(db, key, [each.name for each in ours]), reciprocal_rank(db, key, active)))
    return ranks


def gain(ranks: list[tuple[float, float]]) -> float:
    return sum(ours for ours, _ in ranks) / sum(active for _, active in ranks) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    with KnowledgeBase(options.db) as base:
        ranks = measure(base, options.count, options.skip)
    for name, column in zip(("reviewers", "most active"), zip(*ranks, strict=True), strict=True):
        first, five = (statistics.mean(rank >= 1 / within for rank in column) for within in (1, 5))
        print(f"{name:<12} MRR {statistics.mean(column):.3f}  first {first:.0%}  in five {five:.0%}")
    chance = random.Random(0)
    gains = sorted(gain(chance.choices(ranks, k=len(ranks))) for _ in range(1000))
    print(f"gain {gain(ranks):+.1%} on {len(ranks)} discussions (95% interval {gains[25]:+.1%} to {gains[-26]:+.1%})")


if __name__ == "__main__":
    main()

"""What leads to a discussion, and from it."""

import sqlite3
from dataclasses import dataclass

from kb.queries.tallies import Entry, entries


@dataclass(frozen=True)
class Connections:
    mentions: list[Entry]
    mentioned_by: list[Entry]
    # Keys that it mentions and that are not in the file.
    absent: list[str]


_LINKED = """
    SELECT key, created_at AS date FROM links JOIN discussions ON key = {far}
    WHERE {near} = ? AND links.kind = 'mentions'
"""
_ABSENT = """
    SELECT target FROM links WHERE source = ? AND kind = 'mentions'
    AND target NOT IN (SELECT key FROM discussions) ORDER BY target LIMIT 100
"""


def connections(db: sqlite3.Connection, key: str) -> Connections:
    return Connections(
        mentions=entries(db, _LINKED.format(near="source", far="target"), key, limit=100),
        mentioned_by=entries(db, _LINKED.format(near="target", far="source"), key, limit=100),
        absent=[target for (target,) in db.execute(_ABSENT, (key,))],
    )

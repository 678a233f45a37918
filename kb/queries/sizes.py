"""How many rows each table has, as far as that is quick to tell."""

import sqlite3

MANY = 1000


def row_counts(db: sqlite3.Connection) -> dict[str, int | None]:
    """None stands for many. SQLite counts a table by reading all of it, and cannot be stopped meanwhile."""
    counts = {}
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        quoted = table.replace('"', '""')
        (count,) = db.execute(f'SELECT count(*) FROM (SELECT 1 FROM "{quoted}" LIMIT {MANY})').fetchone()
        counts[table] = count if count < MANY else None
    return counts

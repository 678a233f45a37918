"""Putting inputs that may speak of the same discussion into one cluster."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from itertools import groupby, islice

from kb.merge.anchors import SubjectTie, Ties
from kb.merge.threading import ORPHAN_CANDIDATES, SUBJECT_WINDOW

_WITH_SUBJECT = """
    SELECT time, reach, cluster FROM subjects CROSS JOIN inputs ON id = input
    WHERE subject = ? AND is_forum = ? AND time BETWEEN ? AND ? AND (list_name IN (0, ?5) OR ?5 = 0) AND cluster
    ORDER BY time"""


def join(db: sqlite3.Connection, number: int, ties: Ties, former: int | None) -> tuple[int, set[int]]:
    """Put an input into one cluster with all that it is tied to. Returns that, and those merged into it."""
    stored = _stored(db, ties.anchors)
    known = {cluster for cluster, _ in stored.values()}
    for tie in ties.subjects:
        reach = 0 if any(stored[name][1] for name in tie.references if name in stored) else tie.reach
        known.update(_neighbours(db, tie, reach))
        db.execute(
            "INSERT OR REPLACE INTO subjects (subject, is_forum, time, input, list_name, reach) VALUES (?,?,?,?,?,?)",
            [tie.subject, tie.is_forum, tie.time, number, tie.list_name, reach],
        )
    # Input numbers are never used twice, so one can name a new cluster.
    cluster, merged = _merge(db, {*known, *filter(None, [former])} or {number})
    db.executemany(
        "INSERT OR REPLACE INTO anchors (anchor, cluster, is_read) VALUES (?, ?, ?)",
        [(each, cluster, each in ties.mails) for each in ties.anchors if each not in stored or each in ties.mails],
    )
    db.execute("UPDATE inputs SET cluster = ? WHERE id = ?", [cluster, number])
    return cluster, merged


def attach(db: sqlite3.Connection, stored: int, anchor: int) -> tuple[int, set[int]]:
    """Give the cluster that has the anchor `stored` one more. Returns as `join` does."""
    sql = "INSERT OR IGNORE INTO anchors (anchor, cluster) SELECT ?, cluster FROM anchors WHERE anchor = ?"
    db.execute(sql, [anchor, stored])
    return _merge(db, {cluster for cluster, _ in _stored(db, [stored, anchor]).values()})


def size(db: sqlite3.Connection, cluster: int) -> int:
    """How many inputs a cluster has, counting up to a thousand."""
    sql = "SELECT count(*) FROM (SELECT 1 FROM inputs WHERE cluster = ? LIMIT 1000)"
    return int(db.execute(sql, [cluster]).fetchone()[0])


def _stored(db: sqlite3.Connection, anchors: Collection[int]) -> dict[int, tuple[int, bool]]:
    sql = "SELECT anchor, cluster, is_read FROM json_each(?) CROSS JOIN anchors ON anchor = value"
    return {anchor: (cluster, is_read) for anchor, cluster, is_read in db.execute(sql, [json.dumps(anchors)])}


def _merge(db: sqlite3.Connection, known: set[int]) -> tuple[int, set[int]]:
    # Moving the smaller into the larger keeps a long chain that arrives shuffled from being quadratic.
    cluster = max(known, key=lambda found: size(db, found)) if len(known) > 1 else min(known)
    for other in known - {cluster}:
        for table in ("anchors", "inputs", "discussions"):
            db.execute(f"UPDATE {table} SET cluster = ? WHERE cluster = ?", [cluster, other])
    return cluster, known - {cluster}


def _neighbours(db: sqlite3.Connection, tie: SubjectTie, reach: int) -> Iterator[int]:
    """The clusters of the mails that this one may answer or be answered by, and of a forum's copy of them."""
    first, last = tie.time - SUBJECT_WINDOW, tie.time + SUBJECT_WINDOW
    for _, _, cluster in db.execute(_WITH_SUBJECT, [tie.subject, not tie.is_forum, first, last, 0]):
        yield cluster
    if tie.is_forum:
        return
    # Copies of one mail have one time, and count once. Those of this mail's own time are a step more.
    later = db.execute(_WITH_SUBJECT, [tie.subject, False, tie.time, last, tie.list_name])
    for distance, (_, rows) in enumerate(islice(groupby(later, lambda row: row[0]), ORPHAN_CANDIDATES + 1)):
        yield from (cluster for _, its_reach, cluster in rows if its_reach and distance <= its_reach)
    if reach:
        earlier = db.execute(f"{_WITH_SUBJECT} DESC", [tie.subject, False, first, tie.time, tie.list_name])
        for time, rows in groupby(earlier, lambda row: row[0]):
            yield from (cluster for _, _, cluster in rows)
            reach -= time < tie.time
            if not reach:
                break

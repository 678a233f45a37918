"""All that a discussion shows by itself, as rows. Judging only reads, so that other processes can share it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

from kb.derive import review, timeline
from kb.derive.findings import Overrides
from kb.derive.links import claims, handles
from kb.derive.rows import Rows
from kb.derive.timeline import Timeline
from kb.derive.topics import spellings
from kb.model import Finding
from kb.store.connection import open_reader


def judge(db: sqlite3.Connection, keys: Iterable[str], overrides: Overrides) -> Rows:
    """The rows of those of these discussions that are stored, and the steps that they make due."""
    rows = Rows()
    for key in keys:
        if found := timeline.load(db, key):
            finding = review.judge(db, rows, found, overrides)
            _judge_links(rows, found, finding)
            spellings.judge(rows, found, overrides.topics.get(key))
            rows.enqueue("publish", key)
    return rows


def judge_file(path: str, keys: Iterable[str], overrides: Overrides) -> Rows:
    """`judge`, for another process."""
    with closing(open_reader(path)) as db:
        return judge(db, keys, overrides)


def _judge_links(rows: Rows, found: Timeline, finding: Finding) -> None:
    for handle, whole in handles.offered(found).items():
        rows.insert("handles", handle=handle, discussion=found.key, whole=whole)
    for claim in claims.made(found, finding):
        rows.insert("claims", discussion=found.key, **claim._asdict())
        rows.enqueue("links", found.key)

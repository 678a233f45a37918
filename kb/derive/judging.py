"""All that a discussion shows by itself, as rows. Judging only reads, so that other processes can share it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

from kb.derive import fingerprints, requests, review, timeline
from kb.derive.decisions import applied
from kb.derive.findings import Overrides
from kb.derive.links import changed_lines, claims
from kb.derive.rows import Rows
from kb.derive.timeline import Timeline
from kb.derive.topics import spellings
from kb.model import POSTING_KINDS, Finding
from kb.store.connection import open_reader


def judge(db: sqlite3.Connection, keys: Iterable[str], overrides: Overrides) -> dict[str, Rows]:
    """The rows of each of these discussions that is stored, and the steps that it makes due."""
    judged = {}
    for timelines in timeline.batches(db, keys):
        batch = {found: Rows() for found in timelines}
        findings = review.judge(db, batch, overrides)
        for found, rows in batch.items():
            requests.judge(db, rows, found)
        for found, rows in batch.items():
            _judge_links(db, rows, found, findings[found])
        for found, rows in batch.items():
            spellings.judge(rows, found, overrides.topics.get(found.key))
            rows.enqueue("publish", found.key)
            judged[found.key] = rows
    return judged


def judge_file(path: str, keys: Iterable[str], overrides: Overrides) -> dict[str, Rows]:
    """`judge`, for another process."""
    with closing(open_reader(path)) as db:
        # Else each statement would take a lock of its own.
        db.execute("BEGIN")
        return judge(db, keys, overrides)


def _judge_links(db: sqlite3.Connection, rows: Rows, found: Timeline, finding: Finding) -> None:
    key, began = found.key, found.created_at
    lines = changed_lines.sample(db, key) if found.kind in POSTING_KINDS and found.patches else []
    fingerprints.judge(rows, found, lines)
    recorded = db.execute("SELECT kind, target FROM platform_links WHERE discussion = ?", [key]).fetchall()
    for kind, name, message, evidence, until in claims.made(found, finding, recorded, lines):
        until = (until or began or fingerprints.UNDATED) if fingerprints.is_fingerprint(name) else None
        rows.insert(
            "claims", discussion=key, kind=kind, name=name, created_at=until, message=message, evidence=evidence
        )
        rows.enqueue("links", key)
    for position, report in applied.reports(found).items():
        rows.insert("applied_patches", discussion=key, position=position, sha=report.sha, message=report.message.ref)

"""Stances, outcomes, decisions, topics and links: functions of what is stored."""

import sqlite3
from collections.abc import Sequence

from kb.progress import Reporter


def refresh(db: sqlite3.Connection, reporter: Reporter) -> None:
    """Bring every derived row up to date, in transactions of its own. Safe to interrupt and repeat.

    Call it outside any transaction: other processes help, and see only what is committed.
    """
    from kb.derive import pipeline

    pipeline.refresh(db, reporter)


def clear(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Delete what was derived from these discussions. Call it before their rows are deleted."""
    from kb.derive import pipeline

    pipeline.clear(db, keys)

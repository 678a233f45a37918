"""Stances, outcomes, decisions, topics and links: functions of what is stored."""

import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kb.progress import Reporter

if TYPE_CHECKING:
    from kb.derive.judges import Judges


def refresh(db: sqlite3.Connection, reporter: Reporter, judges: "Judges | None" = None) -> None:
    """Bring every derived row up to date, in transactions of its own. Safe to interrupt and repeat.

    Call it outside any transaction: other processes help, and see only what is committed. `judges` may have begun.
    """
    from kb.derive import pipeline

    pipeline.refresh(db, reporter, judges)


def clear(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Delete what was derived from these discussions. Call it before their rows are deleted."""
    from kb.derive import pipeline

    pipeline.clear(db, keys)

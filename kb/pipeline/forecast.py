"""Saying early what a long job will cost."""

import os
import sqlite3
from time import monotonic

from kb.progress import Reporter

# Long enough to have a rate, and what is worth a warning.
SAMPLE_SECONDS = 10
LONG_SECONDS = 60
# Rough costs of the later steps, in seconds of one core for each message.
DERIVING = 0.0003
EMBEDDING = 0.008


class Forecast:
    """Extrapolates from the first stretch of a job's first step."""

    def __init__(self, db: sqlite3.Connection, reporter: Reporter) -> None:
        self._db = db
        self._reporter = reporter
        self._start: tuple[float, int, int, int] | None = None
        self._task = ""
        self._told = False

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        """Pass this on to the reporter; and once, when enough is done to make one, a forecast."""
        self._reporter.progress(task, done, total, unit)
        if self._told or not total:
            return
        if not self._start or task != self._task:
            self._task, self._start = task, (monotonic(), done, *self._contents())
        began, first, size_before, messages_before = self._start
        elapsed = monotonic() - began
        if elapsed < SAMPLE_SECONDS or done <= first:
            return
        size, messages = self._contents()
        if messages <= messages_before:  # nothing new so far: sample the next stretch
            self._start = None
            return
        self._told = True
        to_come = (total - done) / (done - first)
        expected = (messages - messages_before) * (1 + to_come)
        reading, embedding = elapsed * to_come + expected * DERIVING, expected * EMBEDDING / (os.cpu_count() or 1)
        if reading + embedding >= LONG_SECONDS:
            self._reporter.notice(
                f"At this rate: about {round(expected, -2):,.0f} messages, "
                f"{(size - size_before) * to_come / 1e6:,.0f} MB more disk, and {_duration(reading)} until all can be "
                f"searched by keyword. Embedding them on this CPU takes roughly {_duration(embedding)} more. "
                "Ctrl-C is safe: the same command goes on from there."
            )

    def _contents(self) -> tuple[int, int]:
        """The file's size in bytes, and its number of messages."""
        sql = "SELECT page_count * page_size, (SELECT count(*) FROM messages) FROM pragma_page_count, pragma_page_size"
        size, messages = self._db.execute(sql).fetchone()
        return size, messages


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(seconds / 60, 1):.0f} min"

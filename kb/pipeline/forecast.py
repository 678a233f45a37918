"""Saying early what a long job will cost."""

import sqlite3
import time

from ingest.items import Progress

# Long enough to have a rate, and what is worth a warning.
SAMPLE_SECONDS = 20
LONG_SECONDS = 60


class Forecast:
    """Extrapolates from the first stretch of one source."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._start: tuple[float, int, int] | None = None
        self._told = False

    def line(self, progress: Progress) -> str | None:
        """The forecast, once, when enough has been read to make one."""
        if self._told or not progress.total:
            return None
        self._start = self._start or (time.monotonic(), progress.done, self._size())
        began, first, size = self._start
        elapsed = time.monotonic() - began
        if elapsed < SAMPLE_SECONDS or progress.done <= first:
            return None
        self._told = True
        to_come = (progress.total - progress.done) / (progress.done - first)
        if elapsed * to_come < LONG_SECONDS:
            return None
        megabytes = (self._size() - size) * to_come / 1e6
        return (
            f"At this rate the rest takes about {_duration(elapsed * to_come)} and {megabytes:,.0f} MB of disk, "
            "before embedding. Ctrl-C is safe: the same command goes on from there."
        )

    def _size(self) -> int:
        return int(
            self._db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
        )


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{seconds / 60:.0f} min"

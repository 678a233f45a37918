"""Saying early what a long job will cost, and how long is left of all its steps together."""

import sqlite3
from time import monotonic
from typing import NamedTuple

from kb.pipeline import rates
from kb.progress import DERIVING, EMBEDDING, PUBLISHING, Reporter

# Long enough to have a rate, and what is worth a warning.
SAMPLE_SECONDS = 10
LONG_SECONDS = 60
# Publishing cannot be tried before its turn, so it is taken as a share of deriving.
PUBLISHING_SHARE = 0.25
# Fewer take under a minute to embed, and are not worth a trial.
MANY_MESSAGES = 2000


class _Stored(NamedTuple):
    """How far reading had come when a batch was stored, the file's bytes, and its messages that await deriving."""

    done: int
    size: int
    messages: int


class Forecast(Reporter):
    """Passes a job's reports on, each with the time that is left of the whole job."""

    def __init__(self, db: sqlite3.Connection, reporter: Reporter, embeds: bool) -> None:
        self._db, self._reporter = db, reporter
        # The seconds of each step that has not begun; None until its rate has been measured.
        self._later: dict[str, float | None] = dict.fromkeys([DERIVING, EMBEDDING] if embeds else [DERIVING])
        self._task = ""
        self._began = (0.0, 0)
        self._changes = db.total_changes
        self._first: _Stored | None = None

    def notice(self, line: str) -> None:
        self._reporter.notice(line)

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        now, left = monotonic(), None
        if task != self._task:
            self._task, self._began, self._first = task, (now, done), None
            if task == DERIVING and self._later.get(EMBEDDING, 0) is None:
                self._after_short_reading()
            has_read = DERIVING not in self._later
            left = self._later.pop(task, 0 if has_read else None)
            if task == EMBEDDING:
                self._later = {}
        began, first = self._began
        if total and done > first:
            left = (now - began) * max(total - done, 0) / (done - first)
            if self._later.get(DERIVING, 0) is None and self._db.total_changes != self._changes:
                self._sample(done, total, now - began, left)
        steps = [left, *self._later.values()]
        self._reporter.remaining(None if None in steps else sum(filter(None, steps)))
        self._reporter.progress(task, done, total, unit)

    def _sample(self, done: int, total: int, elapsed: float, reading: float) -> None:
        """Extrapolate from one stored batch to another, since reading runs ahead of storing by as much at both."""
        self._changes = self._db.total_changes
        self._first = first = self._first or self._stored(done)
        if elapsed < SAMPLE_SECONDS or done <= first.done:
            return
        last = self._stored(done)
        if last.messages <= first.messages:
            self._first = last
            return
        to_come = (total - done) / (done - first.done)
        messages = last.messages + (last.messages - first.messages) * to_come
        self._tell(messages, reading, f" {(last.size - first.size) * to_come / 1e6:,.0f} MB more disk,")

    def _after_short_reading(self) -> None:
        """What was read before it gave a rate may still take long to embed."""
        if (messages := self._stored(0).messages) >= MANY_MESSAGES:
            self._tell(messages, 0, "")

    def _tell(self, messages: float, reading: float, disk: str) -> None:
        """Time the later steps for this many messages, and give notice if the job is long."""
        deriving = self._later[DERIVING] = messages * rates.deriving(self._db)
        self._later[PUBLISHING] = deriving * PUBLISHING_SHARE
        deriving *= 1 + PUBLISHING_SHARE
        embedding = 0.0
        if EMBEDDING in self._later:
            embedding = self._later[EMBEDDING] = messages * rates.embedding(self._db, self)
        if reading + deriving + embedding >= LONG_SECONDS:
            self.notice(
                f"At this rate: about {round(messages, -2):,.0f} messages,{disk} and {_duration(reading + deriving)} "
                "until all can be searched by keyword and decision. "
                + (f"Embedding them on this CPU takes {_duration(embedding)} more. " if embedding else "")
                + "Ctrl-C is safe: what is finished is kept."
            )

    def _stored(self, done: int) -> _Stored:
        sql = """SELECT page_count * page_size, (SELECT count(*) FROM stale CROSS JOIN messages USING (discussion))
                 FROM pragma_page_count, pragma_page_size"""
        return _Stored(done, *self._db.execute(sql).fetchone())


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(seconds / 60, 1):.0f} min"

"""The part of history that advice may draw on, as it stood at the time."""

import sqlite3
from dataclasses import dataclass
from typing import Self

from kb.model import Quote, Ruling
from kb.queries.evidence import quote_of, ruling_of
from kb.search.arrays import Mask
from kb.search.reader import Reader
from kb.text.dates import period

# Sorts after every time, and stands for "no limit".
_END = "9999"


@dataclass(frozen=True)
class AsOf:
    """The history up to a time, within some projects.

    `until` compares with stored times as text. The discussion `left_out` is never drawn on.
    """

    db: sqlite3.Connection
    until: str = _END
    projects: frozenset[str] | None = None
    left_out: str | None = None

    @classmethod
    def of(cls, reader: Reader, until: str | None, project: str | None, left_out: str | None) -> tuple[Self, Mask]:
        """Return the part of history, and a mask of its messages. `left_out` is the key of the change in hand."""
        until, project = (until or "").strip(), (project or "").strip()
        allowed = reader.allowed(until=until, project=project)
        owners = reader.catalog.messages["discussion"]
        projects = None
        if project:
            codes = set(reader.catalog.discussions["project"][owners[allowed]].tolist())
            projects = frozenset(reader.catalog.names["project"][code] for code in codes)
        for (id,) in reader.db.execute("SELECT id FROM discussions WHERE key = ?", [left_out]):
            allowed = allowed & (owners != id)
        return cls(reader.db, period(until, "until").last if until else _END, projects, left_out), allowed

    def holds(self, discussion: str, project: str | None, time: str | None) -> bool:
        """Whether something written in this discussion at this time may be used."""
        in_project = self.projects is None or project in self.projects
        return in_project and discussion != self.left_out and self.has_passed(time)

    def has_passed(self, time: str | None) -> bool:
        """Whether a time lies within the limit. What has no date cannot be known to."""
        return time <= self.until if time else self.until == _END

    def outcome(self, discussion: str, thread: str) -> tuple[str, str | None, Quote | None]:
        """Return what had come of a thread, on what basis, and the sentence that shows it."""
        sql = """SELECT decision, basis, decided_at, evidence_ref, evidence FROM decisions
                 WHERE discussion = ? AND thread = ? AND +decision != 'unknown'"""
        for outcome, basis, time, ref, evidence in self.db.execute(sql, [discussion, thread]).fetchall():
            if self.has_passed(time):
                return outcome, basis, quote_of(self.db, ref, evidence) if evidence else None
            return "open" if time else "unknown", None, None
        return self.db.execute("SELECT outcome FROM threads WHERE ref = ?", [thread]).fetchone()[0], None, None

    def ruling(self, discussion: str) -> Ruling | None:
        """Return the decision on a discussion, unless it was yet to come."""
        found = ruling_of(self.db, discussion)
        return found if self.has_passed(found.decided_at) else None

    def decision(self, discussion: str) -> str:
        """Return the decision as it stood: a change that was reverted later still counts as merged."""
        if found := self.ruling(discussion):
            return found.decision
        own = self.db.execute("SELECT decision, decided_at FROM findings WHERE discussion = ?", [discussion]).fetchone()
        return own[0] if own and self.has_passed(own[1]) else "undecided"


def as_time(moment: int) -> str:
    """Return a time of the search catalog, in the form that the tables have."""
    digits = f"{moment:014}"
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:8]}T{digits[8:10]}:{digits[10:12]}:{digits[12:]}Z"

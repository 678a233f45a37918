"""Threads about code, as precedents and why read them."""

import re
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from kb.advice.as_of import AsOf
from kb.advice.results import Precedent

_TAIL = 600
_LINES_SHOWN = 5
_LONGEST_TEXT = 2_000
_SCOPE = re.compile(r"::|\.")

_THREADS = f"""
    SELECT t.ref, t.discussion, t.path, t.line, t.function, substr(t.hunk, -{_TAIL}), length(t.hunk) > {_TAIL}
    FROM threads t WHERE {{}}
"""
_OPENING = """
    SELECT m.ref, m.author, m.role, m.created_at, r.text, coalesce(m.url, d.url), d.title, d.project
    FROM remarks r JOIN messages m ON m.ref = r.message JOIN discussions d ON d.key = m.discussion WHERE r.ref = ?
"""


class CodeThread(NamedTuple):
    """`tail` is the end of its hunk, which is what a comment is about."""

    ref: str
    discussion: str
    path: str | None
    line: int | None
    function: str | None
    tail: str


class Opening(NamedTuple):
    """The remark that raised a thread's point. `message` is the ref of the message that holds it."""

    message: str
    author: str | None
    role: str
    created_at: str | None
    text: str
    url: str | None
    title: str | None
    project: str | None


def select(db: sqlite3.Connection, condition: str, parameters: Sequence[object]) -> list[CodeThread]:
    """The threads `t` that meet an SQL condition."""
    rows = db.execute(_THREADS.format(condition), parameters)
    return [
        CodeThread(ref, discussion, path, line, function, (tail.partition("\n")[2] or tail) if is_cut else tail or "")
        for ref, discussion, path, line, function, tail, is_cut in rows
    ]


def opening(as_of: AsOf, thread: CodeThread) -> Opening | None:
    """None if a bot wrote it, or if it lies beyond the horizon."""
    row = as_of.db.execute(_OPENING, [thread.ref]).fetchone()
    found = Opening(*row) if row else None
    usable = found and found.role != "bot" and as_of.holds(thread.discussion, found.project, found.created_at)
    return found if usable else None


def short_name(function: str | None) -> str:
    """A method's name without its class, which only some hunks show."""
    return _SCOPE.split(function or "")[-1]


def describe(as_of: AsOf, thread: CodeThread, first: Opening, match: str, score: float) -> Precedent:
    outcome, answer = as_of.outcome(thread.discussion, thread.ref)
    return Precedent(
        ref=first.message,
        thread=thread.ref,
        discussion=thread.discussion,
        title=first.title,
        url=first.url,
        author=first.author,
        created_at=first.created_at,
        text=first.text if len(first.text) <= _LONGEST_TEXT else first.text[:_LONGEST_TEXT] + "…",
        path=thread.path,
        line=thread.line,
        function=thread.function,
        hunk="\n".join(thread.tail.rstrip().split("\n")[-_LINES_SHOWN:]) or None,
        outcome=outcome,
        answer=answer if answer and answer.ref != first.message else None,
        decision=as_of.decision(thread.discussion),
        match=match,
        score=round(score, 3),
    )

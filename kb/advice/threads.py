"""Threads about code, as precedents and why read them."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kb.advice.as_of import AsOf
from kb.advice.results import Precedent
from kb.model import DISOWNED
from kb.store.select import reachable

_TAIL = 600
_LINES_SHOWN = 5
_LONGEST_TEXT = 2_000
_SCOPE = re.compile(r"::|\.")

_THREADS = f"""
    SELECT t.ref, t.discussion, t.path, t.line, t.function, substr(t.hunk, -{_TAIL}), length(t.hunk) > {_TAIL}
    FROM threads t WHERE {{}}
"""
_OPENING = """
    SELECT m.ref, m.author, m.role, m.created_at, r.text, coalesce(m.url, d.url), d.title, d.project,
           (SELECT point FROM threads WHERE ref = r.ref), m.hidden
    FROM remarks r JOIN messages m ON m.ref = r.message JOIN discussions d ON d.key = m.discussion WHERE r.ref = ?
"""
_REPLACED = "SELECT target FROM json_each(?) CROSS JOIN links ON source = value WHERE kind IN ('supersedes', 'relands')"


class CodeThread(NamedTuple):
    """A thread on some code. `tail` is the end of its hunk, which is what a comment is about."""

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
    point: str | None
    hidden: str | None


def select(db: sqlite3.Connection, condition: str, parameters: Sequence[object]) -> list[CodeThread]:
    """Return the threads `t` that meet an SQL condition."""
    rows = db.execute(_THREADS.format(condition), parameters)
    return [
        CodeThread(ref, discussion, path, line, function, (tail.partition("\n")[2] or tail) if is_cut else tail or "")
        for ref, discussion, path, line, function, tail, is_cut in rows
    ]


def with_earlier_versions(db: sqlite3.Connection, key: str) -> list[str]:
    """Return a discussion's key, and those of the versions and attempts that it replaced."""
    return reachable(db, _REPLACED, key)


def on_files(db: sqlite3.Connection, keys: Iterable[str], paths: Iterable[str]) -> list[CodeThread]:
    """Return the threads that these discussions have on these files."""
    condition = "t.discussion IN (SELECT value FROM json_each(?)) AND +t.path IN (SELECT value FROM json_each(?))"
    return select(db, condition, [json.dumps(sorted(keys)), json.dumps(sorted(paths))])


def opening(as_of: AsOf, thread: CodeThread) -> Opening | None:
    """Return a thread's first remark, unless a bot wrote it, it was hidden as spam, or it lies outside `as_of`."""
    row = as_of.db.execute(_OPENING, [thread.ref]).fetchone()
    found = Opening(*row) if row else None
    if not found or found.role == "bot" or found.hidden in DISOWNED:
        return None
    return found if as_of.holds(thread.discussion, found.project, found.created_at) else None


def short_name(function: str | None) -> str:
    """Return a method's name without its class, which only some hunks show."""
    return _SCOPE.split(function or "")[-1]


def describe(as_of: AsOf, thread: CodeThread, first: Opening, match: str, score: float) -> Precedent:
    """Return the thread as a precedent, with what had come of it."""
    outcome, basis, answer = as_of.outcome(thread.discussion, thread.ref)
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
        basis=basis,
        answer=answer if answer and answer.ref != first.message else None,
        decision=as_of.decision(thread.discussion),
        match=match,
        score=round(score, 3),
    )

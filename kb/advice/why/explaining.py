"""Put together the answer to "why is this line so?"."""

import json
import sqlite3
from pathlib import Path

from ingest import diffs
from kb.advice import change, threads
from kb.advice.as_of import AsOf
from kb.advice.precedents import lines
from kb.advice.results import Origin, Precedent, Review, Why
from kb.advice.substance import substance
from kb.advice.why import tracing
from kb.advice.why.git import Blamed, Checkout
from kb.advice.why.linking import Link, Linker
from kb.errors import KnowledgeBaseError, NotFound, UsageError
from kb.queries.digest import digest

_WIDEST = 500
_ABOVE = 300
# A thread this many lines away counts half.
_NEAR = 10
_VERSIONS = """
    WITH RECURSIVE versions (key) AS (
        SELECT ? UNION SELECT target FROM links JOIN versions ON source = key WHERE kind IN ('supersedes', 'relands')
    ) SELECT key FROM versions
"""


def why(db: sqlite3.Connection, file: Path, line: int, limit: int) -> Why:
    change.check_limit(limit)
    try:
        return _why(db, file, line, limit)
    except OSError as error:
        raise KnowledgeBaseError(f"{error.filename or file} cannot be read: {error.strerror}") from None


def _why(db: sqlite3.Connection, file: Path, line: int, limit: int) -> Why:
    if not file.is_file():
        raise NotFound(f"{file} is a folder: name a file in it" if file.is_dir() else f"there is no file {file}")
    file = file.resolve()
    checkout = Checkout(file.parent)
    if not file.is_relative_to(checkout.root):
        raise NotFound(f"{file} is outside the checkout {checkout.root}")
    path = file.relative_to(checkout.root).as_posix()
    committed = _lines(path, checkout.committed(path))
    now = _lines(path, file.read_bytes().decode(errors="replace"))
    if not 1 <= line <= len(now):
        raise UsageError(f"{path} has no line {line}: it has {len(now):,}")
    code = now[line - 1].rstrip()[:_WIDEST]
    at_head = tracing.committed_line(now, committed, line)
    if at_head is None:
        return Why(path=path, line=line, code=code, commit=None, notices=("This line is not committed yet.",))
    *skipped, source = tracing.trace(checkout, path, at_head, len(committed))
    linker = Linker(db, checkout, checkout.commit(source.sha), source.path)
    is_cut_off = checkout.is_cut_off(source.sha)
    link = None if is_cut_off else linker.find()
    shallow = "The history of this shallow clone ends before the line was written: run `git fetch --unshallow`."
    return Why(
        path=path,
        line=line,
        code=code,
        commit=_origin(checkout, source),
        skipped=tuple(_origin(checkout, each) for each in skipped),
        review=link and _review(db, link, _nearest(db, link.key, source, path, now[:line])[:limit]),
        notices=(shallow,) if is_cut_off else linker.advice(link),
    )


def _lines(path: str, text: str) -> list[str]:
    """As git counts them."""
    if "\0" in text:
        raise UsageError(f"{path} is a binary file, and has no lines")
    return text.removesuffix("\n").split("\n") if text else []


def _origin(checkout: Checkout, blamed: Blamed) -> Origin:
    commit = checkout.commit(blamed.sha)
    return Origin(subject=commit.subject, author=commit.author, created_at=commit.created_at, **blamed._asdict())


def _review(db: sqlite3.Connection, link: Link, near: list[Precedent]) -> Review:
    title, url = db.execute("SELECT title, url FROM discussions WHERE key = ?", [link.key]).fetchone()
    summary = digest(db, link.key)
    return Review(
        discussion=link.key,
        title=title,
        url=url,
        link=link.link,
        how=link.how,
        proposal=summary.proposal,
        decision=summary.decision,
        threads=tuple(near),
    )


def _nearest(db: sqlite3.Connection, key: str, source: Blamed, path: str, above: list[str]) -> list[Precedent]:
    """The threads on this file, in the discussion and its earlier versions. `above` ends with the line.

    Line numbers shift while a change is reviewed, so the same words count for more than the same number.
    """
    as_of = AsOf(db)
    keys = json.dumps([each for (each,) in db.execute(_VERSIONS, [key])])
    pseudo_hunk = "\n".join(f" {text}" for text in above[-_ABOVE:])
    function = threads.short_name(diffs.function_at_end(pseudo_hunk, path))
    mine = lines.parse(above[-1].strip())
    found = []
    condition = "t.discussion IN (SELECT value FROM json_each(?)) AND +t.path IN (?, ?)"
    for thread in threads.select(db, condition, [keys, source.path, path]):
        if opening := threads.opening(as_of, thread):
            ending = [each.words for each in lines.ending(thread.tail, 3)]
            distance = abs(thread.line - source.line) if thread.line else _ABOVE
            match = "function" if function and function == threads.short_name(thread.function) else "file"
            if mine.words in ending:
                match, distance = "code", ending.index(mine.words)
            nearness = {"code": 0.5, "function": 0.25, "file": 0}[match] + 0.45 / (1 + distance / _NEAR)
            score = nearness + 0.05 * substance(opening.text, "open")
            found.append(threads.describe(as_of, thread, opening, match, score))
    return sorted(found, key=lambda each: (-each.score, each.thread))

"""The rows of `requests`: what each reviewer's sentences ask for."""

import sqlite3

from kb.derive.requests import parsing
from kb.derive.requests.subjects import Ask
from kb.derive.rows import Rows
from kb.derive.timeline import Timeline
from kb.text import phrases
from kb.text.tokens import vocabulary

TABLE = "requests"
# Parsing every sentence would slow ingest, and the cues are already found.
_CUES = frozenset(("asks-change", "suggests", "imperative", "proposes", "nit", "rebase"))
_WORDS = vocabulary("please missing needs redundant unnecessary whitespace indentation overly")
_WIDEST = 200
_THREADS = f"""
    SELECT t.ref, t.path, substr(t.hunk, -{_WIDEST}), r.text
    FROM remarks r LEFT JOIN threads t ON t.ref = r.thread WHERE r.message = ? ORDER BY r.position
"""


def judge(db: sqlite3.Connection, rows: Rows, timeline: Timeline) -> None:
    """Add a row for each thing that a message asks for, with the first sentence that does."""
    if timeline.kind == "issue":
        return
    for message in timeline.messages:
        # A notice that a series was applied lists its subjects, which read as orders.
        if message.role != "reviewer" or message.verdict.label == "applied":
            continue
        asked: dict[Ask, str] = {}
        for sentence in phrases.read(message.text):
            if not (_CUES.isdisjoint(sentence.names) and _WORDS.isdisjoint(sentence.words)):
                for ask in parsing.parse(sentence.text):
                    asked.setdefault(ask, sentence.text)
        for ask, text in asked.items():
            thread, path, code = _place(db, message.ref, text)
            rows.insert(
                TABLE, discussion=timeline.key, message=message.position, **ask._asdict(), sentence=text,
                thread=thread, path=path, code=code,
            )  # fmt: skip


def _place(db: sqlite3.Connection, ref: str, sentence: str) -> tuple[str | None, str | None, str | None]:
    """Return the thread that a message's sentence is in, its file, and the line that it is about."""
    remarks = db.execute(_THREADS, [ref]).fetchall()
    for thread, path, hunk, text in remarks:
        if len(remarks) == 1 or sentence in " ".join(text.split()):
            return thread, path, hunk and hunk.rstrip().rpartition("\n")[2][1:].strip()
    return None, None, None

"""Stored evidence as it is shown: a sentence with its writer, and a decision with its sentence."""

import re
import sqlite3
from itertools import pairwise

from kb.errors import NotFound
from kb.model import Quote, Ruling
from kb.text import quoting

# What GitHub writes for whoever presses "Revert".
_REVERT_BUTTON = re.compile(r"Reverts [\w./-]*#\d+")


def quote_of(db: sqlite3.Connection, ref: str | None, text: str | None) -> Quote | None:
    """These words without their Markdown, with who wrote the message `ref` and when."""
    row = db.execute("SELECT url, author, created_at, text, subject FROM messages WHERE ref = ?", [ref]).fetchone()
    if text and row:
        is_nobodys = text == row[4] or _REVERT_BUTTON.fullmatch(text)
        text = None if is_nobodys else _of_one_remark(db, ref, quoting.completed(text, row[3]))
    words = (text and quoting.plain(text)) or None
    if row is None:
        return Quote(text=words) if words else None
    return Quote(text=words, ref=ref, url=row[0], author=row[1], created_at=row[2])


def ruling_of(db: sqlite3.Connection, key: str) -> Ruling:
    """A discussion's decision with its evidence."""
    row = db.execute(
        """SELECT d.decision, coalesce(basis, 'inferred'), decided_by, decided_at, evidence_ref, evidence,
                  (SELECT discussion FROM messages WHERE ref = evidence_ref)
           FROM discussions d LEFT JOIN decisions x ON x.discussion = d.key AND thread IS NULL
           WHERE key = ?""",
        [key],
    ).fetchone()
    if row is None:
        raise NotFound(f"no discussion {key!r}")
    decision, basis, decided_by, decided_at, ref, text, where = row
    return Ruling(
        decision=decision,
        basis=basis,
        decided_by=decided_by,
        decided_at=decided_at,
        evidence=quote_of(db, ref, text),
        evidence_discussion=where,
    )


def _of_one_remark(db: sqlite3.Connection, ref: str | None, text: str) -> str:
    """The words, up to where they run on into the message's next remark, which answers something else."""
    parts = quoting.read(text)
    if len(parts) > 1:
        remarks = db.execute("SELECT text FROM remarks WHERE message = ? ORDER BY position", [ref]).fetchall()
        written = [" ".join(remark.split()) for (remark,) in remarks]
        for before, after in pairwise(written):
            for end in range(1, len(parts)):
                if before.endswith(parts[end - 1]) and after.startswith(parts[end].removesuffix("…")):
                    return " ".join(parts[:end])
    return text

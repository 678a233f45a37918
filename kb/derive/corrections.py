"""A user's word over the rules. Corrections are kept apart, and applied at every derivation."""

import sqlite3

from kb.derive.findings import Overrides
from kb.derive.topics import words
from kb.model import Correction, Finding
from kb.store import names


def listing(db: sqlite3.Connection) -> list[Correction]:
    """All corrections, oldest first."""
    rows = db.execute(
        "SELECT kind, subject, value, reason, created_at FROM corrections ORDER BY created_at, kind, subject"
    )
    return [Correction(*row) for row in rows]


def overrides(db: sqlite3.Connection) -> Overrides:
    """The corrections under the keys and refs that their subjects have now."""
    found = Overrides()
    for each in listing(db):
        finding = Finding(each.value, None, each.created_at, "corrected", None, each.reason)
        if each.kind == "decision":
            found.decisions[current_subject(db, each.kind, each.subject)] = finding
        elif each.kind == "outcome":
            found.outcomes[current_subject(db, each.kind, each.subject)] = finding
        elif each.kind == "topic":
            found.topics[current_subject(db, each.kind, each.subject)] = topic_list(each.value)
    return found


def topic_list(text: str) -> list[str]:
    return [name for part in text.split(",") if (name := part.strip())]


def current_subject(db: sqlite3.Connection, kind: str, subject: str) -> str:
    """What a subject is called now; two corrections are of one thing if this is the same."""
    if kind == "same_topic":
        return words.slugify(subject)
    if kind == "outcome":
        return (names.thread(db, subject) or (subject,))[0]
    return subject if kind == "same_person" else names.stored_key(db, subject) or subject

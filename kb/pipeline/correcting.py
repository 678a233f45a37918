"""Recording a user's correction, or taking it back, and applying that."""

import sqlite3
from dataclasses import asdict
from datetime import UTC, datetime

from ingest.text.times import utc
from kb import derive
from kb.derive import queue, topics
from kb.derive.corrections import current_subject, listing, topic_list
from kb.derive.topics import naming, words
from kb.errors import NotFound, UsageError
from kb.model import CORRECTION_KINDS, DECISIONS, OUTCOMES, Correction
from kb.pipeline import people
from kb.progress import Reporter
from kb.store import names
from kb.store.connection import transaction
from kb.store.insert import insert


def correct(db: sqlite3.Connection, kind: str, subject: str, value: str, reason: str | None = None) -> Correction:
    """Record a correction, in place of any of that kind on that subject, and apply it."""
    kind = _checked("kind of correction", kind, CORRECTION_KINDS)
    subject, value, reason = (
        names.storable(subject).strip(),
        names.storable(value).strip(),
        reason and names.storable(reason).strip(),
    )
    with transaction(db):
        subject = _subject(db, kind, subject)
        value = _value(db, kind, subject, value)
        now = utc(datetime.now(UTC)) or ""
        correction = Correction(kind, subject, value, reason, now)
        if kind == "same_person":
            people.merge(db, subject, value, reason)
        else:
            for earlier in _about(db, kind, subject):
                _delete(db, earlier)
            insert(db, "corrections", [asdict(correction)])
            _touch(db, correction)
    derive.refresh(db, Reporter())
    return correction


def undo(db: sqlite3.Connection, kind: str, subject: str) -> Correction:
    """Remove a correction, so that the rules decide again. Returns what was removed."""
    kind = _checked("kind of correction", kind, CORRECTION_KINDS)
    subject = names.storable(subject).strip()
    with transaction(db):
        found = _about(db, kind, subject) or _about(db, kind, _subject(db, kind, subject))
        if not found:
            raise NotFound(f"there is no {kind.replace('_', '-')} correction of {subject!r}")
        for correction in found:
            _delete(db, correction)
    derive.refresh(db, Reporter())
    return found[-1]


def _subject(db: sqlite3.Connection, kind: str, text: str) -> str:
    if kind in ("decision", "topic"):
        return names.discussion(db, text)
    if kind == "same_person":
        return names.person(db, text)
    if kind == "same_topic":
        name = topics.resolve(db, text)
        # A topic that is already another's synonym is corrected under its own spelling.
        return text if words.slugify(text) in naming.synonyms(db) else name
    if thread := names.thread(db, text):
        return thread[0]
    raise NotFound(f"no thread has the ref {text!r}; `reviewkb show KEY --json` gives a discussion's threads")


def _value(db: sqlite3.Connection, kind: str, subject: str, text: str) -> str:
    if kind in ("decision", "outcome"):
        return _checked(kind, text, DECISIONS if kind == "decision" else OUTCOMES)
    if kind == "same_person":
        if (name := names.person(db, text)) == subject:
            raise UsageError(f"those are already one person, {name!r}")
        return name
    listed = topic_list(text) if kind == "topic" else [text.strip()]
    if not listed or not all(words.slugify(each) and len(each) <= words.LONGEST_TOPIC for each in listed):
        raise UsageError(f"a topic has a letter or digit and at most {words.LONGEST_TOPIC} characters: {text!r}")
    if kind == "same_topic" and words.slugify(text) != words.slugify(subject):
        others = {slug: name for slug, name in naming.synonyms(db).items() if slug != words.slugify(subject)}
        if naming.follow(others, words.slugify(text))[0] == words.slugify(subject):
            raise UsageError(f"{text!r} is already the same as {subject!r}; undo that first")
    return ", ".join(listed)


def _checked(what: str, text: str, allowed: tuple[str, ...]) -> str:
    value = text.strip().lower().replace("-", "_")
    if value not in allowed:
        raise UsageError(f"{text!r} is no {what}; choose from {', '.join(allowed)}")
    return value


def _about(db: sqlite3.Connection, kind: str, subject: str) -> list[Correction]:
    wanted = current_subject(db, kind, subject)
    return [each for each in listing(db) if each.kind == kind and current_subject(db, kind, each.subject) == wanted]


def _delete(db: sqlite3.Connection, correction: Correction) -> None:
    if correction.kind == "same_person":
        people.unmerge(db, correction.subject)
        return
    db.execute("DELETE FROM corrections WHERE kind = ? AND subject = ?", [correction.kind, correction.subject])
    _touch(db, correction)


def _touch(db: sqlite3.Connection, correction: Correction) -> None:
    if correction.kind == "same_topic":
        queue.add(db, "name", map(words.slugify, (correction.subject, correction.value)))
        return
    if correction.kind == "outcome":
        key = (names.thread(db, correction.subject) or (None, None))[1]
    else:
        key = names.stored_key(db, correction.subject)
    if key:
        db.execute("INSERT OR IGNORE INTO stale (discussion) VALUES (?)", [key])

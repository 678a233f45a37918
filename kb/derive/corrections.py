"""A person's word over the rules. Corrections are kept apart, and applied at every derivation."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime

from kb import derive
from kb.derive import agenda, topics
from kb.derive.findings import DECISIONS, OUTCOMES, Finding, Overrides
from kb.derive.links.resolving import stored_key
from kb.derive.topics import naming, words
from kb.errors import NotFound, UsageError
from kb.progress import Reporter
from kb.store import names, people
from kb.store.connection import transaction

KINDS = ("decision", "outcome", "topic", "same_topic", "same_person")


@dataclass(frozen=True, slots=True)
class Correction:
    """A row of `corrections`. The value of a `topic` correction is the topics, parted by commas."""

    kind: str
    subject: str
    value: str
    reason: str | None
    created_at: str


def correct(db: sqlite3.Connection, kind: str, subject: str, value: str, reason: str | None = None) -> Correction:
    """Record a correction, in place of any of that kind on that subject, and apply it."""
    kind = _checked("kind of correction", kind, KINDS)
    subject, value, reason = (
        names.storable(subject).strip(),
        names.storable(value).strip(),
        reason and names.storable(reason).strip(),
    )
    with transaction(db):
        subject = _subject(db, kind, subject)
        value = _value(db, kind, subject, value)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        correction = Correction(kind, subject, value, reason, now)
        if kind == "same_person":
            people.merge(db, subject, value, reason)
        else:
            for earlier in _about(db, kind, subject):
                _delete(db, earlier)
            db.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?)", [kind, subject, value, reason, now])
            _touch(db, correction)
    derive.refresh(db, Reporter())
    return correction


def undo(db: sqlite3.Connection, kind: str, subject: str) -> Correction:
    """Remove a correction, so that the rules decide again. Returns what was removed."""
    kind = _checked("kind of correction", kind, KINDS)
    subject = names.storable(subject).strip()
    with transaction(db):
        found = _about(db, kind, subject) or _about(db, kind, _subject(db, kind, subject))
        if not found:
            raise NotFound(f"there is no {kind.replace('_', '-')} correction of {subject!r}")
        for correction in found:
            _delete(db, correction)
    derive.refresh(db, Reporter())
    return found[-1]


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
            found.decisions[_current(db, each.kind, each.subject)] = finding
        elif each.kind == "outcome":
            found.outcomes[_current(db, each.kind, each.subject)] = finding
        elif each.kind == "topic":
            found.topics[_current(db, each.kind, each.subject)] = _topic_list(each.value)
    return found


def _subject(db: sqlite3.Connection, kind: str, text: str) -> str:
    if kind in ("decision", "topic"):
        return names.discussion(db, text)
    if kind == "same_person":
        return names.person(db, text)
    if kind == "same_topic":
        name = topics.resolve(db, text)
        # A topic that is already another's synonym is corrected under its own spelling.
        return text if words.fold(text) in naming.synonyms(db) else name
    if thread := _thread(db, text):
        return thread[0]
    raise NotFound(f"no thread has the ref {text!r}; `reviewkb show KEY --json` gives a discussion's threads")


def _value(db: sqlite3.Connection, kind: str, subject: str, text: str) -> str:
    if kind in ("decision", "outcome"):
        return _checked(kind, text, DECISIONS if kind == "decision" else OUTCOMES)
    if kind == "same_person":
        if (name := names.person(db, text)) == subject:
            raise UsageError(f"those are already one person, {name!r}")
        return name
    listed = _topic_list(text) if kind == "topic" else [text.strip()]
    if not listed or not all(words.fold(each) and len(each) <= words.LONGEST_TOPIC for each in listed):
        raise UsageError(f"a topic has a letter or digit and at most {words.LONGEST_TOPIC} characters: {text!r}")
    if kind == "same_topic" and words.fold(text) != words.fold(subject):
        others = {fold: name for fold, name in naming.synonyms(db).items() if fold != words.fold(subject)}
        if naming.follow(others, words.fold(text))[0] == words.fold(subject):
            raise UsageError(f"{text!r} is already the same as {subject!r}; undo that first")
    return ", ".join(listed)


def _checked(what: str, text: str, allowed: tuple[str, ...]) -> str:
    value = text.strip().lower().replace("-", "_")
    if value not in allowed:
        raise UsageError(f"{text!r} is no {what}; choose from {', '.join(allowed)}")
    return value


def _topic_list(text: str) -> list[str]:
    return [name for part in text.split(",") if (name := part.strip())]


def _thread(db: sqlite3.Connection, ref: str) -> tuple[str, str] | None:
    """The ref and discussion of the thread that holds this remark, under a present or a former ref."""
    message, mark, number = ref.rpartition("#")
    former = [(ref, ""), (message, mark + number)] if number.isdigit() else [(ref, "")]
    refs = [ref]
    for alias, suffix in former:
        renamed = db.execute("SELECT target FROM aliases WHERE alias = ? AND kind = 'message'", [alias])
        refs += [target + suffix for (target,) in renamed]
    row = db.execute(
        """SELECT t.ref, t.discussion FROM json_each(?) j LEFT JOIN remarks r ON r.ref = j.value
           JOIN threads t ON t.ref = coalesce(r.thread, j.value) ORDER BY j.key""",
        [json.dumps(refs)],
    ).fetchone()
    return (row[0], row[1]) if row else None


def _current(db: sqlite3.Connection, kind: str, subject: str) -> str:
    """What a subject is called now; two corrections are of one thing if this is the same."""
    if kind == "same_topic":
        return words.fold(subject)
    if kind == "outcome":
        return (_thread(db, subject) or (subject,))[0]
    return subject if kind == "same_person" else stored_key(db, subject) or subject


def _about(db: sqlite3.Connection, kind: str, subject: str) -> list[Correction]:
    wanted = _current(db, kind, subject)
    return [each for each in listing(db) if each.kind == kind and _current(db, kind, each.subject) == wanted]


def _delete(db: sqlite3.Connection, correction: Correction) -> None:
    if correction.kind == "same_person":
        people.unmerge(db, correction.subject)
        return
    db.execute("DELETE FROM corrections WHERE kind = ? AND subject = ?", [correction.kind, correction.subject])
    _touch(db, correction)


def _touch(db: sqlite3.Connection, correction: Correction) -> None:
    if correction.kind == "same_topic":
        agenda.add(db, "name", map(words.fold, (correction.subject, correction.value)))
        return
    if correction.kind == "outcome":
        key = (_thread(db, correction.subject) or (None, None))[1]
    else:
        key = stored_key(db, correction.subject)
    if key:
        db.execute("INSERT OR IGNORE INTO stale VALUES (?)", [key])

"""A discussion in a few quoted sentences."""

import sqlite3
from dataclasses import dataclass, replace

from kb.errors import NotFound
from kb.model import STANDINGS, Quote, Ruling
from kb.text import quoting

_PASSIVE = {"supersedes": "superseded by", "reverts": "reverted by", "relands": "relanded by"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """Where one reviewer stands."""

    reviewer: str
    stance: str
    comments: int
    evidence: Quote | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """Something raised, and the answer that settled it. A promise outside any thread has only an answer."""

    raised: Quote | None
    answer: Quote | None
    thread: str | None = None
    path: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Related:
    """A discussion that this one `supersedes`, `reverts` or `relands`, or that it was `superseded by`,
    `reverted by` or `relanded by`. `title` and `decision` are None if it is not stored."""

    relation: str
    key: str
    title: str | None
    decision: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Digest:
    """What was proposed, what was decided, who stands where, and what is left."""

    proposal: Quote | None
    decision: Ruling
    related: tuple[Related, ...]
    reviewers: tuple[Standing, ...]
    declined: tuple[Point, ...]
    follow_ups: tuple[Point, ...]
    open: tuple[Point, ...]


def digest(db: sqlite3.Connection, key: str) -> Digest:
    """The digest of a stored discussion. Its lists are complete, in the order of the conversation."""
    ruling = ruling_of(db, key)
    points = _points(db, key)
    return Digest(
        proposal=_proposal(db, key),
        decision=ruling,
        related=_related(db, key),
        reviewers=_reviewers(db, key),
        declined=tuple(point for outcome, point in points if outcome == "declined"),
        follow_ups=(*(point for outcome, point in points if outcome == "deferred"), *_promises(db, key)),
        open=tuple(point for outcome, point in points if outcome == "open"),
    )


def quote_of(db: sqlite3.Connection, ref: str | None, text: str | None) -> Quote | None:
    """These words, with who wrote the message `ref` and when."""
    row = db.execute("SELECT url, author, created_at FROM messages WHERE ref = ?", [ref]).fetchone()
    if row is None:
        return Quote(text=text) if text else None
    return Quote(text=text, ref=ref, url=row[0], author=row[1], created_at=row[2])


def _proposal(db: sqlite3.Connection, key: str) -> Quote | None:
    """From the description, else from the first message if the author wrote it."""
    row = db.execute(
        """SELECT ref, text FROM messages WHERE discussion = ?
           AND (kind = 'description' OR position = 0 AND role = 'author' AND kind IN ('mail', 'comment')
                                        AND coalesce(subject, '') NOT LIKE 're:%')
           ORDER BY kind != 'description', position""",
        [key],
    ).fetchone()
    text = row and quoting.gist(row[1], quoting.SUMMARY)
    return quote_of(db, row[0], text) if text else None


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


def _related(db: sqlite3.Connection, key: str) -> tuple[Related, ...]:
    rows = db.execute(
        """SELECT l.kind, inward, other, title, decision FROM (
               SELECT kind, 0 AS inward, target AS other FROM links WHERE source = ?1
               UNION ALL SELECT kind, 1, source FROM links WHERE target = ?1) l
           LEFT JOIN discussions ON key = other WHERE l.kind != 'mentions'
           ORDER BY created_at, other, l.kind""",
        [key],
    )
    return tuple(
        Related(relation=_PASSIVE[kind] if inward else kind, key=other, title=title, decision=decision)
        for kind, inward, other, title, decision in rows
    )


def _reviewers(db: sqlite3.Connection, key: str) -> tuple[Standing, ...]:
    rows = db.execute(
        "SELECT reviewer, stance, comments, evidence_ref, evidence FROM reviews WHERE discussion = ?", [key]
    ).fetchall()
    rows.sort(key=lambda row: (STANDINGS.index(row[1]), -row[2], row[0]))
    return tuple(
        Standing(reviewer=reviewer, stance=stance, comments=comments, evidence=quote_of(db, ref, text))
        for reviewer, stance, comments, ref, text in rows
    )


def _points(db: sqlite3.Connection, key: str) -> list[tuple[str, Point]]:
    rows = db.execute(
        """SELECT t.outcome, t.ref, t.path, t.message, r.text, m.role, m.stance, x.evidence_ref, x.evidence
           FROM threads t JOIN messages m ON m.ref = t.message LEFT JOIN remarks r ON r.ref = t.ref
           LEFT JOIN decisions x ON x.discussion = t.discussion AND x.thread = t.ref
           WHERE t.discussion = ? AND +t.outcome IN ('declined', 'deferred', 'open')
           ORDER BY m.position, r.position""",
        [key],
    )
    points = []
    for outcome, thread, path, message, text, role, stance, answer_ref, answer in rows.fetchall():
        # An author's note, a robot's report and a sign-off wait for no answer.
        if outcome == "open" and (role != "reviewer" or (stance in ("approve", "applied") and not path)):
            continue
        raised = quote_of(db, message, quoting.gist(text or ""))
        point = Point(raised=raised, answer=quote_of(db, answer_ref, answer), thread=thread, path=path)
        points.append((outcome, replace(point, answer=None) if point.answer == raised else point))
    return points


def _promises(db: sqlite3.Connection, key: str) -> list[Point]:
    rows = db.execute(
        """SELECT message, evidence FROM promises p JOIN messages m ON m.ref = p.message
           WHERE p.discussion = ? ORDER BY m.position""",
        [key],
    )
    return [Point(raised=None, answer=quote_of(db, ref, text)) for ref, text in rows.fetchall()]

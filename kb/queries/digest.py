"""A discussion in a few quoted sentences."""

import sqlite3
from dataclasses import replace

from kb.model import CONVERSATION_KINDS, STANDINGS, Quote
from kb.queries import proposal
from kb.queries.evidence import quote_of, ruling_of
from kb.queries.results import Digest, Point, Related, Standing
from kb.text import quoting

_SUMMARY_WORDS = 20
# What a kind of link is called from its source, and from its target.
_RELATIONS = {
    "supersedes": ("supersedes", "superseded by"),
    "reverts": ("reverts", "reverted by"),
    "relands": ("relands", "relanded by"),
    "fixes": ("fixes", "fixed by"),
    "duplicates": ("duplicates", "duplicated by"),
    "cherry_picks": ("cherry-picks", "cherry-picked by"),
}


def digest(db: sqlite3.Connection, key: str) -> Digest:
    """The digest of a stored discussion. Its lists are complete, in the order of the conversation."""
    ruling = ruling_of(db, key)
    points = _points(db, key)
    found = Digest(
        proposal=_proposal(db, key),
        decision=ruling,
        related=_related(db, key),
        reviewers=_reviewers(db, key),
        declined=tuple(point for outcome, point in points if outcome == "declined"),
        follow_ups=(*(point for outcome, point in points if outcome == "deferred"), *_promises(db, key)),
        open=tuple(point for outcome, point in points if outcome == "open"),
    )
    (kind,) = db.execute("SELECT kind FROM discussions WHERE key = ?", [key]).fetchone()
    return _as_conversation(db, key, found) if kind in CONVERSATION_KINDS else found


def _as_conversation(db: sqlite3.Connection, key: str, found: Digest) -> Digest:
    """The digest of a discussion in which no change is reviewed: nobody stands anywhere, and no point is declined."""
    rows = db.execute(
        """SELECT ref, m.author, role, text, coalesce(m.created_at > closed_at, 0),
                  position = 0 AND m.author IS d.author
           FROM messages m JOIN discussions d ON d.key = discussion
           WHERE discussion = ? AND role != 'bot' AND m.kind != 'event' AND hidden IS NULL ORDER BY position""",
        [key],
    ).fetchall()
    opening = next((_summary(db, ref, text) for ref, _, _, text, _, is_first in rows[:1] if is_first), None)
    others = [(ref, text) for ref, _, role, text, is_late, _ in rows if role != "author" and not is_late]
    ends = (next(filter(None, (_summary(db, *each) for each in order)), None) for order in (others, others[::-1]))
    evidence = found.decision.evidence and found.decision.evidence.ref
    return replace(
        found,
        reviewers=(),
        declined=(),
        open=(),
        opening=None if opening == found.proposal else opening,
        replies=tuple(dict.fromkeys(each for each in ends if each and each.ref != evidence)),
        participants=tuple(dict.fromkeys(name for _, name, role, *_ in rows if name and role != "author")),
    )


def _summary(db: sqlite3.Connection, ref: str, text: str) -> Quote | None:
    """The first sentences that say something."""
    first = next((each for each in quoting.read(text) if quoting.has_content(each) and each[0] != "("), None)
    return _worded(quote_of(db, ref, quoting.with_reason(first, text, _SUMMARY_WORDS))) if first else None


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
        Related(relation=_RELATIONS[kind][inward], key=other, title=title, decision=decision)
        for kind, inward, other, title, decision in rows
        if kind in _RELATIONS
    )


def _reviewers(db: sqlite3.Connection, key: str) -> tuple[Standing, ...]:
    rows = db.execute(
        """SELECT reviewer, stance, comments, evidence_ref, evidence, revision, waits_on
           FROM reviews WHERE discussion = ?""",
        [key],
    ).fetchall()
    rows.sort(key=lambda row: (STANDINGS.index(row[1]), -row[2], row[0]))
    return tuple(
        Standing(
            reviewer=reviewer,
            stance=stance,
            comments=comments,
            evidence=quote_of(db, ref, text),
            revision=revision,
            waits_on=waits_on,
        )
        for reviewer, stance, comments, ref, text, revision, waits_on in rows
    )


def _proposal(db: sqlite3.Connection, key: str) -> Quote | None:
    """The words that say what is proposed. The author's first message stands in for a missing description."""
    kind, title, url, author, created_at = db.execute(
        "SELECT kind, title, url, author, created_at FROM discussions WHERE key = ?", [key]
    ).fetchone()
    ref, text = db.execute(
        """SELECT ref, text FROM messages WHERE discussion = ?
           AND (kind = 'description' OR position = 0 AND role = 'author' AND kind IN ('mail', 'comment')
                                        AND coalesce(subject, '') NOT LIKE 're:%')
           ORDER BY kind != 'description', position""",
        [key],
    ).fetchone() or (None, "")
    title = proposal.whole_title(title or "", text)
    subjects = {subject for (subject,) in db.execute("SELECT subject FROM commits WHERE discussion = ?", [key])} - {
        None
    }
    if len(subjects) > 1:
        # A cover letter lists its patches, each of which is only a part of the proposal.
        text = "\n".join(line for line in text.splitlines() if line.strip() not in subjects)
    statement = proposal.statement(kind, title, text)
    if statement and statement == title:
        return Quote(text=title, ref=ref, url=url, author=author, created_at=created_at)
    return quote_of(db, ref, statement) if statement else None


def _points(db: sqlite3.Connection, key: str) -> list[tuple[str, Point]]:
    """Each thread of substance that was declined, put off or left open, with its outcome."""
    rows = db.execute(
        """SELECT t.outcome, t.ref, t.path, t.line, t.waits_on, t.message, t.point_text,
                  (SELECT text FROM remarks WHERE ref = t.ref), x.evidence_ref, x.evidence
           FROM threads t JOIN messages m ON m.ref = t.message
           LEFT JOIN decisions x ON x.discussion = t.discussion AND x.thread = t.ref
           WHERE t.discussion = ? AND +t.outcome IN ('declined', 'deferred', 'open')
             AND NOT (+t.outcome = 'deferred' AND x.basis = 'inferred')
             AND (t.point IS NOT 'nit' OR +t.outcome = 'deferred' OR x.basis = 'corrected')
           ORDER BY m.position, (SELECT position FROM remarks WHERE ref = t.ref)""",
        [key],
    )
    points = []
    for outcome, thread, path, line, waits_on, message, sentence, text, answer_ref, evidence in rows.fetchall():
        words = quoting.with_reason(sentence, text or "") if sentence else quoting.opening(text or "")
        raised, answer = _worded(quote_of(db, message, words)), _worded(quote_of(db, answer_ref, evidence))
        if answer and answer.ref == message and (evidence in (words or "")):
            answer = None
        if raised or answer:
            point = Point(raised=raised, answer=answer, thread=thread, path=path, line=line, waits_on=waits_on)
            points.append((outcome, point))
    return points


def _promises(db: sqlite3.Connection, key: str) -> list[Point]:
    rows = db.execute(
        """SELECT message, evidence, point_text FROM promises p JOIN messages m ON m.ref = p.message
           WHERE p.discussion = ? ORDER BY m.position""",
        [key],
    )
    return [
        Point(raised=quote_of(db, None, point), answer=quote_of(db, ref, text)) for ref, text, point in rows.fetchall()
    ]


def _worded(quote: Quote | None) -> Quote | None:
    return quote if quote and quote.text else None

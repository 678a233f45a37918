"""Derives and writes all that one discussion shows by itself."""

import sqlite3

from kb.derive import agenda, decisions, history, outcomes, promises, quoting, standings
from kb.derive.corrections import Overrides
from kb.derive.findings import Finding, shown_by
from kb.derive.history import History, Thread
from kb.derive.links import claims, handles
from kb.derive.topics import sightings


def judge(db: sqlite3.Connection, found: History, overrides: Overrides) -> None:
    """Write the rows of a discussion that has none, and note what others must now look at."""
    key = found.key
    db.executemany(
        "UPDATE messages SET stance = ? WHERE ref = ?",
        [(post.verdict.label, post.ref) for post in found.posts if post.verdict.label != post.stored_stance],
    )
    threads = [(each, overrides.outcomes.get(each.ref) or _outcome(each)) for each in history.threads(db, found)]
    _write_outcomes(db, key, threads)
    finding = overrides.decisions.get(key) or decisions.decide(found, _dropped(threads))
    reviews = standings.reviews(found.posts)
    first_review = min((review.created_at for review in reviews if review.created_at), default=None)
    db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [key, *finding, first_review])
    _write_reviews(db, found, reviews, finding)
    deferring = {outcome.evidence_ref or "" for _, outcome in threads if outcome.decision == "deferred"}
    db.executemany(
        "INSERT INTO promises VALUES (?, ?, ?)",
        [(key, post.ref, sentence) for post, sentence in promises.find(found, deferring)],
    )
    db.executemany(
        "INSERT INTO handles VALUES (?, ?, ?)",
        [(handle, key, whole) for handle, whole in handles.offered(found).items()],
    )
    if made := claims.made(found, finding):
        db.executemany("INSERT INTO claims VALUES (?, ?, ?, NULL, ?, ?)", [(key, *claim) for claim in made])
        agenda.add(db, "links", [key])
    sightings.record(db, found, overrides.topics.get(key))
    agenda.add(db, "publish", [key])


def _outcome(thread: Thread) -> Finding:
    verdict = outcomes.judge(thread.exchange)
    if verdict.turn is None:
        return Finding(verdict.label, basis=verdict.basis)
    evidence = verdict.evidence and quoting.cut(verdict.evidence)
    return shown_by(verdict.label, thread.posts[verdict.turn], evidence, verdict.basis)


def _write_outcomes(db: sqlite3.Connection, key: str, threads: list[tuple[Thread, Finding]]) -> None:
    db.executemany(
        "UPDATE threads SET outcome = ? WHERE ref = ?",
        [(found.decision, thread.ref) for thread, found in threads if found.decision != thread.stored_outcome],
    )
    db.executemany(
        "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(key, thread.ref, *found) for thread, found in threads],
    )


def _dropped(threads: list[tuple[Thread, Finding]]) -> set[str]:
    """The messages that raised points, none of which still calls for a change."""
    raised = [(thread.posts[0].ref, found.decision) for thread, found in threads if thread.posts]
    return {ref for ref, _ in raised} - {ref for ref, outcome in raised if outcome in ("accepted", "open")}


def _write_reviews(db: sqlite3.Connection, found: History, reviews: list[standings.Review], finding: Finding) -> None:
    rows = []
    for reviewer, comments, created_at, post in reviews:
        stance, ref = (post.verdict.label, post.ref) if post else ("none", None)
        evidence = post and standings.evidence(post)
        rows.append((reviewer, stance, finding.decision, comments, created_at, ref, evidence, found.key))
    db.executemany(
        """INSERT INTO reviews
           SELECT key, project, title, url, ?, NULL, '[]', ?, ?, ?, ?, ?, ? FROM discussions WHERE key = ?""",
        rows,
    )

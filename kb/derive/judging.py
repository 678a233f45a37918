"""All that a discussion shows by itself, as rows. Judging only reads, so that other processes can share it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing

from kb.derive import decisions, history, outcomes, promises, quoting, standings
from kb.derive.findings import Finding, Overrides, shown_by
from kb.derive.history import History, Thread
from kb.derive.links import claims, handles
from kb.derive.topics import sightings
from kb.store.connection import open_reader

Rows = dict[str, list[tuple[object, ...]]]

_STATEMENTS = {
    "stances": "UPDATE messages SET stance = ? WHERE ref = ?",
    "outcomes": "UPDATE threads SET outcome = ? WHERE ref = ?",
    "decisions": "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    "findings": "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    "reviews": """INSERT INTO reviews SELECT key, project, title, url, ?, NULL, '[]', ?, ?, ?, ?, ?, ?
                  FROM discussions WHERE key = ?""",
    "promises": "INSERT INTO promises VALUES (?, ?, ?)",
    "handles": "INSERT INTO handles VALUES (?, ?, ?)",
    "claims": "INSERT INTO claims VALUES (?, ?, ?, NULL, ?, ?)",
    "sightings": "INSERT INTO topic_sightings VALUES (?, ?, ?, ?, ?)",
    "terms": "INSERT INTO topic_terms VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    "pending": "INSERT OR IGNORE INTO pending VALUES (?, ?)",
}


def judge(db: sqlite3.Connection, keys: Iterable[str], overrides: Overrides) -> Rows:
    """The rows of those of these discussions that are stored, and the steps that they make due."""
    rows: Rows = defaultdict(list)
    for key in keys:
        if found := history.load(db, key):
            finding = _judge_talk(rows, found, list(history.threads(db, found)), overrides)
            _judge_links(rows, found, finding)
            _judge_topics(rows, found, overrides)
            rows["pending"].append(("publish", key))
    return rows


def judge_file(path: str, keys: Iterable[str], overrides: Overrides) -> Rows:
    """`judge`, for another process."""
    with closing(open_reader(path)) as db:
        return judge(db, keys, overrides)


def write(db: sqlite3.Connection, rows: Rows) -> None:
    """Store the rows of discussions that have none."""
    for name, values in rows.items():
        db.executemany(_STATEMENTS[name], values)


def _judge_talk(rows: Rows, found: History, threads: list[Thread], overrides: Overrides) -> Finding:
    key = found.key
    rows["stances"] += [(p.verdict.label, p.ref) for p in found.posts if p.verdict.label != p.stored_stance]
    judged = [(thread, overrides.outcomes.get(thread.ref) or _outcome(thread)) for thread in threads]
    rows["outcomes"] += [(end.decision, each.ref) for each, end in judged if end.decision != each.stored_outcome]
    rows["decisions"] += [(key, thread.ref, *outcome) for thread, outcome in judged]
    finding = overrides.decisions.get(key) or decisions.decide(found, _dropped(judged))
    reviews = standings.reviews(found.posts, _taken_back(judged))
    first_review = min((review.created_at for review in reviews if review.created_at), default=None)
    rows["findings"].append((key, *finding, first_review))
    for reviewer, comments, created_at, post in reviews:
        stance, ref, evidence = (
            (post.verdict.label, post.ref, standings.evidence(post)) if post else ("none", None, None)
        )
        rows["reviews"].append((reviewer, stance, finding.decision, comments, created_at, ref, evidence, key))
    deferring = {outcome.evidence_ref or "" for _, outcome in judged if outcome.decision == "deferred"}
    rows["promises"] += [(key, post.ref, sentence) for post, sentence in promises.find(found, deferring)]
    return finding


def _judge_links(rows: Rows, found: History, finding: Finding) -> None:
    rows["handles"] += [(handle, found.key, whole) for handle, whole in handles.offered(found).items()]
    if made := claims.made(found, finding):
        rows["claims"] += [(found.key, *claim) for claim in made]
        rows["pending"].append(("links", found.key))


def _judge_topics(rows: Rows, found: History, overrides: Overrides) -> None:
    seen = sightings.of(found, overrides.topics.get(found.key))
    rows["sightings"] += [(found.key, position, *each) for position, each in enumerate(seen)]
    rows["terms"].append(sightings.terms_row(found, seen))
    rows["pending"] += [("infer", ""), *(("name", each.fold) for each in seen)]


def _outcome(thread: Thread) -> Finding:
    verdict = outcomes.judge(thread.exchange)
    if verdict.turn is None:
        return Finding(verdict.label, basis=verdict.basis)
    evidence = verdict.evidence and quoting.cut(verdict.evidence)
    return shown_by(verdict.label, thread.posts[verdict.turn], evidence, verdict.basis)


def _taken_back(threads: list[tuple[Thread, Finding]]) -> set[str]:
    """The inline comments whose own writer agreed to leave the code as it is."""
    return {
        first.ref
        for thread, found in threads
        for first in thread.posts[:1]
        if first.said.kind == "inline" and found.decision == "declined" and found.decided_by == first.author
    }


def _dropped(threads: list[tuple[Thread, Finding]]) -> set[str]:
    """The messages that raised points, none of which still calls for a change."""
    raised = [(thread.posts[0].ref, found.decision) for thread, found in threads if thread.posts]
    return {ref for ref, _ in raised} - {ref for ref, outcome in raised if outcome in ("accepted", "open")}

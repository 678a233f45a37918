"""The rows that say how a discussion's review went: stances, outcomes, standings and follow-ups."""

import sqlite3

from kb.derive import decisions, outcomes, promises, standings
from kb.derive.findings import Overrides, shown_by
from kb.derive.rows import Rows
from kb.derive.timeline import Timeline, TimelineThread, threads
from kb.model import Finding
from kb.text import quoting

# The tables, each with a column `discussion`, whose rows `judge` makes.
TABLES = ("reviews", "decisions", "findings", "promises", "provisional_outcomes", "provisional_standings")


def judge(db: sqlite3.Connection, rows: Rows, timeline: Timeline, overrides: Overrides) -> Finding:
    """Add the discussion's rows, and return the decision that it shows by itself."""
    key = timeline.key
    for message in timeline.messages:
        if message.verdict.label != message.stored_stance:
            rows.update("messages", message.ref, stance=message.verdict.label)
    judged = [(thread, overrides.outcomes.get(thread.ref) or _outcome(thread)) for thread in threads(db, timeline)]
    for thread, outcome in judged:
        rows.update("threads", thread.ref, outcome=outcome.decision)
        rows.insert("decisions", discussion=key, thread=thread.ref, **outcome._asdict())
    finding = overrides.decisions.get(key) or decisions.decide(timeline, _dropped(judged))
    reviews = standings.reviews(timeline.messages, _taken_back(judged))
    first_review = min((review.created_at for review in reviews if review.created_at), default=None)
    rows.insert("findings", discussion=key, **finding._asdict(), first_review_at=first_review)
    for reviewer, comments, created_at, last in reviews:
        rows.insert(
            "reviews", discussion=key, project=timeline.project, title=timeline.title, url=timeline.url,
            reviewer=reviewer, topics="[]", stance=last.verdict.label if last else "none", decision=finding.decision,
            comments=comments, created_at=created_at, evidence_ref=last and last.ref,
            evidence=last and standings.evidence(last),
        )  # fmt: skip
    deferring = {outcome.evidence_ref or "" for _, outcome in judged if outcome.decision == "deferred"}
    for message, sentence in promises.find(timeline, deferring):
        rows.insert("promises", discussion=key, message=message.ref, evidence=sentence)
    return finding


def _outcome(thread: TimelineThread) -> Finding:
    verdict = outcomes.judge(thread.exchange)
    if verdict.turn is None:
        return Finding(verdict.label, basis=verdict.basis)
    evidence = verdict.evidence and quoting.cut(verdict.evidence)
    return shown_by(verdict.label, thread.messages[verdict.turn], evidence, verdict.basis)


def _taken_back(threads: list[tuple[TimelineThread, Finding]]) -> set[str]:
    """The inline comments whose own writer agreed to leave the code as it is."""
    return {
        first.ref
        for thread, found in threads
        for first in thread.messages[:1]
        if first.kind == "inline" and found.decision == "declined" and found.decided_by == first.author
    }


def _dropped(threads: list[tuple[TimelineThread, Finding]]) -> set[str]:
    """The messages that raised points, none of which still calls for a change."""
    raised = [(thread.messages[0].ref, found.decision) for thread, found in threads if thread.messages]
    return {ref for ref, _ in raised} - {ref for ref, outcome in raised if outcome in ("accepted", "open")}

"""The rows that say how a discussion's review went: stances, outcomes, standings and follow-ups."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping

from kb.derive import decisions, points, promises, standings
from kb.derive.findings import Overrides
from kb.derive.outcomes import structure
from kb.derive.outcomes.structure import JudgedThread
from kb.derive.rows import Rows
from kb.derive.standings import Standings, objections
from kb.derive.timeline import Timeline, TimelineMessage, threads
from kb.model import Finding
from kb.text import quoting

# The tables, each with a column `discussion`, whose rows `judge` makes.
TABLES = ("reviews", "decisions", "findings", "promises", "provisional_outcomes", "provisional_standings")
# A point is read without its code, so a short sentence comes with its neighbours.
_POINT_WORDS = 10


def judge(db: sqlite3.Connection, batch: Mapping[Timeline, Rows], overrides: Overrides) -> dict[Timeline, Finding]:
    """Add each discussion's rows, and return the decision that it shows by itself."""
    judged = structure.judge({timeline: list(threads(db, timeline)) for timeline in batch})
    if overrides.outcomes:
        judged = {timeline: [_corrected(each, overrides) for each in own] for timeline, own in judged.items()}
    held = {timeline: standings.judge(timeline, judged[timeline]) for timeline in batch}
    findings = {each: overrides.decisions.get(each.key) or decisions.decide(each, held[each]) for each in batch}
    for timeline, rows in batch.items():
        _add(rows, timeline, judged[timeline], held[timeline], findings[timeline])
    return findings


def _add(rows: Rows, timeline: Timeline, judged: list[JudgedThread], held: Standings, finding: Finding) -> None:
    key = timeline.key
    for message in timeline.messages:
        if message.verdict.label != message.stored_stance:
            rows.update("messages", message.ref, stance=message.verdict.label)
    for each in judged:
        _add_thread(rows, timeline, each)
    held = standings.with_rejection(timeline, held, finding)
    reviews = [] if timeline.kind == "issue" else list(filter(standings.is_review, timeline.messages))
    _add_reviews(rows, timeline, reviews, held, finding.decision)
    first_review = min((each.created_at for each in reviews if each.author and each.created_at), default=None)
    rows.insert("findings", discussion=key, **finding._asdict(), first_review_at=first_review)
    for promise in promises.find(timeline, judged):
        rows.insert("promises", discussion=key, **promise._asdict())


def _corrected(judged: JudgedThread, overrides: Overrides) -> JudgedThread:
    outcome = overrides.outcomes.get(judged.thread.ref)
    if outcome is None:
        return judged
    return judged._replace(outcome=outcome, waits_on="author" if outcome.decision == "open" else None)


def _add_thread(rows: Rows, timeline: Timeline, judged: JudgedThread) -> None:
    thread, point, outcome, waits_on = judged
    raised = point.evidence and quoting.with_reason(point.evidence, thread.exchange.turns[0].text, _POINT_WORDS)
    words = raised.encode() if raised else b""
    start = thread.messages[0].text.encode().find(words) + 1 if words else 0
    rows.update(
        "thread_rows", thread.ref, outcome=outcome.decision, waits_on=waits_on, point=point.label,
        point_start=start, point_bytes=len(words), own_point_text=None if start else raised,
    )  # fmt: skip
    rows.insert("decisions", discussion=timeline.key, thread=thread.ref, **outcome._asdict())
    next_patch_may_tell = timeline.is_mailed and thread.on_code and point.label in points.ASKING
    unsure = outcome.decision == "open" or (next_patch_may_tell and outcome.decision in ("unknown", "declined"))
    if unsure and outcome.basis != "corrected":
        rows.insert(
            "provisional_outcomes", discussion=timeline.key, thread=thread.ref, waits_on=waits_on, **outcome._asdict()
        )


def _add_reviews(
    rows: Rows, timeline: Timeline, reviews: list[TimelineMessage], held: Standings, decision: str
) -> None:
    written = defaultdict(list)
    for message in reviews:
        if message.author:
            written[message.author].append(message)
    for reviewer, own in written.items():
        stance, last, waits_on = standings.overall(held, reviewer) or ("none", None, None)
        shared = {"discussion": timeline.key, "reviewer": reviewer, "stance": stance, "waits_on": waits_on}
        rows.insert(
            "reviews", **shared, project=timeline.project, title=timeline.title, url=timeline.url, topics="[]",
            decision=decision, comments=sum(1 for message in own if message.text),
            created_at=min((message.created_at for message in own if message.created_at), default=None),
            evidence_ref=last and last.ref, evidence=last and standings.evidence(last),
            revision=(last or own[-1]).revision,
        )  # fmt: skip
        if last and stance in ("changes", "reject"):
            is_veto = stance == "reject" and objections.is_veto(timeline, last)
            rows.insert("provisional_standings", **shared, is_veto=is_veto, stated_at=last.created_at)

"""The open proposals by whose turn it is, and the follow-ups that were promised."""

import sqlite3

from ingest.text import times
from kb.model import MAILED_KINDS, PROPOSING_KINDS, STILL_OPEN, TRIAGE_STATUSES
from kb.queries.evidence import quote_of
from kb.queries.proposal import names_a_change
from kb.queries.results import OpenProposal, Triage
from kb.queries.triage import activity, follow_ups, turns
from kb.store import names
from kb.text import dates

# Days of silence after which a proposal has gone quiet. A list keeps no state, and forgets sooner.
_QUIET_ON_A_FORGE = 90
_QUIET_ON_A_LIST = 30
_NO_CHECKOUT = "A patch that landed without a word is listed as open. `reviewkb ingest git:PATH` finds those."

# Where no platform says that it is open, a proposal is open until it has an ending or a later version.
_OPEN = f"""
    SELECT key, project, title, url, author, kind, state, coalesce(updated_at, created_at) AS active_at
    FROM discussions d
    WHERE decision IN {STILL_OPEN} AND kind IN {PROPOSING_KINDS}
      AND (state = 'open' OR state IS NULL AND key = (SELECT proposal FROM proposals WHERE discussion = d.key))
      AND (:project IS NULL OR project = :project) AND (:author IS NULL OR author = :author)"""


def triage(
    db: sqlite3.Connection, *, reviewer: str | None, author: str | None, project: str | None, since: str | None
) -> Triage:
    """Proposals in the order of `TRIAGE_STATUSES`, and within each the latest first."""
    reviewer, author = (name if name is None else names.person(db, name) for name in (reviewer, author))
    project = names.project(db, project) if project and project.strip() else None
    as_of = _last_activity(db, project)
    first = dates.period(since, "since").first if since else as_of and dates.period("1y", now=times.parse(as_of)).first
    values = {"project": project, "author": author}
    proposals, older, has_unknown_state = [], 0, False
    trusted = activity.trusted(db)
    for key, its_project, title, url, its_author, kind, state, active_at in db.execute(_OPEN, values).fetchall():
        if state is None and kind == "patch" and _only_shows_a_diff(db, key, title):
            continue
        if state is None and active_at and first and active_at < first:
            older += not reviewer or _has_reviewed(db, key, reviewer)
            continue
        seen = activity.load(db, key, trusted)
        if reviewer and (reviewer == its_author or not turns.concerns(seen, reviewer)):
            continue
        turn = turns.whose(seen)
        silence = _days(seen.last_at, as_of) or 0
        # On a forge, what waits on others goes on waiting however long they take.
        has_lapsed = turn.waits_on == "author" or state is None
        is_quiet = has_lapsed and silence > (_QUIET_ON_A_LIST if kind in MAILED_KINDS else _QUIET_ON_A_FORGE)
        proposal = OpenProposal(
            key=key, project=its_project, title=title, url=url, author=its_author,
            status="quiet" if is_quiet else turn.status, waits_on=turn.waits_on,
            since=turn.since, days=_days(turn.since, as_of),
            reason=turn.reason, evidence=quote_of(db, turn.ref, turn.words),
            reviewers=tuple(seen.standings), signed_off_by=tuple(seen.holding("approve")),
        )  # fmt: skip
        proposals.append(proposal)
        has_unknown_state |= state is None
    proposals.sort(key=lambda each: (TRIAGE_STATUSES.index(each.status), each.days is None, each.days, each.key))
    promised = follow_ups.find(db, first, project=project, author=author, reviewer=reviewer)
    needs_checkout = has_unknown_state and not db.execute("SELECT 1 FROM git_commits").fetchone()
    return Triage(
        notices=(_NO_CHECKOUT,) if needs_checkout else (),
        as_of=as_of,
        since=first,
        proposals=tuple(proposals),
        follow_ups=tuple(promised),
        older=older,
    )


def _last_activity(db: sqlite3.Connection, project: str | None) -> str | None:
    """The latest activity that is not dated in the future. Ages count from it, as the file knows no more."""
    (last,) = db.execute(
        """SELECT max(coalesce(updated_at, created_at)) FROM discussions
           WHERE (?1 IS NULL OR project = ?1) AND kind != 'thread' AND coalesce(updated_at, created_at) <= ?2""",
        [project, dates.period("0d").last],
    ).fetchone()
    return str(last) if last else None


def _only_shows_a_diff(db: sqlite3.Connection, key: str, title: str | None) -> bool:
    """Whether it was not sent as a patch and its title names no change, as with a request for help."""
    query = "SELECT subject FROM messages WHERE discussion = ? AND position = 0 AND subject NOT LIKE '%patch%'"
    return bool(db.execute(query, [key]).fetchone()) and not names_a_change("patch", title or "")


def _has_reviewed(db: sqlite3.Connection, key: str, reviewer: str) -> bool:
    return bool(db.execute("SELECT 1 FROM reviews WHERE discussion = ? AND reviewer = ?", [key, reviewer]).fetchone())


def _days(start: str | None, end: str | None) -> int | None:
    return max((times.parse(end) - times.parse(start)).days, 0) if start and end else None

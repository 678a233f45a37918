"""Rank people by their part in related work, and by whether they are reviewing these days."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kb.advice import change
from kb.advice.as_of import AsOf, as_time
from kb.advice.git.checkout import Checkout
from kb.advice.results import PastReview, Reviewer, Reviewers
from kb.advice.reviewers import reading, related
from kb.advice.reviewers.related import RelatedWork
from kb.errors import check_counts
from kb.search.arrays import Mask
from kb.search.reader import Reader
from kb.store import names

# Related work counts a quarter once this many discussions have been opened since, within these numbers of days.
_FADED_AFTER = 500
_FADING = (120, 365)
# Days.
_HALF_LIFE = 10
_RECENT = 90
_GONE = 365
_AGE_OF_UNDATED = 180
_BY_PATHS = 2.0
_BY_FOLDERS = 0.2
# To have commented on the very file is more than to have signed off a change to it.
_SPOKE = 3.0
# Activity only tilts the ranking, and someone who is merely on holiday keeps a place in it.
_ACTIVITY = 0.3
_LEAST_ACTIVITY = 1e-4
# With fewer messages than this in the whole history, one is a passer-by.
_REGULAR = 30
_MOST_SHOWN = 3
_ODD_DATES = 10

# A comment long after a discussion ended is no review of it, and is often spam.
_REVIEWS = """reviews r CROSS JOIN discussions d ON d.key = r.discussion
              AND coalesce(julianday(r.created_at) - julianday(d.closed_at), 0) < 7"""
_PARTS = f"""
    SELECT key, reviewer, 'reviewer', d.project, r.created_at, julianday(?2) - julianday(r.created_at)
    FROM {_REVIEWS} WHERE r.discussion IN (SELECT value FROM json_each(?1))
    UNION ALL
    SELECT key, author, 'author', project, created_at, julianday(?2) - julianday(created_at)
    FROM discussions JOIN people ON name = author WHERE key IN (SELECT value FROM json_each(?1)) AND NOT is_bot
    AND kind != 'issue'
    ORDER BY 1, 2
"""
_LATELY = f"""
    SELECT key, reviewer, d.project, r.created_at, julianday(?1) - julianday(r.created_at)
    FROM {_REVIEWS} WHERE r.created_at >= date(?1, '-{_RECENT} days') AND r.created_at <= ?2
"""
_PERSON = f"""
    SELECT display_name, last, julianday(?3) - julianday(last),
           (SELECT count(*) FROM (SELECT 1 FROM messages WHERE author = ?1 AND created_at <= ?2 LIMIT {_REGULAR}))
    FROM people, (SELECT max(created_at) AS last FROM messages WHERE author = ?1 AND created_at <= ?2) WHERE name = ?1
"""


class _WeightedPerson(NamedTuple):
    name: str
    display_name: str | None
    last_active_at: str | None
    weight: float


class _Participation(NamedTuple):
    """One person's part in a related discussion."""

    discussion: str
    person: str
    role: str
    freshness: float


def reviewers(
    reader: Reader,
    text: str,
    limit: int,
    author: str | None,
    until: str | None,
    project: str | None,
    folder: Path | None,
) -> Reviewers:
    """Return who should look at a change. `folder` is in its checkout, if there is one."""
    check_counts(limit=limit)
    asked = change.read(reader.db, text, Checkout(folder) if folder else None)
    author = names.person(reader.db, author) if author and author.strip() else asked.author
    project = (project or "").strip() or reading.project_of(reader, asked, until)
    as_of, allowed = AsOf.of(reader, until, project, asked.key)
    now = _present(reader, allowed)
    by_paths = related.by_paths(as_of, asked.paths)
    has_words = asked.title or (not by_paths.shared and related.may_go_by_names(reader.db, asked))
    by_words = related.by_words(reader, asked, allowed, now) if has_words else RelatedWork({})
    by_folders = related.by_folders(reader.db, asked.paths, bool(by_paths.shared))
    credit = _credit(as_of, now, [(1.0, by_words), (_BY_PATHS, by_paths), (_BY_FOLDERS, by_folders)])
    activity = _activity(as_of, now)
    scores = {
        person: math.fsum(parts.values()) * (activity.get(person, 0) + _LEAST_ACTIVITY) ** _ACTIVITY
        for person, parts in credit.items()
        if person != author
    }
    present = sorted(_still_here(as_of, now, scores), key=lambda each: (-each.weight, each.name))
    total = math.fsum(each.weight for each in present)
    found = tuple(
        Reviewer(
            name=each.name,
            display_name=each.display_name,
            score=round(each.weight / total, 3),
            last_active_at=each.last_active_at,
            reviews=tuple(islice(_evidence(as_of, credit[each.name], by_paths.shared), _MOST_SHOWN)),
        )
        for each in present[:limit]
    )
    return Reviewers(
        reviewers=found,
        notices=() if present else (_nobody(bool(scores)),),
        read_as=asked.kind,
        reading=reading.in_words(asked, bool(by_paths.shared), author, project),
        project=project,
    )


def _nobody(are_gone: bool) -> str:
    if are_gone:
        return f"Everyone who took part in related work has been silent for over {_GONE} days."
    return "Nobody else has reviewed or written anything like it."


def _present(reader: Reader, allowed: Mask) -> str | None:
    """Return the end of the history, which stands for today. A few wrong clocks do not move it."""
    times = reader.catalog.messages["time"][allowed]
    times = times[times > 0]
    place = -1 - min(_ODD_DATES, len(times) // 100)
    return as_time(int(np.partition(times, place)[place])) if len(times) else None


def _credit(
    as_of: AsOf, now: str | None, sources: list[tuple[float, RelatedWork]]
) -> dict[str, dict[_Participation, float]]:
    """Return each person's credit: each source shares out its weight among those who took part in its discussions."""
    credit: dict[str, dict[_Participation, float]] = defaultdict(lambda: defaultdict(float))
    for weight, source in sources:
        shares = {
            part: source.weights[part.discussion] * part.freshness * (_SPOKE if part[:2] in source.spoke else 1)
            for part in _participations(as_of, now, list(source.weights))
        }
        total = math.fsum(shares.values())
        for part, share in shares.items():
            credit[part.person][part] += weight * share / total
    return credit


def _participations(as_of: AsOf, now: str | None, keys: list[str]) -> Iterator[_Participation]:
    fading = _fading(as_of.db, now)
    for key, person, role, project, time, age in as_of.db.execute(_PARTS, [json.dumps(keys), now]):
        if as_of.holds(key, project, time):
            days = _AGE_OF_UNDATED if age is None else max(age, 0)
            yield _Participation(key, person, role, (1 + days / fading) ** -2)


def _fading(db: sqlite3.Connection, now: str | None) -> float:
    """Return the days after which related work counts a quarter, which is longer in a quiet project."""
    sql = """SELECT julianday(?1) - julianday(created_at) FROM discussions WHERE created_at <= ?1
             ORDER BY created_at DESC LIMIT 1 OFFSET ?2"""
    (days,) = db.execute(sql, [now, _FADED_AFTER]).fetchone() or [None]
    return float(np.clip(math.inf if days is None else days, *_FADING))


def _activity(as_of: AsOf, now: str | None) -> dict[str, float]:
    """Return each person's share of the latest reviews."""
    counts = defaultdict(list)
    for key, person, project, time, age in as_of.db.execute(_LATELY, [now, as_of.until]):
        if as_of.holds(key, project, time):
            counts[person].append(0.5 ** (max(age or 0, 0) / _HALF_LIFE))
    total = math.fsum(map(math.fsum, counts.values()))
    return {person: math.fsum(each) / total for person, each in counts.items()}


def _still_here(as_of: AsOf, now: str | None, scores: dict[str, float]) -> Iterator[_WeightedPerson]:
    """Yield those who are not gone, each weighed down if they have hardly ever written."""
    for person, score in scores.items():
        display_name, last, silence, messages = as_of.db.execute(_PERSON, [person, as_of.until, now]).fetchone()
        if silence is None or silence <= _GONE:
            yield _WeightedPerson(person, display_name, last, score * math.sqrt(max(messages, 1) / _REGULAR))


def _evidence(as_of: AsOf, parts: dict[_Participation, float], shared: dict[str, set[str]]) -> Iterator[PastReview]:
    for part in sorted(parts, key=lambda part: (-parts[part], part)):
        said = [row for row in _messages(as_of.db, part) if as_of.has_passed(row[1])]
        if said:
            ref, created_at, url, title, _ = said[0]
            yield PastReview(
                discussion=part.discussion,
                title=title,
                url=url,
                ref=ref,
                role=part.role,
                created_at=created_at,
                comments=sum(has_words for *_, has_words in said),
                paths=tuple(sorted(shared.get(part.discussion, ()))),
            )


def _messages(
    db: sqlite3.Connection, part: _Participation
) -> list[tuple[str, str | None, str | None, str | None, int]]:
    sql = """SELECT ref, m.created_at, coalesce(m.url, d.url), title, text != ''
             FROM discussions d JOIN messages m ON discussion = key
             WHERE key = ? AND +m.author = ? AND m.kind != 'event' ORDER BY position"""
    return db.execute(sql, [part.discussion, part.person]).fetchall()

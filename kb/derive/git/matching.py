"""Keeps `git_matches`: the one discussion, and the patch in it, that each commit came from."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ingest.text import times
from kb.derive import fingerprints, queue
from kb.derive.git.naming import POSTED_LATE
from kb.model import CONVERSATION_KINDS, MAILED_KINDS
from kb.store.names import stored_key

# What each signal counts for. `git am` keeps a mail's date as the commit's, which tells one version from the next.
# A `Link:` may also cite an earlier version, so the other three together outweigh it.
_WEIGHTS = {"trailer": 32, "number": 32, "sha": 16, "change_id": 8, "link": 4, "date": 3, "patch_id": 2, "subject": 1}
_LIKE_SUBJECT = 0.3
_DAYS_TO_LAND = 365
_DAYS_OF_CLOCK_SKEW = 1
_DAYS_AROUND_CLOSING = 2

# A discussion's key, and the position of one of its commits or None.
_Place = tuple[str, int | None]


class _StoredCommit(NamedTuple):
    """A row of `git_commits`, and the latest time at which its patch can have been posted."""

    sha: str
    subject: str
    author: str | None
    author_address: str | None
    committed_at: str
    project: str | None
    repository: str | None
    parents: int
    paths: str
    latest_posting: str


class _Candidate(NamedTuple):
    """A discussion with one of its patches. `subject` is the patch's, else the title."""

    key: str
    position: int | None
    kind: str
    project: str | None
    state: str | None
    created_at: str | None
    closed_at: str | None
    subject: str
    has_patches: bool
    shas: str
    same_sender: bool
    shares_files: bool


def matcher(db: sqlite3.Connection) -> Callable[[sqlite3.Connection, str], None]:
    """A function that matches the commit with an `id` again, and has discussions published that gain or lose it."""
    listed = db.execute("SELECT DISTINCT project FROM discussions") if queue.size(db, "match") else ()
    return partial(_match, json.dumps([name for (name,) in listed]))


def _match(projects: str, db: sqlite3.Connection, subject: str) -> None:
    number = int(subject)
    query = "DELETE FROM git_matches WHERE git_commit = ? RETURNING discussion"
    queue.add(db, "publish", [key for (key,) in db.execute(query, [number])])
    if found := _origin(db, number, projects):
        query = "INSERT INTO git_matches (git_commit, discussion, position, matched_by) VALUES (?, ?, ?, ?)"
        db.execute(query, [number, *found])
        queue.add(db, "publish", [found[0]])


def _origin(db: sqlite3.Connection, number: int, projects: str) -> tuple[str, int | None, str] | None:
    """The best supported discussion and position, with the strongest signal. Of equals, one merged, else the latest."""
    row = db.execute(
        f"""SELECT sha, subject, author, author_address, committed_at, project, repository, parents, paths,
                   coalesce(strftime('%Y-%m-%dT%H:%M:%SZ', committed_at, '+{POSTED_LATE}'), committed_at)
            FROM git_commits WHERE id = ?""",
        [number],
    ).fetchone()
    if row is None:
        return None
    commit = _StoredCommit._make(row)
    signals: dict[_Place, set[str]] = defaultdict(set)
    for kind, name in db.execute("SELECT kind, name FROM git_names WHERE git_commit = ?", [number]).fetchall():
        for place in _places(db, commit, kind, name, projects):
            signals[place].add(kind)
    ranked = []
    for place, kinds in signals.items():
        candidate = _load(db, commit, place)
        if candidate and commit.sha[:12] not in candidate.shas:
            kinds.discard("sha")
        if candidate and kinds and _is_in_scope(commit, candidate, kinds) and _is_credible(commit, candidate, kinds):
            in_time = _days(candidate.created_at, commit.committed_at) >= -_DAYS_OF_CLOCK_SKEW
            score = sum(_WEIGHTS[kind] for kind in kinds)
            rank = score, candidate.state == "merged", in_time, candidate.created_at or "", place[0], place[1] or 0
            ranked.append((rank, (*place, max(sorted(kinds), key=_WEIGHTS.__getitem__))))
    return max(ranked, key=lambda each: each[0])[1] if ranked else None


def _places(db: sqlite3.Connection, commit: _StoredCommit, kind: str, name: str, projects: str) -> Iterator[_Place]:
    """Where the discussions have one of a commit's names."""
    if kind in ("sha", "subject"):
        yield from fingerprints.holders(db, name, fingerprints.UNDATED if kind == "sha" else commit.latest_posting)
    elif kind in ("trailer", "link") and (key := stored_key(db, name)):
        query = "SELECT position FROM commits WHERE discussion = ? AND message = ? AND subject NOT NULL"
        yield from [(key, position) for (position,) in db.execute(query, [key, name])] or [(key, None)]
    elif kind == "patch_id":
        query = "SELECT discussion, position FROM commits WHERE patch_id = ? AND subject NOT NULL"
        yield from db.execute(query, [name])
    elif kind == "change_id":
        yield from db.execute("SELECT key, NULL FROM discussions WHERE change_id = ? AND state = 'merged'", [name])
    elif kind == "number":
        yield from db.execute(
            "SELECT d.key, NULL FROM json_each(?) CROSS JOIN discussions d ON project = value AND number = ?",
            [projects, int(name[1:19])],
        )
    elif kind == "date":
        yield from db.execute(
            """SELECT d.key, c.position FROM discussions d
               CROSS JOIN commits c ON c.discussion = d.key CROSS JOIN messages m ON m.ref = c.message
               WHERE d.created_at BETWEEN strftime('%Y-%m-%dT%H:%M:%SZ', ?1, '-1 hour') AND ?1
                 AND m.created_at = ?1 AND c.subject NOT NULL""",
            [name],
        )


def _load(db: sqlite3.Connection, commit: _StoredCommit, place: _Place) -> _Candidate | None:
    row = db.execute(
        f"""SELECT d.kind, d.project, d.state, d.created_at, d.closed_at, coalesce(c.subject, d.title, ''),
                  EXISTS (SELECT 1 FROM commits WHERE discussion = d.key AND subject NOT NULL),
                  coalesce(c.sha, '') || ' ' || coalesce(d.merge_commit, ''),
                  coalesce(i.address = :address OR i.name = :author, 0),
                  :paths = '[]' OR coalesce((
                      SELECT max(EXISTS (SELECT 1 FROM json_each(:paths) WHERE value = f.path))
                      FROM discussion_files f WHERE discussion = d.key AND basis = 'changed'), 1)
           FROM discussions d LEFT JOIN commits c ON c.discussion = d.key AND c.position = :position
           LEFT JOIN identities i
               ON i.id = coalesce((SELECT identity FROM messages WHERE ref = c.message), d.author_identity)
           WHERE d.key = :key AND d.kind NOT IN {CONVERSATION_KINDS}""",
        {
            "key": place[0], "position": place[1],
            "author": commit.author, "address": commit.author_address, "paths": commit.paths,
        },
    ).fetchone()  # fmt: skip
    return _Candidate._make((*place, *row)) if row else None


def is_project(named: str, project: str | None) -> bool:
    """Whether a project is the one that a user named, in any letter case, with or without its owner."""
    return f"/{project}".casefold().endswith(f"/{named.casefold()}")


def _is_in_scope(commit: _StoredCommit, candidate: _Candidate, signals: set[str]) -> bool:
    if commit.project:
        return is_project(commit.project, candidate.project)
    if candidate.kind in MAILED_KINDS or not signals.isdisjoint(("trailer", "sha", "change_id")):
        return True
    # A fork has another owner, and the same name.
    if commit.repository:
        return is_project(commit.repository.rpartition("/")[2], candidate.project)
    return fingerprints.similarity(commit.subject, candidate.subject) >= _LIKE_SUBJECT


def _is_credible(commit: _StoredCommit, candidate: _Candidate, signals: set[str]) -> bool:
    """Whether these signals are enough to say that the commit came from there."""
    if candidate.kind in MAILED_KINDS:
        return _is_mailed_patch(commit, candidate, signals)
    if "trailer" in signals or "change_id" in signals:
        return True
    at_closing = abs(_days(candidate.closed_at, commit.committed_at)) <= _DAYS_AROUND_CLOSING
    at_closing = at_closing and candidate.closed_at is not None
    alike = fingerprints.similarity(commit.subject, candidate.subject) >= _LIKE_SUBJECT
    if "number" in signals:
        # A history that began in another repository has that one's numbers.
        began = _days(candidate.created_at, commit.committed_at) >= -_DAYS_OF_CLOCK_SKEW
        return began and (at_closing or alike or "sha" in signals or (commit.parents > 1 and not candidate.closed_at))
    # An open change is in the history if it is stacked on others that landed, or checked out.
    if candidate.state == "open":
        return False
    if "sha" in signals or "patch_id" in signals:
        return True
    return "subject" in signals and at_closing and candidate.shares_files and _is_distinct(commit, candidate)


def _is_mailed_patch(commit: _StoredCommit, candidate: _Candidate, signals: set[str]) -> bool:
    # Without its patches, all that is known of a posting is the subject of the replies to it.
    if commit.parents > 1 or (candidate.position is None and candidate.has_patches):
        return False
    waited = _days(candidate.created_at, commit.committed_at)
    if "trailer" in signals or ("patch_id" in signals and (candidate.created_at or "") <= commit.latest_posting):
        return True
    if "link" in signals or "date" in signals:
        alike = fingerprints.similarity(commit.subject, candidate.subject) >= _LIKE_SUBJECT
        return alike or (
            "date" in signals and ("link" in signals or (candidate.same_sender and candidate.shares_files))
        )
    in_time = -_DAYS_OF_CLOCK_SKEW <= waited <= _DAYS_TO_LAND
    return "subject" in signals and in_time and candidate.shares_files and _is_distinct(commit, candidate)


def _is_distinct(commit: _StoredCommit, candidate: _Candidate) -> bool:
    """Whether a shared subject is no accident."""
    return candidate.same_sender or fingerprints.is_distinct(commit.subject)


def _days(start: str | None, end: str) -> float:
    """The days from one time to another, and 0 if the first is unknown."""
    return (times.parse(end) - times.parse(start or end)).total_seconds() / 86_400

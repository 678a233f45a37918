"""Keeps the commits of `git:PATH` sources in `git_commits`, so that deriving needs no checkout."""

import json
import sqlite3
from pathlib import Path

from ingest.items import BadInput
from ingest.records import Person
from ingest.sources import git
from kb.derive import queue
from kb.derive.git.matching import is_project
from kb.pipeline.tombstones import Tombstones
from kb.progress import Reporter
from kb.store.connection import transaction
from kb.store.insert import Row, insert
from kb.store.names import storable

PREFIX = "git:"
_COMMITS_AT_ONCE = 500


def is_source(address: str) -> bool:
    """Whether an address is `git:PATH`."""
    return address.startswith(PREFIX) and not address.startswith("git://")


def read(db: sqlite3.Connection, name: str, project: str | None, since: str | None, reporter: Reporter) -> int:
    """Store the checkout's new commits, drop those that its history has lost, and return how many are new.

    Call it outside any transaction. Raises BadInput if `name` is not `git:` and the path of a repository.
    """
    folder = Path(name.removeprefix(PREFIX))
    if not folder.is_dir():
        raise BadInput("no such folder")
    shallow, ref = git.is_shallow(folder), git.mainline(folder)
    if ref != "HEAD":
        reporter.notice(f"{folder} is not on its default branch, so {ref.removeprefix('refs/remotes/')} is read.")
    stored_projects = [
        each for (each,) in db.execute("SELECT DISTINCT project FROM discussions WHERE project NOT NULL")
    ]
    if project and stored_projects and not any(is_project(project, each) for each in stored_projects):
        reporter.notice(f"No discussion is of the project {project!r} yet, only of {', '.join(stored_projects[:5])}.")
    history = git.ancestry(folder, ref, since)
    shared = {"source": name, "project": project, "repository": next(iter(git.repositories(folder)), None)}
    stored = dict(db.execute("SELECT sha, parents FROM git_commits WHERE source = ?", [name]))
    # The oldest commit of a shallow clone gains its parents, and so its diff, when the clone is deepened.
    new = [sha for sha, parents in history.items() if parents > stored.get(sha, -1)]
    with transaction(db):
        _delete(db, name, [sha for sha in new if sha in stored] + ([] if shallow else list(stored.keys() - history)))
        changed = db.execute(
            """UPDATE git_commits SET project = :project, repository = :repository
               WHERE source = :source AND (project, repository) IS NOT (:project, :repository) RETURNING id""",
            shared,
        )
        _enqueue(db, changed)
    tombstones = Tombstones(db)
    added = 0
    for start in range(0, len(new), _COMMITS_AT_ONCE):
        batch = git.commits(folder, new[start : start + _COMMITS_AT_ONCE])
        rows = [
            {**shared, "parents": history[commit.sha], **_row(commit, tombstones)}
            for commit in batch
            if not tombstones.covers_person(commit.author)
        ]
        with transaction(db):
            (last,) = db.execute("SELECT coalesce(max(id), 0) FROM git_commits").fetchone()
            insert(db, "git_commits", rows)
            _enqueue(db, db.execute("SELECT id FROM git_commits WHERE id > ?", [last]))
        added += len(rows)
        reporter.progress(f"Reading {folder.name}", start + len(batch), len(new), "commits")
    return added


def derive_again(db: sqlite3.Connection) -> None:
    """Have every commit matched anew, as after a change to the rules."""
    _enqueue(db, db.execute("SELECT id FROM git_commits"))


def forget_source(db: sqlite3.Connection, name: str) -> None:
    """Delete the commits that were read from a source."""
    _enqueue(db, db.execute("DELETE FROM git_commits WHERE source = ? RETURNING id", [name]))


def authors_called(db: sqlite3.Connection, text: str) -> list[Person]:
    """The authors of commits who have this name or address."""
    sql = "SELECT DISTINCT author, author_address FROM git_commits WHERE author = ?1 OR author_address = lower(?1)"
    return [Person(name=name, address=address) for name, address in db.execute(sql, [storable(text).strip()])]


def forget_people(db: sqlite3.Connection, tombstones: Tombstones) -> None:
    """Delete the commits that forgotten people wrote, and their names from those that they committed."""
    removals = {
        "author": "DELETE FROM git_commits",
        "committer": "UPDATE git_commits SET committer = NULL, committer_address = NULL",
    }
    for role, removal in removals.items():
        for name, address in db.execute(f"SELECT DISTINCT {role}, {role}_address FROM git_commits").fetchall():
            if tombstones.covers_person(Person(name=name, address=address)):
                sql = f"{removal} WHERE ({role}, {role}_address) IS (?, ?) RETURNING id"
                _enqueue(db, db.execute(sql, [name, address]))


def _row(commit: git.GitCommit, tombstones: Tombstones) -> Row:
    committer = Person() if tombstones.covers_person(commit.committer) else commit.committer
    return commit._asdict() | {
        "author": commit.author.name,
        "author_address": commit.author.address,
        "committer": committer.name,
        "committer_address": committer.address,
        "paths": json.dumps(commit.paths, ensure_ascii=False),
    }


def _delete(db: sqlite3.Connection, source: str, shas: list[str]) -> None:
    sql = "DELETE FROM git_commits WHERE source = ? AND sha IN (SELECT value FROM json_each(?)) RETURNING id"
    _enqueue(db, db.execute(sql, [source, json.dumps(shas)]))


def _enqueue(db: sqlite3.Connection, ids: sqlite3.Cursor) -> None:
    queue.add(db, "commit", [str(number) for (number,) in ids])

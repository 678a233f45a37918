"""What a file holds, where it came from, and whether it is sound."""

import json
import sqlite3
from typing import Any

from ingest.items import Failure
from kb.queries.results import SourceStatus, Status
from kb.search import embedding, index
from kb.store import settings


def status(db: sqlite3.Connection, check: bool) -> Status:
    """The file's counts and sources, and with `check` its problems."""

    def one(sql: str) -> Any:
        return db.execute(sql).fetchone()[0]

    tables = ("discussions", "messages", "threads", "reviews", "people")
    projects = "SELECT project, count(*) FROM discussions WHERE project NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
    coverage = embedding.coverage(db)
    return Status(
        format=one("PRAGMA user_version"),
        size=one("PRAGMA page_count") * one("PRAGMA page_size"),
        counts={table: one(f"SELECT count(*) FROM {table}") for table in tables},
        projects=dict(db.execute(projects)),
        oldest=one("SELECT min(created_at) FROM discussions"),
        newest=one("SELECT max(updated_at) FROM discussions"),
        model=coverage.model,
        embedded=coverage.share,
        unfinished=bool(settings.get(db, settings.UNFINALIZED) or one("SELECT EXISTS (SELECT 1 FROM stale)")),
        sources=_sources(db),
        problems=_problems(db) if check else None,
    )


def _sources(db: sqlite3.Connection) -> list[SourceStatus]:
    query = """SELECT source, count(*) FROM origins GROUP BY 1
               UNION ALL SELECT source, count(*) FROM git_commits GROUP BY 1"""
    counts = dict(db.execute(query))
    found = []
    for name, stored, synced_at in db.execute("SELECT name, options, synced_at FROM sources ORDER BY rowid"):
        options = json.loads(stored)
        scopes = [scope for scope in options["scopes"] if any(scope.values())]
        failures = [
            Failure(*row) for row in db.execute("SELECT location, cause FROM failures WHERE source = ?", [name])
        ]
        found.append(SourceStatus(name, options["project"], scopes, counts.get(name, 0), synced_at, failures))
    return found


def _problems(db: sqlite3.Connection) -> list[str]:
    damage = [line for (line,) in db.execute("PRAGMA integrity_check(20)") if line != "ok"]
    dangling = db.execute('SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2')
    missing = [f"{count} rows of {table} refer to no row of {parent}" for table, parent, count in dangling]
    return damage + missing + index.problems(db)

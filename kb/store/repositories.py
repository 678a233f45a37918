"""The names that each repository has had, and which is its present one."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from ingest.records import Discussion
from kb.merge import keys


class Repositories:
    """A repository is known by its id. A record without one is of whichever last had its name, in any case."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        rows = db.execute("SELECT name, repository, seen_at FROM repository_names")
        self._seen: dict[tuple[str, str], str] = {(name, repository): time for name, repository, time in rows}
        self._holders: dict[str, str] = {}
        self._names: dict[str, list[str]] = {}
        self._changed: set[str] = set()
        self._index()
        self._changed = set()

    def learn(self, records: Iterable[Discussion], seen_at: str | None) -> None:
        """Note the names that these records give."""
        for record in records:
            if parts := keys.split(record.key):
                pair = parts[0], keys.repository(record)
                time = (seen_at or record.updated_at or "") if pair[1] else ""
                is_new = pair not in self._seen
                if is_new or time > self._seen[pair]:
                    self._seen[pair] = time
                    sql = "INSERT OR REPLACE INTO repository_names (name, repository, seen_at) VALUES (?, ?, ?)"
                    self._db.execute(sql, [*pair, time])
                    if is_new or self._holders[pair[0].lower()] != pair[1] or self._names[pair[1]][0] != pair[0]:
                        self._index()

    def keys_of(self, record: Discussion) -> list[str]:
        """The record's key under each name of its repository, the present one first."""
        return self.spellings(record.key, keys.repository(record)) if record.key else []

    def spellings(self, key: str, repository: str = "") -> list[str]:
        """A key under each name of its repository, the present one first."""
        name, rest = keys.split(key) or ("", "")
        names = self._names.get(repository or self._holders.get(name.lower(), ""))
        return [each + rest for each in names] if names else [key]

    def take_changed(self) -> set[str]:
        """The names whose discussions have had other keys since this was last called."""
        changed, self._changed = self._changed, set()
        return changed

    def prune(self) -> None:
        """Delete the names of repositories of which no discussion is left."""
        left = {parts[0] for (key,) in self._db.execute("SELECT key FROM discussions") if (parts := keys.split(key))}
        used = {name for names in self._names.values() if left.intersection(names) for name in names}
        unused = [(name,) for name, _ in self._seen if name not in used]
        self._db.executemany("DELETE FROM repository_names WHERE name = ?", unused)

    def _index(self) -> None:
        latest_first = sorted(self._seen, key=lambda pair: (bool(pair[1]), self._seen[pair], pair), reverse=True)
        holders: dict[str, str] = {}
        names: dict[str, list[str]] = defaultdict(list)
        for name, repository in latest_first:
            holder = holders.setdefault(name.lower(), repository or name.lower())
            if name not in names[repository or holder]:
                names[repository or holder].append(name)
        for name, repository in self._seen:
            before = self._names.get(repository or self._holders.get(name.lower(), ""))
            if before and before != names[repository or holders[name.lower()]]:
                self._changed.update(before)
        self._holders, self._names = holders, dict(names)

"""Replacing the rows of clusters with what their inputs now add up to."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator

import msgspec

from ingest.records import Person
from kb import derive
from kb.merge.model import Assembled
from kb.pipeline import rows
from kb.pipeline.counting import MessageCounter
from kb.pipeline.people import Directory, mark_stale
from kb.pipeline.rows import Unwritten
from kb.search import index
from kb.store import aliases, settings
from kb.workers import Workers

_INDEXED_AT_ONCE = 50


class Writer:
    """Writes inside the caller's transaction. Not to be used again once that has been rolled back."""

    def __init__(self, db: sqlite3.Connection, workers: Workers) -> None:
        self._db = db
        self._workers = workers
        self._people = Directory(db)
        self.counter = MessageCounter(db)

    def replace(self, clusters: dict[int, list[Assembled]], force: bool = False) -> None:
        """Rewrite the discussions that differ from their rows; with `force`, all of them."""
        db = self._db
        fresh, outdated = self._differences(clusters, force)
        if not fresh and not outdated:
            return
        former = self.counter.take_out(outdated)
        mark_stale(db, outdated)
        index.remove(db, outdated)
        derive.clear(db, outdated)
        rows.delete(db, outdated)
        discussions = [found for found, _, _ in fresh]
        self._people.meet(_people_in(discussions))
        indexed = [self._insert(fresh[at : at + _INDEXED_AT_ONCE]) for at in range(0, len(fresh), _INDEXED_AT_ONCE)]
        keys = [found.key for found in discussions]
        self._redirect(discussions, former, set(outdated) - set(keys))
        index.add(db, [wait() for wait in indexed])
        db.executemany("INSERT OR IGNORE INTO stale (discussion) VALUES (?)", [(key,) for key in outdated + keys])
        settings.put(db, settings.UNFINALIZED, 1)
        self.counter.put_in(discussions)

    def _insert(self, fresh: list[Unwritten]) -> Callable[[], index.Indexed]:
        """Write rows. While the next are written, a worker that is idle prepares these for the index."""
        rows.write(self._db, fresh, self._people, self.counter.ids)
        prepare = index.to_index(self._db, [found.key for found, _, _ in fresh])
        return self._workers.hand_in(prepare, worth_a_process=False)

    def _differences(self, clusters: dict[int, list[Assembled]], force: bool) -> tuple[list[Unwritten], list[str]]:
        fresh = []
        outdated: list[str] = []
        for cluster, discussions in clusters.items():
            stored = dict(self._db.execute("SELECT key, digest FROM discussions WHERE cluster = ?", [cluster]))
            for found in discussions:
                digest = _digest(found)
                if not force and stored.get(found.key) == digest:
                    del stored[found.key]
                else:
                    fresh.append(Unwritten(found, cluster, digest))
            outdated += stored
        return fresh, outdated

    def _redirect(self, discussions: list[Assembled], former: dict[str, str], gone: set[str]) -> None:
        """Keep the keys and refs that were in use, and those of poorer copies, leading somewhere."""
        homes = {}
        for found in discussions:
            for key in found.aliases:
                aliases.redirect(self._db, "discussion", key, found.key)
            for entry in found.entries:
                homes[entry.ref] = found.key
                for ref in entry.aliases:
                    homes[ref] = found.key
                    aliases.redirect(self._db, "message", ref, entry.ref)
        for ref, key in former.items():
            if ref not in homes:
                aliases.drop(self._db, "message", ref)
            elif key in gone:
                aliases.redirect(self._db, "discussion", key, homes[ref])
                gone.remove(key)
        for key in gone:
            aliases.drop(self._db, "discussion", key)
        in_use = [(found.key,) for found in discussions]
        self._db.executemany("DELETE FROM aliases WHERE alias = ? AND kind = 'discussion'", in_use)


def _digest(found: Assembled) -> bytes:
    # A remark's words and code are in its message too, and would double the bytes.
    places = [(point.ref, point.thread) for point in found.remarks]
    return hashlib.sha256(msgspec.msgpack.encode((msgspec.structs.replace(found, remarks=[]), places))).digest()[:16]


def _people_in(discussions: list[Assembled]) -> Iterator[Person | None]:
    for found in discussions:
        yield from (found.head.author, found.head.closed_by)
        yield from (entry.message.author for entry in found.entries)

"""Taking a run's items into the file, a batch to a transaction."""

import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace

from ingest import serialised
from ingest.items import BadInput, Failure, Item
from ingest.records import Discussion
from ingest.sources import is_remote
from kb.pipeline import sources, withdrawals
from kb.pipeline.assembler import Assembler
from kb.pipeline.parsing import Parsed, as_input, parse_all
from kb.pipeline.results import Report
from kb.pipeline.sources import Source
from kb.store import clusters, inputs, packs, settings
from kb.store.connection import transaction
from kb.store.inputs import Input
from kb.store.names import storable
from kb.workers import Workers

# A chunk is what a worker parses at once. While one batch is written, the next is being parsed.
CHUNK_ITEMS = 125
CHUNK_BYTES = 3 << 20
BATCH_CHUNKS = 8
MOST_BATCH_CHUNKS = 64
# Mail outside the scope is held for this many inputs, in case the rest of its thread is within it.
HELD_INPUTS = 50_000

Chunk = list[tuple[Source, bytes, Item]]


class Intake:
    """Parses and stores a run's items.

    Batches run on from one source to the next, so that 10,000 files cost no more than their folder.
    """

    def __init__(self, db: sqlite3.Connection, workers: Workers, report: Report) -> None:
        self._db = db
        self._workers = workers
        self._report = report
        self._assembler = Assembler(db, report, workers)
        self._chunk: Chunk = []
        self._chunk_bytes = 0
        self._parsing: deque[tuple[Chunk, Callable[[], list[Parsed]]]] = deque()
        self._known: list[tuple[Source, Input, Item]] = []
        self._held: dict[int, int] = {}
        self._seen = 0
        self._saved: set[str] = set()
        self._failures: dict[str, list[Failure]] = defaultdict(list)
        self._ended: list[tuple[Source, bool]] = []
        self._to_resume = False

    def take(self, source: Source, item: Item) -> None:
        item = replace(
            item,
            project=item.project or source.options.project,
            link_pattern=source.options.link_pattern or item.link_pattern,
            location=storable(item.location),
        )
        if self._assembler.tombstones.covers_location(item.location):
            self._report.ignored += 1
            return
        digest = inputs.digest_of(item)
        known = inputs.find(self._db, digest)
        if known and known.wanted:
            self._known.append((source, known, replace(item, data=b"")))
        else:
            self._chunk.append((source, digest, item))
            self._chunk_bytes += len(item.data)
        if len(self._chunk) >= CHUNK_ITEMS or self._chunk_bytes >= CHUNK_BYTES:
            self._start_chunk(full=True)
        if len(self._parsing) >= self._batch_chunks + BATCH_CHUNKS or len(self._known) >= 5000:
            self._store()

    def fail(self, source: Source, location: str, cause: str) -> None:
        failure = Failure(storable(location), storable(cause))
        self._report.failures.append(failure)
        self._failures[source.name].append(failure)

    def withdraw(self, source: Source, cluster: int) -> None:
        """Remove what this source gave of a discussion."""
        with transaction(self._db):
            withdrawals.remove(self._db, source.name, cluster)
            self._assembler.touch([cluster])
            self._assembler.write()

    def checkpoint(self, source: Source) -> None:
        """Store all that was taken; with the last of it, this source's cursor."""
        self._start_chunk(full=False)
        while len(self._parsing) > self._batch_chunks:
            self._store()
        self._store(source)

    def end(self, source: Source, complete: bool) -> None:
        """Note that a source has ended. `complete` is whether the source was read to its end."""
        self._ended.append((source, complete))
        if is_remote(source.name):
            self._to_resume |= not complete
            self._finish_sources()

    def close(self) -> None:
        """Store the rest and finish the counts. What is held is dropped, unless a download is to be resumed."""
        self._finish_sources()
        if not self._to_resume:
            with transaction(self._db):
                inputs.drop_unwanted(self._db)
        for number, messages in self._held.items():
            if self._db.execute("SELECT 1 FROM inputs WHERE id = ?", [number]).fetchone():
                self._seen += messages
            else:
                self._report.ignored += messages
        self._report.already_there += max(self._seen - self._report.added - self._report.updated, 0)

    @property
    def _batch_chunks(self) -> int:
        """How many chunks the next batch has.

        Each batch rewrites the threads that it adds to. Growing with them keeps a huge one linear.
        """
        return min(max(BATCH_CHUNKS, 2 * self._assembler.largest // CHUNK_ITEMS), MOST_BATCH_CHUNKS)

    def _finish_sources(self) -> None:
        self._start_chunk(full=False)
        while self._parsing or self._known:
            self._store()
        with transaction(self._db):
            for source, complete in self._ended:
                sources.finish(self._db, source, self._failures[source.name], complete)
        self._ended = []

    def _start_chunk(self, full: bool) -> None:
        if self._chunk:
            tasks = [(item.format, item.data, item.project) for _, _, item in self._chunk]
            self._parsing.append((self._chunk, self._workers.hand_in(parse_all, tasks, worth_a_process=full)))
            self._chunk, self._chunk_bytes = [], 0

    def _store(self, advanced: Source | None = None) -> None:
        """Write one batch, and the new cursor of the `advanced` source."""
        chunks = min(len(self._parsing), self._batch_chunks)
        # Waiting for the parser is done outside the transaction, which would hold up `embed`.
        batch = [(chunk, wait()) for chunk, wait in (self._parsing.popleft() for _ in range(chunks))]
        with transaction(self._db):
            for source, known, item in self._known:
                self._meet_again(source, known, item)
            for chunk, results in batch:
                for (source, digest, item), parsed in zip(chunk, results, strict=True):
                    self._keep(source, digest, item, parsed)
            if advanced:
                sources.save(self._db, advanced)
                self._saved.add(advanced.name)
            self._assembler.write()
            if len(self._held) > HELD_INPUTS:
                inputs.drop_unwanted(self._db, spare_latest=HELD_INPUTS)
                packs.repack(self._db)
        self._known = []

    def _remember(self, source: Source) -> None:
        """Store a source, once a run, so that a cursor stored since is not put back."""
        if source.name not in self._saved:
            sources.save(self._db, source)
            self._saved.add(source.name)

    def _meet_again(self, source: Source, known: Input, item: Item) -> None:
        self._remember(source)
        self._seen += known.messages
        self._note_origin(source, known.id, item)
        project = item.project or known.project
        seen_at = max(item.seen_at or "", known.seen_at or "") or None
        # Two archives that hold one mail must not take turns at it with every sync.
        link_pattern = source.options.link_pattern or known.link_pattern or item.link_pattern
        if (project, seen_at, link_pattern) != (known.project, known.seen_at, known.link_pattern):
            now = replace(known, project=project, seen_at=seen_at, link_pattern=link_pattern)
            inputs.update(self._db, now)
            now = inputs.get(self._db, known.id)
            if now.cluster and project != known.project:
                self._assembler.place_again(now)
            # Seen again later, it may outrank another snapshot; alone, it changes nothing.
            elif now.cluster and (link_pattern != known.link_pattern or clusters.size(self._db, now.cluster) > 1):
                self._assembler.touch([now.cluster])

    def _keep(self, source: Source, digest: bytes, item: Item, parsed: Parsed) -> None:
        self._remember(source)
        known = inputs.find(self._db, digest)
        if known and known.wanted:
            self._meet_again(source, known, item)
            return
        try:
            found = _records(parsed)
        except BadInput as error:
            self.fail(source, item.location, str(error))
            return
        if item.format == "mailmap":
            self._note_origin(source, self._add(digest, item, True, 0), item)
            settings.put(self._db, settings.UNFINALIZED, 1)
            settings.put(self._db, settings.UNRESOLVED, 1)
            return
        scopes = source.options.scopes
        taken = [record for record in found if source.options.issues or record.kind != "issue"]
        self._assembler.repositories.learn(taken, item.seen_at)
        (records,) = self._assembler.redactor.redacted([taken])
        wanted = any(scope.covers(record) for scope in scopes for record in records)
        if not wanted and not any(self._may_yet_be_wanted(source, record) for record in records):
            self._report.ignored += _count(found) or 1
            return
        if records != found:
            self._report.ignored += _count(found) - _count(records)
            parsed = as_input(records)
            item = replace(item, format="records", data=parsed.records)
        number = known.id if known else self._add(digest, item, wanted, _count(records))
        if known:
            self._db.execute("UPDATE inputs SET wanted = ? WHERE id = ?", [wanted, number])
            self._held.pop(number, None)
        self._note_origin(source, number, item)
        self._assembler.place(number, parsed, records)
        if wanted:
            self._seen += _count(records)
        else:
            self._held[number] = _count(records)

    def _add(self, digest: bytes, item: Item, wanted: bool, messages: int) -> int:
        number = inputs.add(self._db, digest, item, wanted, messages)
        self._assembler.packs.put(number, item.data)
        return number

    def _may_yet_be_wanted(self, source: Source, record: Discussion) -> bool:
        """Whether to keep a record that is out of scope.

        A reply names no file, so it is its thread that counts; and a stored discussion is kept up.
        """
        if not any(scope.is_recent(record) for scope in source.options.scopes):
            return False
        stored = self._db.execute("SELECT 1 FROM discussions WHERE key = ?", [record.key]).fetchone()
        return not record.complete or stored is not None

    def _note_origin(self, source: Source, number: int, item: Item) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO origins (input, source, location) VALUES (?, ?, ?)",
            [number, source.name, item.location],
        )


def _records(parsed: Parsed) -> list[Discussion]:
    if parsed.error:
        raise BadInput(parsed.error)
    return serialised.parse(parsed.records)


def _count(records: list[Discussion]) -> int:
    return sum(len(record.messages) for record in records)

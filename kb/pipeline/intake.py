"""Taking one source's items into the file, a batch to a transaction."""

import sqlite3
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from ingest import serialised
from ingest.items import BadInput, Cursor, Failure, Item
from ingest.records import Discussion
from kb.pipeline import sources
from kb.pipeline.assembler import Assembler
from kb.pipeline.parsing import Parsed, as_input, parse_all
from kb.pipeline.report import Report
from kb.pipeline.sources import Source, printable
from kb.store import inputs, settings
from kb.store.connection import transaction
from kb.store.inputs import Input
from kb.store.tombstones import Tombstones
from kb.workers import Workers

# A chunk is what a worker parses at once. While one batch is written, the next is being parsed.
CHUNK_ITEMS = 125
CHUNK_BYTES = 3 << 20
BATCH_CHUNKS = 8
# Mail outside the scope is held for this many inputs, in case the rest of its thread is within it.
HELD_INPUTS = 50_000

Chunk = dict[bytes, Item]


class Intake:
    def __init__(self, db: sqlite3.Connection, source: Source, workers: Workers, report: Report) -> None:
        self._db = db
        self._source = source
        self._workers = workers
        self._report = report
        self._assembler = Assembler(db, report)
        self._tombstones = Tombstones(db)
        self._cursor = source.cursor
        self._chunk: Chunk = {}
        self._chunk_bytes = 0
        self._parsing: deque[tuple[Chunk, Callable[[], list[Parsed]]]] = deque()
        self._known: list[tuple[Input, Item]] = []
        self._held: dict[int, int] = {}
        self._seen = self._changed = 0

    def take(self, item: Item) -> None:
        project = item.project or self._source.options.project
        item = replace(item, project=project, location=printable(item.location))
        if self._tombstones.covers_location(item.location):
            self._report.ignored += 1
            return
        digest = inputs.digest_of(item)
        known = inputs.find(self._db, digest)
        if known and known.wanted:
            self._known.append((known, replace(item, data=b"")))
        elif digest not in self._chunk:
            self._chunk[digest] = item
            self._chunk_bytes += len(item.data)
        if len(self._chunk) >= CHUNK_ITEMS or self._chunk_bytes >= CHUNK_BYTES:
            self._start_chunk(full=True)
        if len(self._parsing) >= 2 * BATCH_CHUNKS or len(self._known) >= 5000:
            self._store(min(len(self._parsing), BATCH_CHUNKS))

    def commit(self, cursor: Cursor | None = None) -> None:
        """Store all that was taken; with the last of it, the cursor."""
        self._start_chunk(full=False)
        while len(self._parsing) > BATCH_CHUNKS:
            self._store(BATCH_CHUNKS)
        if self._parsing or self._known or cursor is not None:
            self._cursor = self._cursor if cursor is None else cursor
            self._store(len(self._parsing))

    def close(self, complete: bool) -> None:
        """Store the rest and finish the counts. What is held is dropped only if the source was read whole."""
        self.commit()
        if complete:
            with transaction(self._db):
                inputs.drop_unwanted(self._db)
        for number, messages in self._held.items():
            if self._db.execute("SELECT 1 FROM inputs WHERE id = ?", [number]).fetchone():
                self._seen += messages
            else:
                self._report.ignored += messages
        self._report.already_there += max(self._seen - self._changed, 0)

    def _start_chunk(self, full: bool) -> None:
        if self._chunk:
            tasks = [(item.format, item.data) for item in self._chunk.values()]
            self._parsing.append((self._chunk, self._workers.hand_in(parse_all, tasks, worth_a_process=full)))
            self._chunk, self._chunk_bytes = {}, 0

    def _store(self, chunks: int) -> None:
        # Waiting for the parser is done outside the transaction, which would hold up `embed`.
        batch = [(chunk, wait()) for chunk, wait in (self._parsing.popleft() for _ in range(chunks))]
        with transaction(self._db):
            sources.save(self._db, self._source, self._cursor)
            for known, item in self._known:
                self._meet_again(known, item)
            for chunk, results in batch:
                for (digest, item), parsed in zip(chunk.items(), results, strict=True):
                    self._keep(digest, item, parsed)
            changes = self._assembler.write()
            if len(self._held) > HELD_INPUTS:
                inputs.drop_unwanted(self._db, spare_latest=HELD_INPUTS)
        self._known = []
        self._report.added += changes.added
        self._report.updated += changes.updated
        self._changed += changes.added + changes.updated

    def _meet_again(self, known: Input, item: Item) -> None:
        self._seen += known.messages
        self._note_origin(known.id, item)
        project = item.project or known.project
        seen_at = max(item.seen_at or "", known.seen_at or "") or None
        if (project, seen_at) != (known.project, known.seen_at):
            self._db.execute("UPDATE inputs SET project = ?, seen_at = ? WHERE id = ?", [project, seen_at, known.id])
            cluster = inputs.cluster_of(self._db, known.id)
            # Seen again later, it may outrank another snapshot; alone, it changes nothing.
            if project != known.project or len(inputs.in_cluster(self._db, cluster)) > 1:
                self._assembler.touch([cluster])

    def _keep(self, digest: bytes, item: Item, parsed: Parsed) -> None:
        known = inputs.find(self._db, digest)
        if known and known.wanted:
            self._meet_again(known, item)
            return
        try:
            found = _records(parsed)
        except BadInput as error:
            self._report.failures.append(Failure(item.location, printable(str(error))))
            return
        if item.format == "mailmap":
            self._note_origin(inputs.add(self._db, digest, item, parsed.compressed, True, 0), item)
            settings.put(self._db, "unsettled", 1)
            return
        scopes = self._source.options.scopes
        records = self._tombstones.redacted(found)
        wanted = any(scope.covers(record) for scope in scopes for record in records)
        if not wanted and not any(self._may_yet_be_wanted(record) for record in records):
            self._report.ignored += _count(found) or 1
            return
        if records != found:
            self._report.ignored += _count(found) - _count(records)
            item, parsed = replace(item, format="records"), as_input(records)
        number = known.id if known else inputs.add(self._db, digest, item, parsed.compressed, wanted, _count(records))
        if known:
            self._db.execute("UPDATE inputs SET wanted = ? WHERE id = ?", [wanted, number])
        self._note_origin(number, item)
        self._assembler.place(number, parsed, records)
        if wanted:
            self._seen += _count(records)
        else:
            self._held[number] = _count(records)

    def _may_yet_be_wanted(self, record: Discussion) -> bool:
        """A reply names no file, so it is its thread that counts; and a stored discussion is kept up."""
        if not any(scope.is_recent(record) for scope in self._source.options.scopes):
            return False
        stored = self._db.execute("SELECT 1 FROM discussions WHERE key = ?", [record.key]).fetchone()
        return not record.complete or stored is not None

    def _note_origin(self, number: int, item: Item) -> None:
        self._db.execute("INSERT OR IGNORE INTO origins VALUES (?, ?, ?)", [number, self._source.name, item.location])


def _records(parsed: Parsed) -> list[Discussion]:
    if parsed.error:
        raise BadInput(parsed.error)
    return serialised.parse(parsed.records)


def _count(records: list[Discussion]) -> int:
    return sum(len(record.messages) for record in records)

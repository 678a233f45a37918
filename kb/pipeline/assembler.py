"""Bringing the rows of clusters up to date with their inputs."""

import sqlite3
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from ingest import serialised
from ingest.items import BadInput, Failure
from ingest.records import Discussion
from kb.merge import anchors, keys
from kb.merge.assembly import assemble
from kb.merge.dedupe import erased
from kb.merge.model import Assembled, InputRecord
from kb.pipeline.defaults import with_links
from kb.pipeline.parsing import Parsed, as_input, parse_all
from kb.pipeline.redaction import Redactor
from kb.pipeline.results import Report
from kb.pipeline.tombstones import Tombstones
from kb.pipeline.writer import Writer
from kb.store import clusters, inputs, settings
from kb.store.inputs import Input
from kb.store.packs import Packs
from kb.store.repositories import Repositories
from kb.workers import Workers

# Threads straddle batches. Holding the latest records spares parsing their earlier mails again.
CACHE_BYTES = 48 << 20
# From this many inputs on, a cluster's records are stored too.
LARGE_CLUSTER = 200


class Assembler:
    """Collects the inputs that have changed, and rewrites their clusters in the caller's transaction."""

    def __init__(self, db: sqlite3.Connection, report: Report, workers: Workers) -> None:
        self._db = db
        self._report = report
        self._writer = Writer(db, workers)
        self.packs = Packs(db)
        self.tombstones = Tombstones(db)
        self.repositories = Repositories(db)
        self.redactor = Redactor(self.tombstones, self.repositories)
        self._touched: set[int] = set()
        self._fresh: dict[int, list[Discussion]] = {}
        self._cache: OrderedDict[int, bytes] = OrderedDict()
        self._cached_bytes = 0
        # How many inputs the largest cluster of the last `write` had.
        self.largest = 0

    def place(self, number: int, parsed: Parsed, records: list[Discussion], cluster: int | None = None) -> None:
        """Put an input into the cluster where its records belong. Their repositories must have been learnt."""
        ties = parsed.ties
        if moved := [key for each in records for key in self.repositories.keys_of(each)[:1] if key != each.key]:
            ties = replace(ties, anchors=(*ties.anchors, *anchors.anchors(moved)))
        self._joined(*clusters.join(self._db, number, ties, cluster))
        self._fresh[number] = records
        # Later batches seldom add to a whole snapshot.
        if number in self._cache or not any(record.complete for record in records):
            self._remember(number, parsed.records)

    def place_again(self, kept: Input, parsed: Parsed | None = None) -> None:
        """Place a kept input anew, as after it was given another project and so perhaps another key."""
        with suppress(BadInput):
            parsed = parsed or self._parsed(kept)
            inputs.drop_parsed(self._db, kept.id)
            records = serialised.parse(parsed.records)
            self.repositories.learn(records, kept.seen_at)
            self.place(kept.id, parsed, records, kept.cluster)

    def touch(self, numbers: Iterable[int | None]) -> None:
        """Have these clusters assembled again."""
        self._touched.update(filter(None, numbers))

    def overwrite(self, kept: Input, records: list[Discussion]) -> None:
        """Keep these records in place of the input that they were cut from."""
        parsed = as_input(records)
        inputs.overwrite(self._db, kept.id, "records", sum(len(r.messages) for r in records))
        self.packs.put(kept.id, parsed.records)
        self._fresh[kept.id] = records
        self._remember(kept.id, parsed.records)

    def write(self, force: bool = False) -> None:
        """Rewrite what has changed, and bring the report's counts up to date."""
        self.packs.seal()
        self._follow_renames()
        assembled = {}
        self.largest = 0
        for cluster in sorted(self._touched):
            members = inputs.in_cluster(self._db, cluster)
            self.largest = max(self.largest, len(members))
            # After a failure its rows stay as they are, rather than lose what one input gave.
            with suppress(BadInput):
                assembled[cluster] = self._assembled(members if any(member.wanted for member in members) else [])
        self._touched, self._fresh = set(), {}
        self._writer.replace(assembled, force)
        self.packs.flush()
        self._report.added, self._report.updated, self._report.removed = self._writer.counter.totals()

    def records(self, kept: Input) -> list[Discussion]:
        """What an input parses to. If it no longer does, that is reported, and BadInput raised."""
        if kept.id in self._fresh:
            return self._fresh[kept.id]
        return serialised.parse(self._cache.get(kept.id) or self._parsed(kept).records)

    def _joined(self, cluster: int, merged: set[int]) -> None:
        self._touched -= merged
        self._touched.add(cluster)

    def _follow_renames(self) -> None:
        """Bring together the inputs that name one discussion under two names of its repository."""
        for name in sorted(self.repositories.take_changed()):
            sql = "SELECT key FROM discussions WHERE key BETWEEN ?1 || '!' AND ?1 || '$'"
            stored = [key for (key,) in self._db.execute(sql, [name])]
            unwritten = [r.key for records in self._fresh.values() for r in records if r.key and r.key.startswith(name)]
            for key in {*stored, *unwritten}:
                present = self.repositories.spellings(key)[0]
                self._joined(*clusters.attach(self._db, anchors.anchor(key), anchors.anchor(present)))

    def _remember(self, number: int, serialised_records: bytes) -> None:
        self._cached_bytes += len(serialised_records) - len(self._cache.pop(number, b""))
        self._cache[number] = serialised_records
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1])

    def _parsed(self, kept: Input) -> Parsed:
        (parsed,) = parse_all([(kept.format, self.packs.get(kept.id), kept.project)])
        if parsed.error:
            raise self._reported(kept, parsed.error)
        self._remember(kept.id, parsed.records)
        return parsed

    def _assembled(self, members: list[Input]) -> list[Assembled]:
        pairs = zip(members, self._records_of(members), strict=True)
        records = [self._input_record(kept, *pair) for kept, found in pairs for pair in enumerate(found)]
        try:
            discussions = assemble(records)
        except Exception as error:
            # Else one odd thread would stop every later run at the same place.
            cause = f"its discussion could not be put together ({type(error).__name__}: {error})"
            raise self._reported(members[-1], cause) from error
        self._erase_deleted(members, discussions)
        # A reply whose own parent is missing shows only now that it belongs to what was forgotten.
        return [found for found in discussions if found.head.files or not self.tombstones.covers_discussion(found.key)]

    def _records_of(self, members: list[Input]) -> list[list[Discussion]]:
        if len(members) < LARGE_CLUSTER:
            return list(map(self.records, members))
        stored = inputs.parsed_in(self._db, members[0].cluster or 0)
        new = {kept.id: self.records(kept) for kept in members if kept.id not in stored}
        inputs.add_parsed(self._db, {number: serialised.dump(records) for number, records in new.items()})
        return [new[kept.id] if kept.id in new else serialised.parse(stored[kept.id]) for kept in members]

    def _input_record(self, kept: Input, index: int, record: Discussion) -> InputRecord:
        present, *former = self.repositories.keys_of(record) or [""]
        record = keys.moved(record, present) if former else record
        return InputRecord(with_links(record, kept.link_pattern), kept.digest, kept.seen_at, index, tuple(former))

    def _erase_deleted(self, members: list[Input], discussions: list[Assembled]) -> None:
        """Take the words of the comments that their platform has deleted out of the kept inputs."""
        places = defaultdict(set)
        for found in discussions:
            for digest, index, position in found.deleted:
                places[digest].add((index, position))
            found.deleted = []
        for kept in members if places else ():
            if here := places.get(kept.digest):
                records = [
                    replace(r, messages=tuple(erased(m) if (i, at) in here else m for at, m in enumerate(r.messages)))
                    for i, r in enumerate(self.records(kept))
                ]
                self.overwrite(kept, records)
                settings.put(self._db, settings.UNPURGED, 1)

    def _reported(self, kept: Input, cause: str) -> BadInput:
        self._report.failures.append(Failure(inputs.location(self._db, kept.id), cause))
        return BadInput(cause)

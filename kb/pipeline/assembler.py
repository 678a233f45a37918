"""Bringing the rows of clusters up to date with their inputs."""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress

from ingest import serialised
from ingest.items import BadInput, Failure
from ingest.records import Discussion
from kb.merge.assembly import assemble
from kb.merge.model import Assembled, Sighting
from kb.pipeline.defaults import with_links
from kb.pipeline.parsing import Parsed, parse_all
from kb.pipeline.report import Report
from kb.pipeline.tombstones import Tombstones
from kb.pipeline.writer import Changes, Writer
from kb.store import clusters, inputs
from kb.store.inputs import Input
from kb.workers import Workers

# Threads straddle batches. Holding the latest records spares parsing their earlier mails again.
CACHE_BYTES = 48 << 20


class Assembler:
    """Collects the inputs that have changed, and rewrites their clusters in the caller's transaction."""

    def __init__(self, db: sqlite3.Connection, report: Report, workers: Workers) -> None:
        self._db = db
        self._report = report
        self._writer = Writer(db, workers)
        self._tombstones = Tombstones(db)
        self._touched: set[int] = set()
        self._fresh: dict[int, list[Discussion]] = {}
        self._cache: OrderedDict[int, bytes] = OrderedDict()
        self._cached_bytes = 0
        # How many inputs the largest cluster of the last `write` had.
        self.largest = 0

    def place(self, number: int, parsed: Parsed, records: list[Discussion], cluster: int | None = None) -> None:
        """Put an input into the cluster where its records belong."""
        joined, merged = clusters.join(self._db, number, parsed.anchors, cluster)
        self._touched -= merged
        self._touched.add(joined)
        self._fresh[number] = records
        self.cache(number, parsed.records)

    def rename(self, kept: Input) -> None:
        """Place an input again, after it was given another project and so perhaps another key."""
        with suppress(BadInput):
            parsed = self._parsed(kept)
            self.place(kept.id, parsed, serialised.parse(parsed.records), kept.cluster)

    def touch(self, numbers: Iterable[int | None]) -> None:
        self._touched.update(filter(None, numbers))

    def cache(self, number: int, serialised_records: bytes) -> None:
        self._cached_bytes += len(serialised_records) - len(self._cache.pop(number, b""))
        self._cache[number] = serialised_records
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1])

    def write(self, force: bool = False) -> Changes:
        assembled = {}
        self.largest = 0
        for cluster in sorted(self._touched):
            members = inputs.in_cluster(self._db, cluster)
            self.largest = max(self.largest, len(members))
            # After a failure its rows stay as they are, rather than lose what one input gave.
            with suppress(BadInput):
                assembled[cluster] = self._assembled(members if any(member.wanted for member in members) else [])
        self._touched, self._fresh = set(), {}
        return self._writer.replace(assembled, force)

    def records(self, kept: Input) -> list[Discussion]:
        """What an input parses to. If it no longer does, that is reported, and BadInput raised."""
        if kept.id in self._fresh:
            return self._fresh[kept.id]
        return serialised.parse(self._cache.get(kept.id) or self._parsed(kept).records)

    def _parsed(self, kept: Input) -> Parsed:
        (parsed,) = parse_all([(kept.format, inputs.data(self._db, kept.id), kept.project)], compress=False)
        if parsed.error:
            raise self._reported(kept, parsed.error)
        self.cache(kept.id, parsed.records)
        return parsed

    def _assembled(self, members: list[Input]) -> list[Assembled]:
        sightings = [
            Sighting(with_links(record, kept.link_pattern), kept.digest, kept.seen_at)
            for kept in members
            for record in self.records(kept)
        ]
        try:
            discussions = assemble(sightings)
        except Exception as error:
            # Else one odd thread would stop every later run at the same place.
            cause = f"its discussion could not be put together ({type(error).__name__}: {error})"
            raise self._reported(members[-1], cause) from error
        # A reply whose own parent is missing shows only now that it belongs to what was forgotten.
        return [found for found in discussions if found.head.files or not self._tombstones.covers_discussion(found.key)]

    def _reported(self, kept: Input, cause: str) -> BadInput:
        self._report.failures.append(Failure(inputs.location(self._db, kept.id), cause))
        return BadInput(cause)

"""Bringing the rows of clusters up to date with their inputs."""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace

from ingest import serialised
from ingest.items import BadInput, Failure
from ingest.records import Discussion
from kb.pipeline.parsing import Parsed, parse_all
from kb.pipeline.report import Report
from kb.store import clusters, inputs
from kb.store.assembly.cluster import assemble
from kb.store.assembly.model import Sighting
from kb.store.inputs import Input
from kb.store.writer import Changes, Writer

# Threads straddle batches. Holding the latest records spares parsing their earlier mails again.
CACHE_BYTES = 48 << 20


class Assembler:
    """Collects the inputs that have changed, and rewrites their clusters in the caller's transaction."""

    def __init__(self, db: sqlite3.Connection, report: Report) -> None:
        self._db = db
        self._report = report
        self._writer = Writer(db)
        self._touched: set[int] = set()
        self._fresh: dict[int, list[Discussion]] = {}
        self._cache: OrderedDict[int, bytes] = OrderedDict()
        self._cached_bytes = 0

    def place(self, number: int, parsed: Parsed, records: list[Discussion], cluster: int | None = None) -> None:
        """Put an input into the cluster where its records belong."""
        joined, merged = clusters.join(self._db, number, parsed.anchors, cluster)
        self._touched -= merged
        self._touched.add(joined)
        self._fresh[number] = records
        self.cache(number, parsed.records)

    def touch(self, numbers: Iterable[int | None]) -> None:
        self._touched.update(filter(None, numbers))

    def cache(self, number: int, serialised_records: bytes) -> None:
        self._cached_bytes += len(serialised_records) - len(self._cache.pop(number, b""))
        self._cache[number] = serialised_records
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1])

    def write(self, force: bool = False) -> Changes:
        assembled = {}
        for cluster in sorted(self._touched):
            members = inputs.in_cluster(self._db, cluster)
            try:
                wanted = members if any(member.wanted for member in members) else []
                sightings = [sighting for member in wanted for sighting in self._sightings(member)]
            except BadInput:
                continue  # its rows stay as they are, rather than lose what that input gave
            assembled[cluster] = assemble(sightings)
        self._touched, self._fresh = set(), {}
        return self._writer.replace(assembled, force)

    def records(self, kept: Input) -> list[Discussion]:
        """What an input parses to. If it no longer does, that is reported, and BadInput raised."""
        if kept.id in self._fresh:
            return self._fresh[kept.id]
        if kept.id in self._cache:
            return serialised.parse(self._cache[kept.id])
        (parsed,) = parse_all([(kept.format, inputs.data(self._db, kept.id))], compress=False)
        if parsed.error:
            self._report.failures.append(Failure(inputs.location(self._db, kept.id), parsed.error))
            raise BadInput(parsed.error)
        self.cache(kept.id, parsed.records)
        return serialised.parse(parsed.records)

    def _sightings(self, kept: Input) -> list[Sighting]:
        return [
            Sighting(record if record.project else replace(record, project=kept.project), kept.digest, kept.seen_at)
            for record in self.records(kept)
        ]

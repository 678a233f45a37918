"""Reads a remote source as the store does: only what precedes a checkpoint is kept."""

import json
from dataclasses import replace

from msgspec import structs

from ingest import sources
from ingest.items import Checkpoint, Request
from tests.forge.dumps import parsed


class Follower:
    def __init__(self, source, **narrowing):
        self.request = Request(source=source, **narrowing)
        self.cursor = {}
        self.records = {}
        self.notices = []

    def run(self, checkpoints=None):
        """The events of one run, which is interrupted after so many checkpoints."""
        events, kept = [], 0
        for event in sources.read(replace(self.request, cursor=self.cursor, notify=self.notices.append)):
            events.append(event)
            if isinstance(event, Checkpoint):
                self.cursor = json.loads(json.dumps(event.cursor))
                self.records |= {record.number: record for record in parsed(events[kept:])}
                kept = len(events)
                if checkpoints is not None and (checkpoints := checkpoints - 1) == 0:
                    break
        return events


def as_in_a_dump(record):
    """Without what a dump cannot show."""
    messages = tuple(structs.replace(each, resolved=None) for each in record.messages)
    return structs.replace(record, messages=tuple(sorted(messages, key=lambda each: each.ref)), complete=())

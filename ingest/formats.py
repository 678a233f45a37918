"""Which parser reads which kind of item. A new format is one module and one line here."""

from importlib import import_module

from ingest.items import BadInput
from ingest.records import Discussion

# Each module has `parse(data: bytes) -> list[Discussion]`, and is imported when first needed.
PARSERS = {
    "mail": "ingest.mail.parser",
    "pipermail-page": "ingest.mail.pipermail_page",
    "page": "ingest.pages.parser",
    "github-rest": "ingest.forges.github.rest",
    "github-graphql": "ingest.forges.github.graphql",
    "github-event": "ingest.forges.github.events",
    "discourse": "ingest.forges.discourse.parser",
    "jsonl": "ingest.forges.jsonl",
    "records": "ingest.serialised",
    "mailmap": "ingest.mailmap",
}


def parse(format: str, data: bytes) -> list[Discussion]:
    """The records in one item; none if it holds no review. Raises BadInput if it cannot be read."""
    if format not in PARSERS:
        raise BadInput(f"no parser for the format {format!r}")
    records: list[Discussion] = import_module(PARSERS[format]).parse(data)
    return records

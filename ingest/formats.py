"""Which parser reads which kind of item. A forge names its own."""

from importlib import import_module

from ingest import lockstep
from ingest.forges.accounts import with_project_bots
from ingest.forges.registry import FORGES
from ingest.items import BadInput
from ingest.records import Discussion

# Each module has `parse(data: bytes) -> list[Discussion]`, and is imported when first needed.
# One whose items are small and many may have `parse_in_steps` too.
PARSERS = {
    "mail": "ingest.mail.parser",
    "pipermail-page": "ingest.mail.pipermail_page",
    "page": "ingest.pages.parser",
    "jsonl": "ingest.forges.jsonl",
    "records": "ingest.serialised",
    "mailmap": "ingest.mailmap",
    **{format: module for forge in FORGES for format, module in forge.parsers.items()},
}


def parse(format: str, data: bytes) -> list[Discussion]:
    """The records in one item; none if it holds no review. Raises BadInput if it cannot be read."""
    return lockstep.run(parse_in_steps(format, data))


def parse_in_steps(format: str, data: bytes) -> lockstep.Steps[list[Discussion]]:
    """The same, as a job to run in step with others."""
    if format not in PARSERS:
        raise BadInput(f"no parser for the format {format!r}")
    parser = import_module(PARSERS[format])
    records = (yield from parser.parse_in_steps(data)) if hasattr(parser, "parse_in_steps") else parser.parse(data)
    return [with_project_bots(record) for record in records]

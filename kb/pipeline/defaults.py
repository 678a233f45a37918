"""What a source's options add to records: a project, and links to an archive."""

import re

from msgspec.structs import replace

from ingest.mail import links
from ingest.records import Discussion

_REPOSITORY = re.compile(r"(?:[\w.:-]++/){1,2}[\w.-]++")


def in_project(records: list[Discussion], format: str, project: str | None) -> list[Discussion]:
    """These records, with this project for those that name none."""
    # The "(#12)" that ends a page's title may be that of the pull request which it relands.
    sure_of_number = format != "page"
    return [record if record.project or not project else _named(record, project, sure_of_number) for record in records]


def _named(record: Discussion, project: str, sure_of_number: bool) -> Discussion:
    """The record in this project. A repository and a number make a pull request's key, which its other copies have."""
    lacks_key = record.kind == "pull_request" and (record.key or "").startswith("page:")
    if sure_of_number and lacks_key and record.number and _REPOSITORY.fullmatch(project):
        return replace(record, project=project, key=f"{project}#{record.number}")
    return replace(record, project=project)


def with_links(record: Discussion, pattern: str | None) -> Discussion:
    """A person's mail, linked by this pattern. It outranks a link that was guessed from the headers."""
    if not (pattern and record.envelope and record.envelope.message_id):
        return record
    url = links.from_pattern(pattern, record.envelope.message_id)
    return replace(record, messages=tuple(replace(m, url=url) if m.kind == "mail" else m for m in record.messages))

"""What `--project` adds to records that do not name their own."""

import re

from msgspec.structs import replace

from ingest.records import Discussion

_REPOSITORY = re.compile(r"(?:[\w.:-]++/){1,2}[\w.-]++")


def in_project(records: list[Discussion], format: str, project: str | None) -> list[Discussion]:
    # The "(#12)" that ends a page's title may be that of the pull request which it relands.
    sure_of_number = format != "page"
    return [record if record.project or not project else _named(record, project, sure_of_number) for record in records]


def _named(record: Discussion, project: str, sure_of_number: bool) -> Discussion:
    """A repository and a number make a pull request's key, under which it meets its other copies."""
    lacks_key = record.kind == "pull_request" and (record.key or "").startswith("page:")
    if sure_of_number and lacks_key and record.number and _REPOSITORY.fullmatch(project):
        return replace(record, project=project, key=f"{project}#{record.number}")
    return replace(record, project=project)

"""`status`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.render.text import safe

if TYPE_CHECKING:
    from kb.queries.results import SourceStatus, Status

LISTED = 10


@click.command()
@click.option("--check", is_flag=True, help="Also test the file, its references and its indexes. Reads all of it.")
@db_option
@json_option
def status(check: bool, db: Path, as_json: bool) -> None:
    """Report contents, sources, failures and integrity."""
    with opened(db) as base:
        found = base.status(check=check)
    if as_json:
        print_json(found.as_dict())
    else:
        click.echo(safe("\n".join(_lines(db, found))))
    if found.problems:
        raise SystemExit(1)


def _lines(db: Path, found: "Status") -> Iterator[str]:
    yield f"File       {db}, {found.size / 1e6:,.1f} MB, format {found.format}"
    yield "Holds      " + ", ".join(f"{count:,} {name}" for name, count in found.counts.items())
    if found.oldest and found.newest:
        yield f"Covers     {found.oldest[:10]} to {found.newest[:10]}"
    if projects := [f"{name} ({count:,})" for name, count in found.projects.items()]:
        yield "Projects   " + ", ".join(projects[:LISTED]) + (", ..." if projects[LISTED:] else "")
    rest = "" if found.embedded >= 1 else "; `reviewkb embed` does the rest"
    yield f"Embedded   {int(found.embedded * 100)}%" + (f" with {found.model}" if found.model else "") + rest
    if found.unfinished:
        yield "Unfinished A run is under way, or was cut short: then `reviewkb sync` finishes it"
    if found.problems is None:
        yield "Integrity  not tested; use --check"
    else:
        yield "Integrity  " + ("\n           ".join(found.problems) or "ok")
    for source in found.sources:
        yield from _source_lines(source)


def _source_lines(source: "SourceStatus") -> Iterator[str]:
    read = f"last read {source.synced_at}" if source.synced_at else "not yet read to its end"
    yield f"\n{source.name}\n  {source.inputs:,} inputs, {read}"
    for scope in source.scopes:
        parts = (f"{name} {value if name == 'since' else ', '.join(value)}" for name, value in scope.items() if value)
        yield "  only " + "; ".join(parts)
    for failure in source.failures[:LISTED]:
        yield f"  failed: {failure.location}: {failure.cause}"
    if more := len(source.failures[LISTED:]):
        yield f"  and {more:,} more failures: see --json"

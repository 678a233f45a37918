"""`forget` and `snapshot`."""

from dataclasses import asdict
from pathlib import Path

import click

from kb.api import KnowledgeBase
from kb.cli.common import db_option, json_option, print_json, reporter
from kb.render.text import safe


@click.command()
@click.option("--source", metavar="SOURCE", help="A source as `status` lists it, or a file within one.")
@click.option("--discussion", metavar="KEY", help="One discussion.")
@click.option("--person", metavar="NAME", help="Everything that one person wrote.")
@db_option
@json_option
def forget(source: str | None, discussion: str | None, person: str | None, db: Path, as_json: bool) -> None:
    """Remove a source, a discussion or a person's messages for good.

    They go from rows, indexes, vectors and the kept input, and `sync` does not bring them back. This cannot
    be undone. The file is rewritten, which needs free disk of twice its size.
    """
    with reporter() as progress, KnowledgeBase(db, reporter=progress) as base:
        gone = base.forget(source=source, discussion=discussion, person=person)
    if as_json:
        print_json(asdict(gone))
    else:
        click.echo(f"Forgot {gone.messages:,} messages and {gone.discussions:,} discussions")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@db_option
def snapshot(file: Path, db: Path) -> None:
    """Write a consistent copy to hand on, even during a sync."""
    with KnowledgeBase(db) as base:
        base.snapshot(file)
    click.echo(safe(f"Wrote {file}, {file.stat().st_size / 1e6:,.1f} MB"))

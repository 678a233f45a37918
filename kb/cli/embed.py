"""`reviewkb embed`."""

from dataclasses import asdict
from pathlib import Path

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.render.text import safe


@click.command()
@click.option(
    "--model",
    metavar="NAME",
    help="A sentence-transformers model, by name or folder. The present one serves until it has finished.",
)
@click.option("--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster.")
@db_option
@json_option
def embed(model: str | None, ray: str | None, db: Path, as_json: bool) -> None:
    """Embed the text that has no vector yet: titles and openings first, then the rest, newest first.

    It can be stopped at any time, and goes on where it stopped. Search works meanwhile.
    """
    with opened(db) as base:
        report = base.embed(model=model, ray=ray)
    if as_json:
        print_json(asdict(report))
    else:
        click.echo(f"Embedded {report.embedded:,} passages. All {report.total:,} have vectors of {safe(report.model)}.")

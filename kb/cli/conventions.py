"""`conventions`."""

from pathlib import Path
from typing import Any

import click

from kb.cli.advice import print_advice, project_option
from kb.cli.common import db_option, json_option, one_format, opened, print_json
from kb.render import conventions as render


@click.command()
@click.option("-n", "--limit", type=click.IntRange(0), default=20, metavar="N", help="How many to list. Default: 20.")
@click.option("--path", metavar="PATH", help="Count only requests on this file, folder or glob.")
@click.option("--topic", metavar="NAME", help="Count only requests in discussions on this topic.")
@click.option("--reviewer", metavar="NAME", help="Count only this person's requests.")
@click.option("--since", metavar="DATE", help="Count only requests made in or after this year, month or day.")
@project_option
@click.option("--markdown", "as_markdown", is_flag=True, help="Print a page for CONTRIBUTING.md or AGENTS.md.")
@db_option
@json_option
def conventions(limit: int, as_markdown: bool, db: Path, as_json: bool, **filters: Any) -> None:
    """List the project's unwritten rules: what reviewers keep asking for, and authors accept."""
    one_format(json=as_json, markdown=as_markdown)
    with opened(db) as base:
        found = base.conventions(limit, **filters)
    if as_json:
        print_json(found.as_dict())
    elif not as_markdown:
        print_advice(render.text(found))
    elif found.conventions:
        click.echo("\n".join(render.markdown(found)))
    else:
        click.echo(render.NONE, err=True)

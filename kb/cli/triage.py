"""`triage`."""

from pathlib import Path

import click

from kb.cli.common import csv_option, db_option, json_option, one_format, opened, print_csv, print_json
from kb.cli.console import print_lines
from kb.render import triage as render


@click.command()
@click.option("--reviewer", metavar="NAME", help="What this person reviews, and has not signed off.")
@click.option("--author", metavar="NAME", help="This person's proposals and promises.")
@click.option("--project", metavar="NAME", help="Only this project or list.")
@click.option("--since", metavar="DATE", help="Follow-ups and mailed proposals since this date. Default: a year.")
@click.option("-n", "--limit", type=click.IntRange(0), default=10, metavar="N", help="Most in each group. Default: 10.")
@db_option
@json_option
@csv_option
def triage(
    reviewer: str | None,
    author: str | None,
    project: str | None,
    since: str | None,
    limit: int,
    db: Path,
    as_json: bool,
    as_csv: bool,
) -> None:
    """List the open proposals by whose turn it is, and promised follow-ups.

    JSON and CSV have all of them, whatever the limit.
    """
    one_format(json=as_json, csv=as_csv)
    with opened(db) as base:
        found = base.triage(reviewer=reviewer, author=author, project=project, since=since)
    if as_json:
        print_json(found.as_dict())
    elif as_csv:
        print_csv(render.COLUMNS, render.rows(found))
    else:
        print_lines(render.lines(found, limit))

"""`history`."""

from pathlib import Path

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.cli.console import print_lines
from kb.render.history import lines


@click.command()
@click.argument("key", metavar="KEY|QUERY...", nargs=-1, required=True)
@db_option
@json_option
def history(key: tuple[str, ...], db: Path, as_json: bool) -> None:
    """Print every version and attempt of a proposal, oldest first, and how it ended.

    KEY is whatever `show` takes. Any other words are a query, and the proposal that matches best is shown.
    """
    with opened(db) as base:
        found = base.history(" ".join(key))
    if as_json:
        print_json(found.as_dict())
    else:
        print_lines(lines(found))

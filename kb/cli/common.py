"""The options and the ways of printing that all commands share."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from kb.api import KnowledgeBase
from kb.cli import database_path
from kb.errors import UsageError
from kb.progress import Reporter

db_option = click.option(
    "-d",
    "--db",
    type=click.Path(path_type=Path),
    default=database_path.default,
    envvar="REVIEWKB_DB",
    metavar="FILE",
    help="The knowledge base. Default: $REVIEWKB_DB, else reviews.db or the checkout's.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, in which no cell runs as a formula.")


def one_format(**flags: bool) -> None:
    """Refuse more than one of these flags, given by their names on the command line."""
    if len(chosen := [f"--{name}" for name, given in flags.items() if given]) > 1:
        raise UsageError(f"choose one of {' and '.join(chosen)}")


def print_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from kb.render import csv
    from kb.render.text import safe

    if sys.stdout.isatty():
        rows = ([safe(value) if isinstance(value, str) else value for value in row] for row in rows)
    elif hasattr(sys.stdout, "reconfigure"):
        # The csv module writes its own line ends.
        sys.stdout.reconfigure(newline="")
    csv.write(sys.stdout, columns, rows)


def print_json(value: Any) -> None:
    # Escaped to ASCII, which is also what keeps control characters off the terminal.
    click.echo(json.dumps(value, indent=2))


@contextmanager
def reporter() -> Iterator[Reporter]:
    """Progress on standard error: a bar on a terminal, a line now and then in a log."""
    from kb.cli.progress import Bar, Lines

    shown = Bar() if sys.stderr.isatty() else Lines()
    try:
        yield shown
    finally:
        shown.close()


@contextmanager
def opened(db: Path) -> Iterator[KnowledgeBase]:
    """The file, with progress shown: even a command that only reads may have to upgrade it first."""
    with reporter() as progress, KnowledgeBase(db, reporter=progress) as base:
        yield base

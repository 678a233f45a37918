"""The options and the ways of printing that all commands share."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kb.progress import Reporter

if TYPE_CHECKING:
    from rich.console import Console

db_option = click.option(
    "-d",
    "--db",
    type=click.Path(path_type=Path),
    default="reviews.db",
    envvar="REVIEWKB_DB",
    metavar="FILE",
    help="The knowledge base. Default: $REVIEWKB_DB, else reviews.db.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: Any) -> None:
    # Escaped to ASCII, which is also what keeps control characters off the terminal.
    click.echo(json.dumps(value, indent=2))


@cache
def console(stderr: bool = False) -> "Console":
    """A console that reads no markup in what it prints, and leaves long lines whole."""
    from rich.console import Console

    class Quiet(Console):
        def on_broken_pipe(self) -> None:
            self.quiet = True
            raise BrokenPipeError

    return Quiet(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def reporter() -> Iterator[Reporter]:
    """Progress on standard error: a bar on a terminal, a line now and then in a log."""
    from kb.cli.progress import Bar, Lines

    shown = Bar() if sys.stderr.isatty() else Lines()
    try:
        yield shown
    finally:
        shown.close()

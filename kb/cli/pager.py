"""Showing long output through the user's pager."""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import click


class _Screen(io.StringIO):
    """Output that is held back, and is coloured as if it went to the terminal."""

    def isatty(self) -> bool:
        return True


@contextmanager
def paged() -> Iterator[None]:
    """On a terminal, send what the block prints to the pager if it does not fit the screen."""
    if not sys.stdout.isatty():
        yield
        return
    held = _Screen()
    try:
        with redirect_stdout(held):
            yield
    finally:
        text, size = held.getvalue(), shutil.get_terminal_size()
        if sum(len(line) // size.columns + 1 for line in click.unstyle(text).splitlines()) < size.lines:
            click.echo(text, nl=False)
        else:
            click.echo_via_pager(text.removesuffix("\n"))

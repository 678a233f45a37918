"""The rich consoles of standard output and standard error."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from kb.render.text import Line, safe

if TYPE_CHECKING:
    from rich.console import Console


@cache
def console(stderr: bool = False) -> "Console":
    """A console that reads no markup in what it prints, and leaves long lines whole."""
    from rich.console import Console

    class Quiet(Console):
        def on_broken_pipe(self) -> None:
            self.quiet = True
            raise BrokenPipeError

    return Quiet(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_lines(lines: Iterable[Line]) -> None:
    """Print each line in its style."""
    for line in lines:
        console().print(safe(line.text), style=line.style)

"""The `reviewkb` command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from kb.cli import completion, pager
from kb.errors import KnowledgeBaseError, UsageError
from kb.render.text import safe

# Each command, in the order of the help, and the module of `kb.cli` that has it. Only the one that
# is run is imported.
COMMANDS = {
    "ingest": "ingest",
    "sync": "ingest",
    "embed": "embed",
    "rebuild": "ingest",
    "search": "search",
    "show": "show",
    "history": "history",
    "similar": "search",
    "triage": "triage",
    "conventions": "conventions",
    "precedents": "advice",
    "reviewers": "advice",
    "why": "advice",
    "sql": "sql",
    "serve": "serve",
    "mcp": "mcp",
    "status": "status",
    "correct": "correct",
    "forget": "upkeep",
    "snapshot": "upkeep",
}
# Those that only print an answer, which may be longer than the screen.
PAGED = {"search", "show", "history", "similar", "triage", "conventions", "precedents", "reviewers", "why", "sql"}
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"kb.cli.{COMMANDS[cmd_name]}"), cmd_name)
        completion.enable(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except KnowledgeBaseError as error:
            click.echo(f"Error: {safe(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            click.echo("Stopped. What was finished is kept.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python would complain when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)


@click.group("reviewkb", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reviewkb")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Search a project's review history: what was discussed, by whom, and what was decided."""
    if ctx.invoked_subcommand in PAGED:
        ctx.with_resource(pager.paged())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # A console or a pipe that cannot show a name must not end the run.
            stream.reconfigure(errors="replace")
    # Records are made by the million and form no cycles; the default would keep searching them for some.
    gc.set_threshold(100_000)
    # Nor need the interpreter search them all once more as it ends.
    atexit.register(gc.freeze)
    # On Windows click would expand a quoted --path glob as well.
    cli(prog_name="reviewkb", windows_expand_args=False)

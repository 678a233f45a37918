"""Writes docs/commands.md from the commands' own help: `make docs`."""

from pathlib import Path

import click

from kb.cli import cli

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

`reviewkb` is also `python -m kb`. Results go to standard output, progress and warnings to standard error.

| exit code | meaning |
|---|---|
| 0 | done |
| 1 | something failed; all that could be stored is stored |
| 2 | wrong usage |
| 130 | stopped with Ctrl-C; the same command goes on from there |

This page is made from `--help` by `make docs`.
"""


def reference() -> str:
    root = click.Context(cli, info_name="reviewkb", terminal_width=100, **cli.context_settings)
    sections = [INTRODUCTION]
    for name in cli.list_commands(root):
        command = cli.get_command(root, name)
        assert command
        sections.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, root, name))}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

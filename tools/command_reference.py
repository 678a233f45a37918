"""Writes docs/commands.md from the commands' own help: `make docs`."""

import inspect
from collections import Counter
from pathlib import Path

import click

from kb.cli import cli
from kb.fields import FIELDS

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
# An option that so many commands have, with the same help, is described once.
SHARED_BY = 3
INTRODUCTION = """\
# Commands

`reviewkb` is also `python -m kb`. Results go to standard output, through `$PAGER` if they overflow a terminal, and
progress to standard error. The exit code is 0 when done, 1 if something failed (all else is stored), 2 for wrong usage
and 130 after Ctrl-C. `make docs` makes this page from `--help`.

**The file** is `-d FILE` (`--db`), else `$REVIEWKB_DB`, else `./reviews.db`. Where that file is missing, a git
checkout uses `git config reviewkb.db`, else the nearest `reviews.db` up to the checkout's root.

**A DATE** is `2024`, `2024-03`, `2024-03-31`, an ISO time, or an age: `12h`, `7d`, `2w`, `6m`, `1y`.

**Shell completion** knows stored keys, people, topics and projects. For zsh, use `zsh_source`.

```sh
eval "$(_REVIEWKB_COMPLETE=bash_source reviewkb)"   # in ~/.bashrc
```

**Shared options:**
"""


def reference() -> str:
    """Return the page: the introduction, the shared options, and a section for each command."""
    root = click.Context(cli, info_name="reviewkb")
    contexts = [
        click.Context(command, root, name)
        for name in cli.list_commands(root)
        if (command := cli.get_command(root, name))
    ]
    counts = Counter(option for context in contexts for option in _options(context))
    shared = [option for option, count in counts.items() if count >= SHARED_BY]
    return "\n".join([INTRODUCTION, _list(shared), *(_section(context, shared) for context in contexts)])


def _options(context: click.Context) -> list[tuple[str, str]]:
    """Return each option's names and help, less `--db` and the filters, which are described elsewhere."""
    filters = {(name, field.description) for name, field in FIELDS.items()}
    return [
        (record[0], record[1].removesuffix("  [x>=0]"))
        for option in context.command.params
        if isinstance(option, click.Option)
        and option.name != "db"
        and (option.name, option.help) not in filters
        and (record := option.get_help_record(context))
    ]


def _section(context: click.Context, shared: list[tuple[str, str]]) -> str:
    command, options = context.command, _options(context)
    flags = [f"[{option[0]}]" for option in options if option in shared]
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context), *flags])
    # \b tells click to keep a paragraph's line breaks, as a text block does anyway.
    description = inspect.cleandoc(command.help or "").replace("\b\n", "")
    parts = [f"## {context.info_name}\n", f"```text\n{usage}\n\n{description}\n```\n"]
    if own := [option for option in options if option not in shared]:
        parts.append(_list(own))
    if FIELDS.keys() <= {parameter.name for parameter in command.params}:
        parts.append(f"[Filters](search.md#filters): {', '.join(f'`--{name}`' for name in FIELDS)}.\n")
    return "\n".join(parts)


def _list(options: list[tuple[str, str]]) -> str:
    return "".join(f"- `{names}`: {text}\n" for names, text in options)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

"""Shell completion of the names that a knowledge base holds."""

import sqlite3
from contextlib import closing

import click
from click.shell_completion import CompletionItem

from kb.cli import database_path
from kb.fields import FIELDS
from kb.render.text import safe

_MOST = 200
_KEYS, _PEOPLE, _TOPICS = ("discussions", "key"), ("people", "name"), ("discussion_topics", "topic")
# By the name of a parameter: the public table and column that hold its values.
_STORED = {
    "key": _KEYS, "discussion": _KEYS, "reviewer": _PEOPLE, "author": _PEOPLE, "person": _PEOPLE,
    "topic": _TOPICS, "topics": _TOPICS, "project": ("discussions", "project"),
}  # fmt: skip
_FIXED = {name: field.choices for name, field in FIELDS.items() if field.choices}


def enable(command: click.Command) -> None:
    """Let each of the command's text parameters that takes such a name complete it."""
    for parameter in command.params:
        if parameter.type is click.STRING and parameter.name in _STORED | _FIXED:
            parameter.type = _Name()


class _Name(click.types.StringParamType):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        name = param.name or ""
        values = _FIXED.get(name) or _stored(ctx, *_STORED[name], incomplete)
        return [CompletionItem(safe(value)) for value in values if value.lower().startswith(incomplete.lower())]


def _stored(ctx: click.Context, table: str, column: str, start: str) -> list[str]:
    # Not through KnowledgeBase: a Tab must not set off the upgrade of an old file, nor wait for a writer.
    path = ctx.params.get("db") or database_path.default()
    sql = f"SELECT DISTINCT {column} FROM {table} WHERE {column} LIKE ? || '%' ORDER BY 1 LIMIT {_MOST}"
    try:
        with closing(sqlite3.connect(f"{path.expanduser().resolve().as_uri()}?mode=ro", uri=True, timeout=0)) as db:
            return [value for (value,) in db.execute(sql, [start])]
    except sqlite3.Error:
        return []

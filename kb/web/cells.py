"""Cells of Datasette's tables and query results: links in place of keys, by the column's name."""

import json
import re
from collections.abc import Awaitable
from typing import Any

from datasette.app import Datasette
from markupsafe import Markup

from kb.web import metadata
from kb.web.render.text import LINK_RELATION, ticked, web_url
from kb.web.urls import Urls, original

# What a column's values name.
_NAMES = {
    **dict.fromkeys(("author", "closed_by", "decided_by", "person", "promised_by", "raised_by", "reviewer"), "person"),
    **dict.fromkeys(("discussion", "key", "proposal", "source", "target"), "discussion"),
    **dict.fromkeys(("evidence_ref", "message", "parent", "ref", "thread"), "message"),
    "topic": "topic",
}
_IS_STORED = {
    "person": "SELECT 1 FROM people WHERE name = :name",
    "discussion": "SELECT 1 FROM discussions WHERE key = :name",
    "message": "SELECT 1 FROM messages WHERE ref = :name UNION ALL SELECT 1 FROM remarks WHERE ref = :name",
    "topic": "SELECT 1 FROM discussion_topics WHERE topic = :name LIMIT 1",
}
# The columns of our own tables that may name what is not in the file.
_MAY_BE_ABSENT = ("person", "source", "target")
_VERDICTS = ("decision", "outcome", "stance")


def render(
    datasette: Datasette, database: str, table: str | None, row: Any, column: str, cell: object
) -> Markup | Awaitable[Markup | None] | None:
    """Return the cell's HTML, or None to leave it to Datasette."""
    value, label = _value_and_label(cell)
    if not isinstance(value, str) or not value:
        return None
    urls = Urls(datasette.urls.database(database))
    is_ours = table in metadata.packaged()["tables"]

    async def if_stored(kind: str, name: str, html: Markup) -> Markup | None:
        if await datasette.get_database(database).execute(_IS_STORED[kind], {"name": name}):
            return html
        url = web_url(original(name)) if kind == "discussion" and name == value else None
        return _outward(url, name) if url else None

    if column == "title" and (key := _key(row)):
        kind, name, html = "discussion", key, _link(urls.discussion(key), ticked(value) if is_ours else value)
    elif kind := _NAMES.get(column, ""):
        # In a query a column's name is only a hint, so its value stays in view.
        name, html = value, _named(urls, kind, value, _label(row, column, value, label) if is_ours else value, row)
    else:
        return _unlinked(urls, row, column, value)
    return html if is_ours and column not in _MAY_BE_ABSENT else if_stored(kind, name, html)


def _named(urls: Urls, kind: str, value: str, label: str, row: Any) -> Markup:
    if kind == "topic":
        return _chip(urls, value, row)
    return _link(urls.person(value) if kind == "person" else urls.discussion(value), label)


def _label(row: Any, column: str, value: str, label: str | None) -> str:
    if column == "thread":
        return "thread"
    if _NAMES[column] == "message":
        return f"message by {label}" if label else "message"
    if _NAMES[column] == "discussion" and _get(row, "title") is None:
        return label or value
    project = _get(row, "project")
    return value.removeprefix(str(project)) if value.startswith(f"{project}#") else value


def _unlinked(urls: Urls, row: Any, column: str, value: str) -> Markup | None:
    if column in ("topics", "inferred_topics") and (topics := _strings(value)) is not None:
        return Markup(" ").join(_chip(urls, topic, row) for topic in topics) or Markup(" ")
    if column in _VERDICTS and re.fullmatch("[a-z_]+", value):
        # As stored, which is what a filter on the column needs.
        return Markup('<span class="badge {0}">{0}</span>').format(value)
    if column == "url" and web_url(value):
        return _outward(value, "original")
    return None


def _value_and_label(cell: object) -> tuple[object, str | None]:
    """A cell's value, and the label that Datasette gives with a foreign key."""
    if not isinstance(cell, dict):
        return cell, None
    value, label = cell["value"], cell["label"]
    return value, None if label in (None, value) else str(label)


def _get(row: Any, column: str) -> object:
    return _value_and_label(row[column])[0] if column in row.keys() else None  # noqa: SIM118  A row's `in` sees values.


def _key(row: Any) -> str | None:
    key = _get(row, "discussion") or _get(row, "key")
    return key if isinstance(key, str) else None


def _strings(value: object) -> list[str] | None:
    try:
        found = json.loads(str(value))
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, list) and all(isinstance(each, str) for each in found) else None


def _link(url: str, label: str) -> Markup:
    return Markup('<a href="{}">{}</a>').format(url, label)


def _outward(url: str, label: str) -> Markup:
    return Markup('<a href="{}" rel="{}">{} ↗</a>').format(url, LINK_RELATION, label)


def _chip(urls: Urls, topic: str, row: Any) -> Markup:
    if topic in (_strings(_get(row, "inferred_topics")) or ()):
        return Markup('<a class="chip inferred" title="Inferred" href="{}">{}</a>').format(urls.topic(topic), topic)
    return Markup('<a class="chip" href="{}">{}</a>').format(urls.topic(topic), topic)

"""Describes a knowledge base to Datasette, and gives Datasette's own pages of it our frame."""

from typing import Any

from datasette.app import Datasette
from datasette.utils import to_css_class
from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader

from kb.web import legacy, metadata
from kb.web.frame import TEMPLATES
from kb.web.served import served


async def prepare(datasette: Datasette, database: str) -> None:
    ours = served(datasette, database)
    listed = await ours.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    names = [name for (name,) in listed]
    own = _own_settings(datasette, database)
    for name in names:
        entry = own.get(name) if legacy.IN_USE else await datasette.get_resource_metadata(database, name)
        # Describing a table is how an owner publishes one of their own.
        if entry and entry.get("description"):
            ours.public.add(name)
    described = metadata.for_tables([name for name in names if name not in ours.public or name.endswith("_fts")])
    for name, entry in [*described["tables"].items(), *own.items()]:
        if entry and "facets" in entry and metadata.has_topics(name):
            entry["facets"] = [{"topic": facet} if facet == "topic" else facet for facet in entry["facets"]]
    if legacy.IN_USE:
        legacy.describe(datasette, database, described)
    else:
        await _describe(datasette, database, described)
    _add_templates(datasette, database, sorted(ours.public))


def _own_settings(datasette: Datasette, database: str) -> dict[str, Any]:
    """What the owner's metadata or configuration says of each table: the entries themselves, not copies."""
    if legacy.IN_USE:
        return datasette.metadata("tables", database=database, fallback=False) or {}
    tables: dict[str, Any] = datasette.config.get("databases", {}).get(database, {}).get("tables", {})
    return tables


async def _describe(datasette: Datasette, database: str, described: dict[str, Any]) -> None:
    """Give Datasette 1.0 our descriptions, settings and queries. The owner's own always win."""
    if "description" not in await datasette.get_database_metadata(database):
        await datasette.set_database_metadata(database, "description", described["description"])
    settings = datasette.config.setdefault("databases", {}).setdefault(database, {}).setdefault("tables", {})
    for table, entry in described["tables"].items():
        description, columns = entry.pop("description", None), entry.pop("columns", {})
        settings[table] = entry | settings.get(table, {})
        if description and "description" not in await datasette.get_resource_metadata(database, table):
            await datasette.set_resource_metadata(database, table, "description", description)
            for column, text in columns.items():
                await datasette.set_column_metadata(database, table, column, "description", text)
    for name, query in described["queries"].items():
        if await datasette.get_query(database, name) is None:
            # Not trusted, so only for those who may run any SQL: it would read past a table's permissions.
            await datasette.add_query(database, name, **query, is_trusted=False)


def _add_templates(datasette: Datasette, database: str, tables: list[str]) -> None:
    """Add the templates named after the database, which Datasette looks for before its default ones."""
    name = to_css_class(database)
    parents = {f"{kind}-{name}.html": kind for kind in ("database", "query")}
    parents |= {f"{kind}-{name}-{to_css_class(table)}.html": kind for kind in ("table", "row") for table in tables}
    ours = {
        template: f'{{% set page = "{kind}.html" %}}{{% extends "reviewkb/datasette.html" %}}'
        for template, kind in parents.items()
    }
    environment = datasette.jinja_env if legacy.IN_USE else datasette.get_jinja_environment()
    environment.loader = ChoiceLoader([environment.loader, DictLoader(ours), FileSystemLoader(TEMPLATES)])

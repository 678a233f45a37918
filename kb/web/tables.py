"""Describes a knowledge base to Datasette, and gives Datasette's own pages of it our frame."""

from typing import Any

from datasette.app import Datasette
from datasette.filters import FilterArguments
from datasette.utils import escape_fts, to_css_class
from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader

from kb.queries import full_text, sizes
from kb.web import legacy, metadata
from kb.web.databases import knowledge_bases
from kb.web.frame import TEMPLATES


async def prepare(datasette: Datasette, database: str) -> None:
    served = datasette.get_database(database)
    described = metadata.for_tables(await served.table_names())
    # To list the tables Datasette would count them all, and so read the kept inputs and the indexes whole.
    served.table_counts = lambda limit=None: served.execute_fn(sizes.row_counts)
    if legacy.IN_USE:
        legacy.describe(datasette, database, described)
    else:
        await _describe(datasette, database, described)
    _add_templates(datasette, database, list(described["tables"]))


def search_box(table: str, words: str) -> FilterArguments | None:
    if table not in full_text.CONDITIONS:
        return None
    searched, condition = full_text.CONDITIONS[table]
    context = {"supports_search": True}
    if not words.strip():
        return FilterArguments([], extra_context=context)
    return FilterArguments([condition], {"search": escape_fts(words)}, [f'{searched} matches "{words}"'], context)


def without_suggested_facets(datasette: Datasette, app: Any) -> Any:
    """To suggest facets Datasette spends up to 50 ms on every column, a second in all on a large table."""
    pages = {
        datasette.urls.table(database, table).encode()
        for database in knowledge_bases(datasette)
        for table in metadata.packaged()["tables"]
    }

    async def wrapped(scope: dict[str, Any], receive: Any, send: Any) -> None:
        path = (scope.get("raw_path") or b"").partition(b"?")[0].removesuffix(b".json")
        if path in pages and b"_nosuggest" not in (query := scope["query_string"]):
            scope = {**scope, "query_string": query + b"&" * bool(query) + b"_nosuggest=1"}
        await app(scope, receive, send)

    return wrapped


async def _describe(datasette: Datasette, database: str, described: dict[str, Any]) -> None:
    """Datasette 1.0 keeps descriptions, settings and queries apart. The owner's own always win."""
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
    """Datasette looks for a template named after the database before its default one."""
    name = to_css_class(database)
    parents = {f"{kind}-{name}.html": kind for kind in ("database", "query")}
    parents |= {f"{kind}-{name}-{to_css_class(table)}.html": kind for kind in ("table", "row") for table in tables}
    ours = {
        template: f'{{% set page = "{kind}.html" %}}{{% extends "reviewkb/datasette.html" %}}'
        for template, kind in parents.items()
    }
    environment = datasette.jinja_env if legacy.IN_USE else datasette.get_jinja_environment()
    environment.loader = ChoiceLoader([environment.loader, DictLoader(ours), FileSystemLoader(TEMPLATES)])

"""The hooks by which Datasette finds the site. Each does nothing for a database that is not ours.

Datasette imports this module at every start, so the rest is imported only once it is needed.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pluggy import HookimplMarker

from kb.web.databases import is_knowledge_base, knowledge_bases

if TYPE_CHECKING:
    # Plugins are loaded while this module is still being imported.
    from datasette.app import Datasette

hookimpl = HookimplMarker("datasette")
# Datasette 1.0 has no such hook.
legacy_hookimpl = hookimpl(optionalhook=True)


@hookimpl
async def startup(datasette: Datasette) -> None:
    for database in knowledge_bases(datasette):
        from kb.web import tables

        await tables.prepare(datasette, database)


@hookimpl
def register_routes(datasette: Datasette) -> list[tuple[str, Callable[..., Any]]]:
    if not knowledge_bases(datasette):
        return []
    from kb.web.routes import routes

    return routes(datasette)


@hookimpl
def prepare_connection(conn: sqlite3.Connection, database: str, datasette: Datasette) -> None:
    if is_knowledge_base(datasette, database):
        from kb.web.served import served

        served(datasette, database).base.register(conn)


@hookimpl
def render_cell(row: Any, value: object, column: str, table: str | None, database: str, datasette: Datasette) -> Any:
    if not is_knowledge_base(datasette, database):
        return None
    from kb.web.cells import render

    return render(datasette, database, table, row, column, value)


@hookimpl
def filters_from_request(request: Any, database: str, table: str, datasette: Datasette) -> Any:
    if not is_knowledge_base(datasette, database):
        return None
    from kb.web.filters import conditions

    return conditions(table, request.args)


@hookimpl
def register_facet_classes() -> list[type]:
    from kb.web.topic_facet import TopicFacet

    return [TopicFacet]


@hookimpl
def handle_exception(datasette: Datasette, request: Any, exception: Exception) -> Any:
    if not knowledge_bases(datasette):
        return None
    from kb.web.routes import refusal

    return refusal(datasette, request, exception)


@hookimpl
def extra_template_vars(database: str | None, datasette: Datasette) -> dict[str, Any]:
    if database is None or not is_knowledge_base(datasette, database):
        return {}
    from kb.web.frame import variables

    return {"reviewkb": variables(datasette, database)}


@hookimpl
def asgi_wrapper(datasette: Datasette) -> Callable[[Any], Any]:
    if not knowledge_bases(datasette):
        return lambda app: app
    from kb.web.requests import Middleware

    return lambda app: Middleware(datasette, app)


@legacy_hookimpl
def get_metadata(datasette: Datasette, key: str | None) -> dict[str, Any]:
    if not knowledge_bases(datasette):
        return {}
    from kb.web import legacy

    return legacy.metadata_for(datasette, key)


@legacy_hookimpl
def permission_allowed(datasette: Datasette, actor: Any, action: str, resource: Any) -> Any:
    if action != "view-query" or not is_knowledge_base(datasette, resource[0]):
        return None
    from kb.web import legacy

    return legacy.may_run_query(datasette, actor, *resource)


@legacy_hookimpl
def skip_csrf(datasette: Datasette, scope: dict[str, Any]) -> bool:
    """A diff is posted only because it is too long for an address. Nothing is changed by it."""
    return scope["type"] == "http" and any(
        scope.get("raw_path") == f"{datasette.urls.database(database)}/-/{page}".encode()
        for database in knowledge_bases(datasette)
        for page in ("precedents", "reviewers")
    )

"""What only Datasette 0.65 needs."""

from typing import Any
from weakref import WeakKeyDictionary

from datasette.app import Datasette
from datasette.version import __version__

from kb.web import metadata
from kb.web.databases import knowledge_bases

IN_USE = __version__.startswith("0.")

_described: WeakKeyDictionary[Datasette, dict[str, Any]] = WeakKeyDictionary()


def describe(datasette: Datasette, database: str, described: dict[str, Any]) -> None:
    _described.setdefault(datasette, {})[database] = described


def metadata_for(datasette: Datasette, key: str | None) -> dict[str, Any]:
    """Datasette lays the owner's own metadata over this."""
    # It asks for "tables" to find `allow` blocks, of which we have none, and copies the answer each time.
    return {} if key == "tables" else {"databases": dict(_described.get(datasette, {}))}


async def may_run_query(datasette: Datasette, actor: Any, database: str, name: str) -> bool | None:
    """Our ready queries would read past a table's permissions, so they are for those who may run any SQL."""
    if name not in metadata.packaged()["queries"]:
        return None
    return None if await datasette.permission_allowed(actor, "execute-sql", database, default=True) else False


def without_suggested_facets(datasette: Datasette, app: Any) -> Any:
    """To suggest facets 0.65 spends up to 50 ms on every column, a second in all on a large table."""
    if not IN_USE:
        return app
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

"""What only Datasette 0.65 needs."""

from typing import Any
from weakref import WeakKeyDictionary

from datasette.app import Datasette
from datasette.version import __version__

from kb.web import metadata

IN_USE = __version__.startswith("0.")

_described: WeakKeyDictionary[Datasette, dict[str, Any]] = WeakKeyDictionary()


def describe(datasette: Datasette, database: str, described: dict[str, Any]) -> None:
    # Datasette copies all of the owner's metadata to check each table's permissions, 150 times for the list of
    # tables. Most of it is descriptions of columns, so those move over to our side.
    for table, own in (datasette.metadata("tables", database=database, fallback=False) or {}).items():
        if own and own.get("columns"):
            described["tables"].setdefault(table, {}).setdefault("columns", {}).update(own.pop("columns"))
    _described.setdefault(datasette, {})[database] = described


def metadata_for(datasette: Datasette, key: str | None) -> dict[str, Any]:
    """Our metadata, over which Datasette lays the owner's own."""
    # Every check of a permission asks too, for other keys, and would copy and merge all of it each time.
    wanted = key in (None, "databases", "queries")
    return {"databases": dict(_described.get(datasette, {}))} if wanted else {}


async def may_run_query(datasette: Datasette, actor: Any, database: str, name: str) -> bool | None:
    """False for one of our ready queries, unless the actor may run any SQL: it reads past tables' permissions."""
    if name not in metadata.packaged()["queries"]:
        return None
    return None if await datasette.permission_allowed(actor, "execute-sql", database, default=True) else False

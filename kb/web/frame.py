"""What the header and the style sheets of every page need."""

from functools import cache, partial
from hashlib import blake2s
from pathlib import Path
from typing import Any

from datasette.app import Datasette

from kb.web import legacy, metadata
from kb.web.urls import Urls

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")
STATIC_ROUTE = "/-/reviewkb/"


def variables(datasette: Datasette, database: str) -> dict[str, Any]:
    return {
        "urls": Urls(datasette.urls.database(database)),
        "static": lambda name: datasette.urls.path(f"{STATIC_ROUTE}{name}?{_fingerprint(name)}"),
        "catalogue": partial(_catalogue, datasette, database),
        "put_in_reading_order": _put_in_reading_order,
    }


def _put_in_reading_order(table: str, columns: list[dict[str, Any]], rows: list[Any]) -> None:
    """Sort a page's columns as metadata.yml has them, so that what one came for is in view without scrolling."""
    described = list(metadata.packaged()["tables"].get(table, {}).get("columns", ()))
    places = {name: place for place, name in enumerate(["Link", *described])}
    columns.sort(key=lambda column: places.get(column["name"], len(places)))
    for row in rows:
        row.cells.sort(key=lambda cell: places.get(cell["column"], len(places)))


async def _catalogue(datasette: Datasette, database: str, given: list[str]) -> list[tuple[str, str]]:
    """Each of these tables with its description, in the order of metadata.yml."""
    ordered = dict.fromkeys([*(name for name in metadata.packaged()["tables"] if name in given), *given])
    if legacy.IN_USE:
        entries = [datasette.table_metadata(database, name) for name in ordered]
    else:
        entries = [await datasette.get_resource_metadata(database, name) for name in ordered]
    return [(name, entry.get("description", "")) for name, entry in zip(ordered, entries, strict=True)]


@cache
def _fingerprint(name: str) -> str:
    return blake2s((STATIC / name).read_bytes(), digest_size=4).hexdigest()

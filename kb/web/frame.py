"""What the header and the style sheets of every page need."""

from functools import cache
from hashlib import blake2s
from pathlib import Path
from typing import Any

from datasette.app import Datasette

from kb.web import metadata
from kb.web.urls import Urls

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")
STATIC_ROUTE = "/-/reviewkb/"


def variables(datasette: Datasette, database: str) -> dict[str, Any]:
    return {
        "urls": Urls(datasette.urls.database(database)),
        "static": lambda name: datasette.urls.path(f"{STATIC_ROUTE}{name}?{_fingerprint(name)}"),
        "tables": metadata.packaged()["tables"],
    }


@cache
def _fingerprint(name: str) -> str:
    return blake2s((STATIC / name).read_bytes(), digest_size=4).hexdigest()

"""metadata.yml, applied to a knowledge base of any name."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGED = Path(__file__).with_name("metadata.yml")
_IN_CHECKOUT = Path(__file__).parents[2] / "metadata.yml"


@cache
def packaged() -> dict[str, Any]:
    """What the file says of its one database."""
    path = _PACKAGED if _PACKAGED.exists() else _IN_CHECKOUT
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    described: dict[str, Any] = yaml.load(path.read_bytes(), loader)["databases"]["reviews"]
    return described


def for_tables(names: list[str]) -> dict[str, Any]:
    """Return a fresh copy, in which every table that is not described is hidden."""
    described = deepcopy(packaged())
    described["tables"] = {name: {"hidden": True} for name in names} | described["tables"]
    return described


def has_topics(table: str) -> bool:
    """Whether this public table lists all the topics of each row's discussion."""
    return "topics" in packaged()["tables"].get(table, {}).get("columns", ())

"""Tells what a JSON object holds, from its keys, without parsing its values."""

from ingest.forges.base import ReadResult
from ingest.forges.registry import FORGES
from ingest.forges.shapes import Fields, complaint
from ingest.items import Failure, Item

_ERROR_KEYS = frozenset({"message", "documentation_url", "status", "errors", "error_type", "extras"})


def sniff(data: bytes, fields: Fields, location: str) -> list[ReadResult]:
    """What the object `data`, whose top level is `fields`, holds. Empty if it is in no known format."""
    # Without its mark, our own form is still taken for it, so that the error says what is missing.
    if "reviewkb" in fields or fields.keys() >= {"key", "title", "messages"}:
        return [Item(format="jsonl", data=data, location=location)]
    if ("message" in fields or "errors" in fields) and _ERROR_KEYS.issuperset(fields):
        return [Failure(location, complaint(fields))]
    return next((found for forge in FORGES if (found := forge.detect(data, fields, location))), [])

"""Tells Gerrit's saved answers by their keys."""

from ingest.forges.base import ReadResult
from ingest.forges.shapes import Fields, Shape, decode
from ingest.items import Ignored, Item

_WITHOUT_CHANGE = "Gerrit's {} without their change; save /changes/N?o=MESSAGES&o=DETAILED_LABELS instead"


class _Visibility(Shape):
    is_private: bool | None = None
    # As `gerrit query` says it.
    private: bool | None = None
    status: str | None = None


def detect(data: bytes, fields: Fields, location: str) -> list[ReadResult]:
    """What a saved JSON object holds. Empty if it is not Gerrit's."""
    names = fields.keys()
    if names >= {"_number", "change_id"}:
        return [Item(format="gerrit", data=data, location=location)]
    if names >= {"project", "number", "subject", "createdOn"}:
        return [Item(format="gerrit-query", data=data, location=location)]
    if names >= {"type", "rowCount"}:
        return [Ignored(location, "the statistics of a Gerrit query")]
    if "_revision_number" in names:
        return [Ignored(location, _WITHOUT_CHANGE.format("messages"), understood=False)]
    if names >= {"_account_id", "approvals"}:
        return [Ignored(location, _WITHOUT_CHANGE.format("reviewers"), understood=False)]
    if fields and all(_lists_comments(bytes(value)) for value in fields.values()):
        return [Item(format="gerrit", data=b'{"comments":%b}' % data, location=location)]
    return []


def is_private(data: bytes) -> bool:
    found = decode(data, _Visibility)
    # Until 2.15 a draft was what a private change is now.
    return bool(found.is_private or found.private or found.status == "DRAFT")


def _lists_comments(value: bytes) -> bool:
    return value.startswith(b"[") and all(name in value for name in (b'"_account_id"', b'"message"', b'"updated"'))

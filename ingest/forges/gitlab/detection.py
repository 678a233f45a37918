"""Tells GitLab's saved answers by their keys."""

from ingest.forges.base import ReadResult
from ingest.forges.shapes import Fields, raw_text
from ingest.items import Ignored, Item

_VERSIONS = "versions of a GitLab merge request that they do not name; add them to its object as `versions`"
_OTHERS = {
    "a GitLab commit": {"short_id", "authored_date"},
    "a GitLab emoji reaction": {"awardable_id"},
    "a GitLab project": {"path_with_namespace"},
}


def detect(data: bytes, fields: Fields, location: str) -> list[ReadResult]:
    """What a saved JSON object holds. Empty if it is not GitLab's."""
    names = fields.keys()
    if names >= {"iid", "title", "state"} and b"/milestones/" not in raw_text(fields, "web_url"):
        return [Item(format="gitlab", data=data, location=location)]
    if names >= {"individual_note", "notes"}:
        return [Item(format="gitlab", data=b'{"discussions":[%b]}' % data, location=location)]
    if names >= {"noteable_id", "noteable_type"}:
        return [Item(format="gitlab", data=b'{"discussions":[{"notes":[%b]}]}' % data, location=location)]
    if names >= {"merge_request_id", "head_commit_sha"}:
        return [Ignored(location, _VERSIONS, understood=False)]
    cause = next((cause for cause, marks in _OTHERS.items() if names >= marks), None)
    return [Ignored(location, cause)] if cause else []

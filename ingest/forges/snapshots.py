"""A live service's answer as an item."""

from datetime import UTC, datetime

import msgspec

from ingest.items import Item


def snapshot(format: str, answer: object, location: str) -> Item:
    """Keys are sorted, so that an answer that has not changed has the same bytes."""
    data = msgspec.json.encode(answer, order="sorted")
    seen_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return Item(format=format, data=data, location=location, seen_at=seen_at)

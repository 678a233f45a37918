"""Gerrit."""

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from ingest.forges.base import Forge, KeyParts, ReadResult, ReviewMention
from ingest.forges.gerrit import keys
from ingest.items import Event, Ignored, Item, Request

if TYPE_CHECKING:
    import httpx

    from ingest import http
    from ingest.forges.shapes import Fields

_CHANGE_ID = re.compile(r"^Change-Id: *+(I[0-9a-f]{40}) *+$", re.MULTILINE)
_PAGE_MARK = re.compile(rb"""content=["']Gerrit Code Review|<gr-app\b""")


class Gerrit(Forge):
    name = "gerrit"
    parsers = MappingProxyType({
        "gerrit": "ingest.forges.gerrit.parser",
        "gerrit-query": "ingest.forges.gerrit.query",
    })  # fmt: skip
    # Here `#7` is an item of a list, or a bug in some tracker.
    has_only_own_mentions = True
    review_trailers = ("reviewed-on",)

    def parse_key(self, key: str) -> KeyParts | None:
        return keys.parse(key)

    def key_of_url(self, host: str, path: str) -> str | None:
        number = keys.number_in(host, path)
        return keys.key(host, number) if number else None

    def reviews_in_commit(self, subject: str, message: str) -> Iterator[ReviewMention]:
        # Earlier ones are of the commits that this one squashes or quotes.
        for change_id in _CHANGE_ID.findall(message)[-1:]:
            yield ReviewMention(f"Change-Id: {change_id}", change_id=change_id)

    def detect(self, data: bytes, fields: "Fields", location: str) -> list[ReadResult]:
        from ingest.forges.gerrit.detection import detect

        return detect(data, fields, location)

    def public(self, item: Item) -> ReadResult:
        from ingest.forges.gerrit.detection import is_private

        return Ignored(item.location, keys.PRIVATE) if is_private(item.data) else item

    def owns_url(self, url: "httpx.URL") -> bool:
        return keys.target(str(url)) is not None

    def sent(self, response: "httpx.Response", head: bytes) -> bool:
        return _PAGE_MARK.search(head) is not None

    def has_api_at(self, client: "http.Client", url: "httpx.URL") -> bool:
        from ingest.forges.gerrit.server import find_root

        return find_root(client, url) is not None

    def read(self, request: Request) -> Iterator[Event]:
        from ingest.forges.gerrit import client

        return client.read(request)

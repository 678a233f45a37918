"""Discourse forums."""

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from ingest.forges.base import Forge, KeyParts, ReadResult
from ingest.items import Event, Ignored, Item, Request

if TYPE_CHECKING:
    import httpx

    from ingest import http
    from ingest.forges.shapes import Fields

_KEY = re.compile(r"([^/@\s]++)/t/(\d{1,12})", re.ASCII)
_TOPIC = re.compile(r"(?:/[\w-]++)??/t/(?:[^/]++/)??(\d{1,12})(?:/\d++|\.json)?/?$", re.ASCII)
_SOURCE = re.compile(r".*/(?:t/(?:[^/]+/)?\d+(?:/\d+|/last)?|c/(?:[^/]+/)*\d+(?:/l/\w+)?)(?:\.json|/)?")
_PAGE_MARK = re.compile(rb"""content=["']Discourse\b|id=["']data-discourse-setup""")


class Discourse(Forge):
    name = "discourse"
    parsers = MappingProxyType({"discourse": "ingest.forges.discourse.parser"})

    def parse_key(self, key: str) -> KeyParts | None:
        found = _KEY.fullmatch(key)
        return KeyParts(found[1], found[1], int(found[2])) if found else None

    def key_of_url(self, host: str, path: str) -> str | None:
        found = _TOPIC.match(path)
        return f"{host}/t/{int(found[1])}" if found else None

    def detect(self, data: bytes, fields: "Fields", location: str) -> list[ReadResult]:
        if "post_stream" in fields or ("topic_id" in fields and "post_number" in fields):
            return [Item(format="discourse", data=data, location=location)]
        if "topic_list" in fields:
            return [
                Ignored(
                    location, "a list of Discourse topics without their posts; give the forum's URL", understood=False
                )
            ]
        return []

    def owns_url(self, url: "httpx.URL") -> bool:
        return _SOURCE.fullmatch(url.path) is not None

    def sent(self, response: "httpx.Response", head: bytes) -> bool:
        if response.url.path.endswith("/latest.json"):
            return b'"topic_list"' in head
        is_page = "x-discourse-route" in response.headers or _PAGE_MARK.search(head) is not None
        return is_page and head.lstrip().startswith(b"<")

    def has_api_at(self, client: "http.Client", url: "httpx.URL") -> bool:
        root = url.path.rstrip("/").removesuffix("/latest")
        return b'"topic_list"' in client.peek("GET", str(url.copy_with(path=f"{root}/latest.json", query=None)))[1]

    def read(self, request: Request) -> Iterator[Event]:
        from ingest.forges.discourse import client

        return client.read(request)

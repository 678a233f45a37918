"""GitLab, on gitlab.com or self-hosted."""

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from ingest.forges.base import Forge, KeyParts, ReadResult, ReviewMention
from ingest.forges.gitlab import keys
from ingest.items import Event, Item, Request

if TYPE_CHECKING:
    import httpx

    from ingest.forges.shapes import Fields

_MERGED_AS = re.compile(rf"^See merge request (?P<path>{keys.PATH})?!(?P<number>\d{{1,9}})\b", re.MULTILINE)
_PAGE_MARK = re.compile(rb"""content=["']GitLab["'] property=["']og:site_name""")


class GitLab(Forge):
    name = "gitlab"
    parsers = MappingProxyType({"gitlab": "ingest.forges.gitlab.parser"})
    has_short_source = True
    mention = keys.MENTION
    hints = (r"!\d", r"#\d")
    has_only_own_mentions = True
    # Projects that merge by fast-forward add these.
    review_trailers = ("part-of", "merge-request")

    def parse_key(self, key: str) -> KeyParts | None:
        return keys.parse(key)

    def url_of_key(self, key: str) -> str:
        return "https://" + key.replace("!", "/-/merge_requests/").replace("#", "/-/issues/")

    def key_of_url(self, host: str, path: str) -> str | None:
        found = keys.address(f"https://{host}{path}")
        return found.key if found and ("/-/" in path or found.sign == "!" or "gitlab" in host) else None

    def key_of_mention(self, found: re.Match[str], key: str, project: str) -> str | None:
        return keys.mentioned(found, key)

    def reviews_in_commit(self, subject: str, message: str) -> Iterator[ReviewMention]:
        for found in list(_MERGED_AS.finditer(message))[-1:]:
            yield ReviewMention(found[0], number=int(found["number"]), repository=found["path"], sign="!")

    def detect(self, data: bytes, fields: "Fields", location: str) -> list[ReadResult]:
        from ingest.forges.gitlab.detection import detect

        return detect(data, fields, location)

    def public(self, item: Item) -> ReadResult:
        from ingest.forges.gitlab.privacy import public

        return public(item)

    def owns_url(self, url: "httpx.URL") -> bool:
        is_public = url.host.removeprefix("www.") == keys.PUBLIC_HOST and "/-/" not in url.path
        return is_public or keys.SECTION.search(url.path) is not None

    def sent(self, response: "httpx.Response", head: bytes) -> bool:
        # Files and sites that a GitLab only hosts have neither.
        is_page = head.lstrip().startswith(b"<") and ("x-gitlab-meta" in response.headers or _PAGE_MARK.search(head))
        return bool(is_page) and "/-/" not in response.url.path

    def read(self, request: Request) -> Iterator[Event]:
        from ingest.forges.gitlab import client

        return client.read(request)

"""What a forge provides. Each subclass is imported by every search, so it imports its parser and client late."""

import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from ingest.items import BadInput, Event, Failure, Ignored, Item, Request

if TYPE_CHECKING:
    import httpx

    from ingest import http
    from ingest.forges.shapes import Fields

# What came of reading one discussion, or one value of a dump.
ReadResult = Item | Failure | Ignored


class KeyParts(NamedTuple):
    """What a key says of its discussion. `project` is as in `Discussion.project`, where the key names one."""

    host: str
    project: str | None
    number: int


class ReviewMention(NamedTuple):
    """The `words` of a commit's message that name its review.

    `name` is a key, a Message-ID or a URL. A short form has a `number` instead, perhaps with a `repository`,
    and the key of its review is the project followed by `sign` and that number.
    """

    words: str
    name: str | None = None
    number: int | None = None
    repository: str | None = None
    sign: str = "#"
    change_id: str | None = None
    url: str | None = None
    # False where the words may as well lead to a bug report.
    is_certain: bool = True


class Forge:
    """One kind of platform. Each member's default says that the forge has no such thing."""

    # Stored in cursors, so it is never changed.
    name: str
    # `Item.format`, and the module whose `parse(data: bytes) -> list[Discussion]` reads it.
    parsers: Mapping[str, str] = MappingProxyType({})
    # Whether `NAME:...` is a source, as `github:OWNER/REPO` is.
    has_short_source = False
    # Finds a short form such as `#7` in one word. It is tried only on words that hold a match of the quick `hints`.
    mention: re.Pattern[str] | None = None
    # Each starts with a literal: the engine then skips ahead several times as fast.
    hints: tuple[str, ...] = ()
    # Whether the short forms of other forges mean nothing in this one's discussions.
    has_only_own_mentions = False
    # In lower case, the labels of the commit trailers whose value is the URL or short form of the commit's review.
    review_trailers: tuple[str, ...] = ()

    def parse_key(self, key: str) -> KeyParts | None:
        """The parts of a key, if it has this forge's form."""
        return None

    def url_of_key(self, key: str) -> str:
        """The web page of the discussion whose key has this forge's form."""
        return f"https://{key}"

    def key_of_url(self, host: str, path: str) -> str | None:
        """The key of the discussion there. `host` is in lower case; `path` has no query, and keeps a `/#/` route."""
        return None

    def key_of_mention(self, found: re.Match[str], key: str, project: str) -> str | None:
        """The key that a match of `mention` means in the discussion `key` of `project`. Either may be empty."""
        return None

    def reviews_in_commit(self, subject: str, message: str) -> Iterator[ReviewMention]:
        """The reviews that a commit names in other ways than by `review_trailers`, the surest first."""
        return iter(())

    def detect(self, data: bytes, fields: "Fields", location: str) -> list[ReadResult]:
        """What the saved JSON object `data`, whose top level is `fields`, holds. Empty if it is not this forge's."""
        return []

    def public(self, item: Item) -> ReadResult:
        """An item in one of this forge's formats, without what only a project's members may see."""
        return item

    def owns_url(self, url: "httpx.URL") -> bool:
        """Whether the URL's shape alone shows that `read` takes it."""
        return False

    def sent(self, response: "httpx.Response", head: bytes) -> bool:
        """Whether the answer to the user's URL, which starts with `head`, came from this forge."""
        return False

    def has_api_at(self, client: "http.Client", url: "httpx.URL") -> bool:
        """Whether this forge's API answers behind the user's URL. Asked last, by `client.peek`."""
        return False

    def read(self, request: Request) -> Iterator[Event]:
        """All that a live source holds."""
        raise BadInput(f"{self.name} cannot be read from its server")

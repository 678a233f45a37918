"""Each page is a function from a `Visit` to a `Page`, `Data`, a `Feed` or a `Redirect`."""

from dataclasses import dataclass

from kb.api import KnowledgeBase
from kb.errors import KnowledgeBaseError, NotFound, UsageError
from kb.web.urls import Urls


@dataclass(frozen=True)
class Visit:
    """A request for one of our pages."""

    base: KnowledgeBase
    urls: Urls
    # The scheme and the host that the visitor used.
    origin: str
    # The key or name at the end of the address.
    name: str
    arguments: dict[str, list[str]]
    is_posted: bool

    def text(self, argument: str) -> str:
        return self.arguments.get(argument, [""])[-1]

    def number(self, argument: str, default: int, most: int) -> int:
        text = self.text(argument) or str(default)
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
            raise UsageError(f"{argument} must be a number from 1 to {most:,}")
        return int(text)


@dataclass(frozen=True)
class Page:
    title: str
    body: str
    # The link in the header to mark as current.
    section: str | None = None
    status: int = 200
    # The address of its Atom feed.
    feed: str | None = None


@dataclass(frozen=True)
class Feed:
    text: str
    media_type: str


@dataclass(frozen=True)
class Data:
    value: object
    status: int = 200


@dataclass(frozen=True)
class Redirect:
    url: str


Answer = Page | Data | Feed | Redirect


def status_of(error: KnowledgeBaseError) -> int:
    return 404 if isinstance(error, NotFound) else 400 if isinstance(error, UsageError) else 503

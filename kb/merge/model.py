"""What goes into assembly, and what comes out."""

from msgspec import Struct, field

from ingest.records import Code, Commit, Discussion, Message


class Sighting(Struct, frozen=True):
    """A record, and the input that it came from."""

    record: Discussion
    digest: bytes
    seen_at: str | None = None


class Entry(Struct):
    """One message, made of all its copies. `ref` and `parent` overrule those in `message`."""

    ref: str
    message: Message
    parent: str | None = None
    aliases: list[str] = field(default_factory=list)
    # Whether `parent` can be trusted to be None only where a thread starts. A robot's mail does not say.
    threaded: bool = True
    revision: int | None = None


class Thread(Struct, frozen=True):
    ref: str
    message: str
    code: Code
    resolved: bool | None
    outdated: bool | None


class Point(Struct):
    """A remark in its place."""

    ref: str
    message: str
    position: int
    text: str
    quote: str | None
    code: Code | None
    thread: str | None = None


class Assembled(Struct):
    """A discussion ready to be written. `head` holds its own fields, and no messages."""

    key: str
    head: Discussion
    version: int | None
    entries: list[Entry]
    commits: list[tuple[str | None, Commit]]
    aliases: list[str]
    points: list[Point] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)

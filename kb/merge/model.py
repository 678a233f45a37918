"""What goes into assembly, and what comes out."""

from msgspec import Struct, field

from ingest.records import Code, Commit, Discussion, Message

# Where a message lies in the kept inputs: the input's digest, the record's index, and the message's in the record.
Location = tuple[bytes, int, int]


class InputRecord(Struct, frozen=True):
    """A record, and the input that it came from."""

    record: Discussion
    digest: bytes
    seen_at: str | None = None
    # Its place among that input's records.
    index: int = 0
    # Its keys under the other names of its repository.
    former_keys: tuple[str, ...] = ()


class MergedMessage(Struct):
    """One message, made of all its copies. `ref` and `parent` overrule those in `message`."""

    ref: str
    message: Message
    parent: str | None = None
    aliases: list[str] = field(default_factory=list)
    # Whether `parent` can be trusted to be None only where a thread starts. A robot's mail does not say.
    threaded: bool = True
    revision: int | None = None


class MergedThread(Struct, frozen=True):
    """A point raised in review, under the ref of its first remark."""

    ref: str
    message: str
    code: Code
    resolved: bool | None
    outdated: bool | None


class MergedRemark(Struct):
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
    entries: list[MergedMessage]
    commits: list[tuple[str | None, Commit]]
    aliases: list[str]
    remarks: list[MergedRemark] = field(default_factory=list)
    threads: list[MergedThread] = field(default_factory=list)
    # The copies that still hold the words of a comment that its platform has deleted.
    deleted: list[Location] = field(default_factory=list)

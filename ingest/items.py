"""What every source yields: inputs to parse and keep, and news of how the reading goes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

Cursor = dict[str, Any]


class BadInput(Exception):
    """An input or a source cannot be read. The message is one line that names the cause."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """The smallest input that parses by itself: one mail, one pull request, one page.

    `format` is a key of `ingest.formats.PARSERS`. It is stored with the data, so it is never renamed.
    """

    format: str
    data: bytes
    location: str
    project: str | None = None
    # When a live service gave this answer. It orders snapshots whose own times are equal.
    seen_at: str | None = None
    # Where the archive that gave this mail shows it: a pattern for `ingest.mail.links.from_pattern`.
    link_pattern: str | None = None


@dataclass(frozen=True)
class Failure:
    """Something that should have been read and could not be."""

    location: str
    cause: str


@dataclass(frozen=True)
class Ignored:
    """Something that holds no review that we can read, and that nobody asked for by name."""

    location: str
    # The report groups by it, so it names no file.
    cause: str
    # False if it is in no form that we read. The cause then says what it looks like, and what to give instead.
    understood: bool = True


@dataclass(frozen=True, kw_only=True)
class Withdrawn(Ignored):
    """A discussion that its forge has deleted, or shows only to members. What this source gave of it is removed."""

    number: int
    is_issue: bool = False


@dataclass(frozen=True)
class Checkpoint:
    """Once all that came before is stored, the source can go on from this cursor."""

    cursor: Cursor


@dataclass(frozen=True)
class Progress:
    """How far the source has come, in bytes, pull requests, volumes or whatever it can count."""

    done: int
    total: int | None
    unit: str


Event = Item | Failure | Ignored | Checkpoint | Progress


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to read. `since` and `wants` spare a service work: the store narrows again."""

    source: str
    since: str | None = None
    topics: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    # Whether a discussion with this title, these labels and these files is wanted. None if all are.
    wants: Callable[[str | None, Sequence[str], Sequence[str]], bool] | None = None
    issues: bool = True
    # Whether to take what only a project's members may see, such as internal notes and confidential issues.
    internal: bool = False
    # The last checkpoint of this source. Empty for a first run, and for a full refresh.
    cursor: Cursor = field(default_factory=dict)
    # The numbers of the stored issues (True) or other discussions (False) that this source gave.
    stored: Callable[[bool], Collection[int]] = lambda is_issue: ()
    # Tells the user one line, such as how long a wait will take.
    notify: Callable[[str], None] = lambda line: None

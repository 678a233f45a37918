"""The parts of records that every forge's parser builds alike."""

from collections.abc import Iterable
from typing import Literal

from ingest.forges.shapes import clean, one_line, small
from ingest.records import Code, Commit, Message


def code(
    path: str | None, line: int | None, hunk: str | None, side: Literal["old", "new"] | None = None
) -> Code | None:
    """Where an inline comment is. If no side is given, a hunk that ends in a removed line shows it."""
    if not (path or hunk):
        return None
    hunk, line = clean(hunk), small(line)
    if side is None and hunk.startswith("@@") and hunk.rstrip("\n").rpartition("\n")[2].startswith("-"):
        side = "old"
    return Code(path=clean(path) or None, line=line, hunk=hunk or None, side=side if line else None)


def commit(sha: str | None, message: str | None) -> Commit:
    subject, _, rest = clean(message).strip().partition("\n")
    return Commit(sha=one_line(sha), subject=subject.strip() or None, text=rest.strip() or None)


def names(values: Iterable[str | None]) -> tuple[str, ...]:
    """Labels or paths, once each."""
    return tuple(dict.fromkeys(name for value in values if (name := clean(value).strip())))


def in_order(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Each message once: the description, then the rest by time."""
    distinct = {each.ref or number: each for number, each in enumerate(messages)}
    return tuple(sorted(distinct.values(), key=lambda each: (each.kind != "description", each.created_at or "")))

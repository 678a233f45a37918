"""A discussion's messages, each once: versions of one ref merged, and what was deleted left out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from msgspec.structs import replace

from ingest.records import Code, Discussion, Message
from kb.merge.model import Entry
from kb.merge.normalize import code_of, gist, merged_person, short_hash, squeezed_ascii


class SourceRank(IntEnum):
    """How a message came, the richest first. One message may come by each road, under different refs."""

    WEB = 0
    ID = 1
    RELAY = 2
    MAIL = 3
    PAGE = 4


@dataclass(eq=False)
class Copy:
    entry: Entry
    source_rank: SourceRank
    # Where it sorts: its time, or for an undated one that of the message before it.
    order: tuple[str, int]
    # The index of the newest sighting that has it.
    newest: int


def copies_in(key: str, record: Discussion, index: int, mailed: Counter[object]) -> Iterator[Copy]:
    """The messages of one sighting, each with a ref.

    Two pages may show one comment, but two distinct mails report two: `mailed` counts across those.
    """
    refs = list(_refs(key, record.messages, mailed if record.envelope else Counter()))
    time = "" if any(message.created_at for message in record.messages) else "~"
    for position, (ref, message) in enumerate(zip(refs, record.messages, strict=True)):
        time = message.created_at or time
        source_rank = _source_rank(record, message)
        threaded = message.ref is not None and record.envelope is None
        entry = Entry(ref, message, _parent(message, refs), threaded=threaded)
        yield Copy(entry, source_rank, (time, position if not message.created_at or not message.ref else 0), index)


def _refs(key: str, messages: tuple[Message, ...], seen: Counter[object]) -> Iterator[str]:
    for message in messages:
        if message.ref:
            yield message.ref
            continue
        what = *gist(message), message.created_at
        seen[what] += 1
        yield short_hash(key, *what, seen[what])


def _parent(message: Message, refs: list[str]) -> str | None:
    index = (message.parent or "").removeprefix("@")
    if message.parent != index and index.isdecimal() and len(index) < 10 and int(index) < len(refs):
        return refs[int(index)]
    return message.parent


def _source_rank(record: Discussion, message: Message) -> SourceRank:
    if message.kind == "mail" and record.envelope:
        return SourceRank.MAIL
    if message.ref:
        return SourceRank.WEB if message.ref.startswith(("https://", "http://")) else SourceRank.ID
    return SourceRank.RELAY if message.created_at else SourceRank.PAGE


def last_code_line(message: Message) -> bytes:
    code = code_of(message)
    return squeezed_ascii(code.hunk.rstrip().rpartition("\n")[2]) if code and code.hunk else b""


def by_ref(newest_first: list[Copy]) -> list[Copy]:
    """One copy for each ref: the last edit, as the platform gave it if it did."""
    groups: dict[str, list[Copy]] = {}
    for copy in newest_first:
        groups.setdefault(copy.entry.ref, []).append(copy)
    for group in groups.values():
        if len(group) > 1:
            newest = group[0].newest
            group.sort(key=lambda copy: (copy.entry.threaded, copy.entry.message.updated_at or ""), reverse=True)
            for other in group[1:]:
                absorb(group[0], other)
            group[0].newest = newest
    return [group[0] for group in groups.values()]


def absorb(best: Copy, other: Copy) -> None:
    """Fill what `best` does not know from another copy of the same message."""
    mine, theirs = best.entry.message, other.entry.message
    best.entry.message = replace(
        mine,
        author=merged_person(mine.author, theirs.author),
        created_at=mine.created_at or theirs.created_at,
        url=mine.url or theirs.url,
        code=merged_code(code_of(mine), code_of(theirs)),
        resolved=theirs.resolved if mine.resolved is None else mine.resolved,
        commit=mine.commit or theirs.commit,
        deleted=mine.deleted or theirs.deleted,
        association=mine.association or theirs.association,
        revision=mine.revision or theirs.revision,
        sha=mine.sha or theirs.sha,
        outdated=theirs.outdated if mine.outdated is None else mine.outdated,
        votes=mine.votes or theirs.votes,
    )
    if not best.entry.threaded or mine.kind != "inline":
        best.entry.parent = best.entry.parent or other.entry.parent
    best.entry.aliases += {other.entry.ref, *other.entry.aliases} - {best.entry.ref}
    best.newest = min(best.newest, other.newest)


def merged_code(best: Code | None, other: Code | None) -> Code | None:
    if not best or not other:
        return best or other
    return Code(
        path=best.path or other.path,
        line=best.line or other.line,
        function=best.function or other.function,
        hunk=best.hunk or other.hunk,
        side=best.side or other.side,
    )


def surviving(copies: list[Copy], newest_first: list[Discussion]) -> list[Copy]:
    """Without those that the platform has deleted: marked so, or absent from a later whole snapshot."""
    whole = {kind: index for index, record in reversed(list(enumerate(newest_first))) for kind in record.complete}
    listed = {index: {m.ref for m in newest_first[index].messages} for index in set(whole.values())}

    def is_gone(copy: Copy) -> bool:
        message = copy.entry.message
        index = whole.get(message.kind)
        if message.deleted:
            return True
        # A copy without a ref of its own may only have failed to match, and is never dropped for that.
        if index is None or copy.source_rank > SourceRank.ID or copy.newest <= index:
            return False
        as_of = newest_first[index].updated_at or ""
        return copy.entry.ref not in listed[index] and (message.created_at or "") <= as_of

    return [copy for copy in copies if not is_gone(copy)]

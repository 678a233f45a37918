"""A discussion's messages, each once: versions of one ref merged, and what was deleted left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum

from msgspec import Struct, field
from msgspec.structs import replace

from ingest.records import Code, Discussion, Message
from kb.merge.keys import moved_url
from kb.merge.model import InputRecord, Location, MergedMessage
from kb.merge.normalize import code_of, fingerprint, merged_person, short_hash, squeezed_ascii

# `Message.hidden` of what a kept input retains of a deleted comment: enough to recognise a copy that comes later.
ERASED = "erased"


class SourceRank(IntEnum):
    """How a message came, the richest first. One message may come in each way, under different refs."""

    WEB = 0
    ID = 1
    RELAY = 2
    MAIL = 3
    PAGE = 4


class MessageCopy(Struct, eq=False):
    """A message as one record has it, with the poorer copies that it has absorbed."""

    entry: MergedMessage
    source_rank: SourceRank
    # Where it sorts: its time, or for an undated one that of the message before it.
    order: tuple[str, int]
    # The index of the newest record that has it.
    newest: int
    # Where the words of it and of the absorbed copies are kept.
    locations: list[Location] = field(default_factory=list)


def copies_in(
    record: Discussion, holders: list[InputRecord], index: int, former_keys: Sequence[str], mailed: Counter[object]
) -> Iterator[MessageCopy]:
    """The messages of one record, each with a ref. `holders` are that record and the other copies of its mail.

    Two pages may show one comment, but two distinct mails report two: `mailed` counts across those.
    """
    names = list(_refs(record.key or "", former_keys, record.messages, mailed if record.envelope else Counter()))
    refs = [each[0] for each in names]
    time = "" if any(message.created_at for message in record.messages) else "~"
    for position, message in enumerate(record.messages):
        time = message.created_at or time
        if message.hidden == ERASED and not message.ref:
            continue
        threaded = message.ref is not None and record.envelope is None
        parent = message.parent and _parent(message.parent, refs)
        entry = MergedMessage(refs[position], message, parent, names[position][1:], threaded)
        order = time, position if not message.created_at or not message.ref else 0
        # A notice of a deletion may hold the words, though its record does not.
        has_words = message.hidden != ERASED and bool(message.body or message.remarks or not record.complete)
        locations = [(holder.digest, holder.index, position) for holder in holders] if has_words else []
        yield MessageCopy(entry, _source_rank(record, message), order, index, locations)


def _refs(
    key: str, former_keys: Sequence[str], messages: tuple[Message, ...], seen: Counter[object]
) -> Iterator[list[str]]:
    """Each message's ref, followed by those that it had under former keys."""
    for message in messages:
        if (ref := message.ref) and not former_keys:
            yield [ref]
        elif ref:
            yield [ref, *(url for former in former_keys if (url := moved_url(ref, key, former)) != ref)]
        else:
            what = *fingerprint(message), message.created_at
            seen[what] += 1
            yield [short_hash(each, *what, seen[what]) for each in (key, *former_keys)]


def erased(message: Message) -> Message:
    """The message without its words."""
    return replace(message, body="", remarks=(), code=code_of(message), hidden=ERASED)


def _parent(named: str, refs: list[str]) -> str:
    index = named.removeprefix("@")
    is_index = named != index and index.isdecimal() and len(index) < 10 and int(index) < len(refs)
    return refs[int(index)] if is_index else named


def _source_rank(record: Discussion, message: Message) -> SourceRank:
    if message.kind == "mail" and record.envelope:
        return SourceRank.MAIL
    if message.ref:
        return SourceRank.WEB if message.ref.startswith(("https://", "http://")) else SourceRank.ID
    return SourceRank.RELAY if message.created_at else SourceRank.PAGE


def last_code_line(message: Message) -> bytes:
    """The letters of the line that a comment is about."""
    code = code_of(message)
    return squeezed_ascii(code.hunk.rstrip().rpartition("\n")[2]) if code and code.hunk else b""


def by_ref(newest_first: list[MessageCopy]) -> list[MessageCopy]:
    """One copy for each ref: the last edit, as the platform gave it if it did."""
    groups: dict[str, list[MessageCopy]] = {}
    for copy in newest_first:
        groups.setdefault(copy.entry.ref, []).append(copy)
    for group in groups.values():
        if len(group) > 1:
            newest = group[0].newest
            group.sort(key=_authority, reverse=True)
            for other in group[1:]:
                absorb(group[0], other)
            group[0].newest = newest
    return [group[0] for group in groups.values()]


def _authority(copy: MessageCopy) -> tuple[bool, bool, bool, str]:
    message = copy.entry.message
    # An empty message has locations only in a partial dump, which may never have asked for the description.
    is_unasked = message.kind == "description" and not message.body and bool(copy.locations)
    return copy.entry.threaded, message.hidden != ERASED, not is_unasked, message.updated_at or ""


def absorb(best: MessageCopy, other: MessageCopy) -> None:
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
    best.locations += other.locations


def merged_code(best: Code | None, other: Code | None) -> Code | None:
    """`best`, with its gaps filled from `other`."""
    if not best or not other:
        return best or other
    return Code(
        path=best.path or other.path,
        line=best.line or other.line,
        function=best.function or other.function,
        hunk=best.hunk or other.hunk,
        side=best.side or other.side,
    )


def surviving(copies: list[MessageCopy], newest_first: list[Discussion]) -> tuple[list[MessageCopy], list[Location]]:
    """The copies that the platform has not deleted, and where the words of the others are kept.

    A message is deleted if it is marked so, or absent from a later snapshot that lists its kind in full.
    """
    whole = {kind: index for index, record in reversed(list(enumerate(newest_first))) for kind in record.complete}
    listed = {index: {m.ref for m in newest_first[index].messages} for index in set(whole.values())}

    def is_gone(copy: MessageCopy) -> bool:
        message = copy.entry.message
        index = whole.get(message.kind)
        if message.deleted:
            return True
        # A copy without a ref of its own may only have failed to match, and is never dropped for that.
        if index is None or copy.source_rank > SourceRank.ID or copy.newest <= index:
            return False
        as_of = newest_first[index].updated_at or ""
        return copy.entry.ref not in listed[index] and (message.created_at or "") <= as_of

    kept, deleted = [], []
    for copy in copies:
        if is_gone(copy):
            deleted += copy.locations
        elif copy.entry.message.hidden != ERASED:
            kept.append(copy)
    return kept, deleted

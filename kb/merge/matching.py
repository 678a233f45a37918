"""Recognising one message that came in several ways: the API, a robot's mail, a saved page."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable

from ingest.records import Message
from kb.merge.dedupe import ERASED, MessageCopy, absorb, last_code_line
from kb.merge.normalize import DAY, MINUTE, gap, logins_differ, person_key, seconds, squeezed_ascii

# From this many letters on, the same words are the same message, whoever each copy says wrote them.
DISTINCTIVE = 40
NEIGHBOURS = 4

Key = Callable[[Message], Hashable]
Test = Callable[[Message, Message], bool]


def across_sources(copies: list[MessageCopy]) -> list[MessageCopy]:
    """These copies, with each poorer one merged into a richer one of the same message."""
    if len({copy.source_rank for copy in copies}) == 1:
        return _one_description(copies)
    kept: list[MessageCopy] = []
    for source_rank in sorted({copy.source_rank for copy in copies}):
        loose = sorted(
            (copy for copy in copies if copy.source_rank == source_rank), key=lambda c: (c.order, c.entry.ref)
        )
        free = list(kept)
        for key, test in _PASSES if kept else ():
            loose, free = _match(loose, free, key, test)
        kept += loose
    return _one_description(kept)


def shared_words(message: Message) -> Hashable:
    """What two copies of a message have in common: its opening, and if that is short, its writer and action."""
    opening = _opening(message)
    return opening if len(opening) >= DISTINCTIVE else (person_key(message.author), opening, message.action)


def _opening(message: Message) -> bytes:
    return squeezed_ascii(message.text[:1000])[:120]


def _ascii_opening(message: Message) -> bytes:
    """The text's start in ASCII: of an emoji, or of Chinese, an archive may have left only question marks."""
    opening = _opening(message)
    return opening if opening.isascii() else b""


def _match(
    loose: list[MessageCopy], firm: list[MessageCopy], key: Key, test: Test
) -> tuple[list[MessageCopy], list[MessageCopy]]:
    """Merge each loose copy into the nearest firm one that fits. Returns what is left of both."""
    candidates: dict[Hashable, list[MessageCopy]] = defaultdict(list)
    for copy in sorted(firm, key=lambda copy: (_time(copy), copy.entry.ref)):
        candidates[key(copy.entry.message)].append(copy)
    unmatched = []
    for copy in loose:
        same_key = candidates.get(key(copy.entry.message), [])
        at = bisect_left(same_key, _time(copy), key=_time)
        near = range(max(at - NEIGHBOURS, 0), min(at + NEIGHBOURS, len(same_key)))
        fitting = [index for index in near if _fits(same_key[index].entry.message, copy.entry.message, test)]
        if fitting:
            absorb(same_key.pop(min(fitting, key=lambda index: abs(_time(same_key[index]) - _time(copy)))), copy)
        else:
            unmatched.append(copy)
    return unmatched, [copy for same_key in candidates.values() for copy in same_key]


def _time(copy: MessageCopy) -> float:
    return seconds(copy.entry.message.created_at) or 0


def _fits(firm: Message, loose: Message, test: Test) -> bool:
    # Without words, an event and an empty description would look alike.
    alike = firm.kind == loose.kind or bool(firm.text and loose.text)
    return alike and not logins_differ(firm.author, loose.author) and test(firm, loose)


def _near_enough(firm: Message, loose: Message) -> bool:
    # An inline comment is dated when it is drafted, and mailed when its review is sent, maybe days later.
    apart = gap(firm.created_at, loose.created_at) or 0
    return apart <= (7 * DAY if firm.kind == "inline" else DAY if len(firm.text) >= DISTINCTIVE else DAY / 8)


def _one_lacks_code(firm: Message, loose: Message) -> bool:
    return not (last_code_line(firm) and last_code_line(loose)) and _near_enough(firm, loose)


def _same_moment(firm: Message, loose: Message) -> bool:
    apart = gap(firm.created_at, loose.created_at)
    return apart is not None and apart <= 5 * MINUTE


def _edited_since(firm: Message, loose: Message) -> bool:
    return (firm.updated_at != firm.created_at or firm.hidden == ERASED) and _same_moment(firm, loose)


_PASSES: tuple[tuple[Key, Test], ...] = (
    (
        lambda message: (message.url, message.kind),
        lambda firm, _: firm.url is not None and firm.url == firm.ref,
    ),
    (lambda message: (shared_words(message), last_code_line(message)), _near_enough),
    (shared_words, _one_lacks_code),
    (lambda message: (_ascii_opening(message), message.action), _same_moment),
    (lambda message: (person_key(message.author), message.kind, last_code_line(message)), _edited_since),
)


def _one_description(copies: list[MessageCopy]) -> list[MessageCopy]:
    """The copies with only one description.

    Robots send the description again with every push; the richest and newest stands for all.
    """
    descriptions = [copy for copy in copies if copy.entry.message.kind == "description"]
    if len(descriptions) < 2:
        return copies
    descriptions.sort(key=lambda copy: (copy.source_rank, not copy.entry.message.text, copy.newest, copy.entry.ref))
    for other in descriptions[1:]:
        absorb(descriptions[0], other)
    repeated = set(descriptions[1:])
    return [copy for copy in copies if copy not in repeated]

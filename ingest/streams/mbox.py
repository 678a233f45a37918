"""Cuts an mbox of any dialect, a pipermail volume or `git format-patch` output into mails."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from ingest import limits
from ingest.items import BadInput, Failure, Item
from ingest.streams.chunks import Chunks, too_large

# How much of a mail is looked at to tell that it is one.
_LOOKAHEAD = 1 << 13
_FIELDS = re.compile(rb"(?:>From .*+\n)?(?:[!-9;-~]++[ \t]?:.*+\n?(?:[ \t].*+\n?)*+)++")
_MAIL_FIELD = re.compile(
    rb"^(from|to|cc|date|subject|message-id|received|return-path|delivered-to|in-reply-to|references"
    rb"|list-id|mime-version|content-type|content-transfer-encoding|newsgroups|dkim-signature"
    rb"|arc-seal|x-mozilla-status|x-gm-thrid)[ \t]?:",
    re.IGNORECASE | re.MULTILINE,
)
_FROM_LINE = re.compile(rb"From .{0,998}+\n")
_DATE = re.compile(rb"\b(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{4}|\d{4}-\d\d-\d\d)[ T]+\d\d?:\d\d")
# Recent Thunderbirds and some scripts write no date.
_UNDATED = re.compile(rb"From \S*+ ?\n")
_PATCH = re.compile(rb"From [0-9a-f]{7,64} Mon Sep 17 00:00:00 2001")
_PIPERMAIL = re.compile(rb"From \S++ at \S")
_ESCAPED = re.compile(rb"\n>(>*+From )")
_LENGTH = re.compile(rb"\nContent-Length: *(\d{1,12})\n", re.IGNORECASE)
# How many mails one may enclose, by its Content-Length.
_ENCLOSED = 200


def header_names(data: bytes) -> set[bytes]:
    """The well-known mail headers in the block that `data` starts with, in lower case."""
    block = _FIELDS.match(data)
    return {name.lower() for name in _MAIL_FIELD.findall(block.group())} if block else set()


def starts_mbox(head: bytes) -> bool:
    line = _FROM_LINE.match(head)
    return line is not None and bool(header_names(head[line.end() :]))


def holds_separator(head: bytes) -> bool:
    starts = (found.end() for found in re.finditer(rb"\n(?=From )", head))
    return any(_separates(head[start : start + _LOOKAHEAD], b"") for start in starts)


def items(chunks: Chunks, location: str) -> Iterator[Item | Failure]:
    """Each mail, unescaped and with its separator line. Line ends must be `\\n` already."""
    for number, mail in enumerate(_rejoined(_pieces(chunks)), 1):
        where = place(location, number)
        if mail is None:
            yield Failure(where, too_large(limits.ITEM_BYTES))
        elif number == 1 and not (starts_mbox(mail) or header_names(mail)):
            yield Failure(where, "text without mail headers comes before the first mail")
        else:
            yield item(_ESCAPED.sub(rb"\n\1", mail) if b">From " in mail else mail, where)


def place(location: str, number: int) -> str:
    """The location of one mail of an mbox."""
    return f"{location}, mail {number}"


def item(mail: bytes, location: str) -> Item:
    return Item(format="mail", data=mail.rstrip(b"\n") + b"\n", location=location)


def _separates(candidate: bytes, current: bytes) -> bool:
    """Whether `candidate` starts a new mail, after the one whose separator line is `current`."""
    line = _FROM_LINE.match(candidate)
    if not line:
        return False
    if not _DATE.search(line.group()) and not (_UNDATED.match(candidate) and _UNDATED.match(current)):
        return False
    rest = candidate[line.end() :]
    if _PATCH.match(candidate) and not _PATCH.match(current):
        # A patch in the body of a mail, unless it was itself mailed and has been appended.
        return not _PIPERMAIL.match(current) and b"message-id" in header_names(rest)
    return _MAIL_FIELD.match(rest) is not None or bool(header_names(rest))


def _pieces(chunks: Chunks) -> Iterator[bytes | None]:
    """The bytes from each separator to the next; None for a piece past the size limit."""
    buffer = bytearray()
    searched, separator, oversized = 0, b"", False
    damage: BadInput | None = None
    ended = False
    while not ended:
        try:
            buffer += next(chunks)
        except StopIteration:
            ended = True
        except BadInput as error:
            ended, damage = True, error
        end = len(buffer) if ended else max(len(buffer) - _LOOKAHEAD, 0)
        while (found := buffer.find(b"\nFrom ", searched, end + 5) + 1) > 0:
            separator = separator or bytes(buffer[:200])
            searched = found
            if _separates(bytes(buffer[found : found + _LOOKAHEAD]), separator):
                yield None if oversized or found > limits.ITEM_BYTES else bytes(buffer[:found])
                del buffer[:found]
                end, searched, separator, oversized = end - found, 0, b"", False
                if end < 0:
                    break
        searched = max(searched, end)
        if searched > limits.ITEM_BYTES:
            separator = separator or bytes(buffer[:200])
            del buffer[:searched]
            searched, oversized = 0, True
    if damage:
        raise damage
    yield None if oversized else bytes(buffer)


def _rejoined(pieces: Iterator[bytes | None]) -> Iterator[bytes | None]:
    """The mboxcl2 dialect escapes nothing, and tells a mail's end by its Content-Length.

    That header is often stale in other dialects, so it counts only if it ends right at a separator.
    """
    ahead: deque[bytes | None] = deque()
    damage: list[BadInput] = []

    def more() -> bool:
        try:
            ahead.append(next(pieces))
        except StopIteration:
            return False
        except BadInput as error:
            damage.append(error)
            return False
        return True

    while ahead or more():
        mail = ahead.popleft()
        missing, count = _missing(mail), 0
        while missing > 0 and count < _ENCLOSED and (count < len(ahead) or more()):
            piece = ahead[count]
            missing -= limits.ITEM_BYTES if piece is None else len(piece)
            count += 1
        if mail and count and -1 <= missing <= 0:
            mail += b"".join(filter(None, islice(ahead, count)))
            for _ in range(count):
                ahead.popleft()
        yield mail
    if damage:
        raise damage[0]


def _missing(mail: bytes | None) -> int:
    """By how many bytes the body falls short of its Content-Length."""
    if mail is None:
        return 0
    start = mail.find(b"\nContent-Length:")
    body = mail.find(b"\n\n") + 2 if start >= 0 else 0
    length = _LENGTH.match(mail, start) if 0 <= start < body - 2 else None
    if not length or int(length[1]) >= limits.ITEM_BYTES:
        return 0
    return int(length[1]) - (len(mail) - body)

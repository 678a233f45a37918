"""Tells what a file holds from its first bytes. A new kind of file is one line in a table."""

import re
from collections.abc import Callable

from ingest.mail.saved import EMLX_LENGTH, is_text_export
from ingest.sources import saved
from ingest.streams import archives, mbox
from ingest.text import decoding

_JSON = re.compile(rb"""(?:\)\]\}'\s*+)?(?:\[\s*+)*+(?:\{\s*+(?:["}]|\Z)|(?<=[\[\s])(?:\]\s*+(?:[\[\],]|\Z)|\Z))""")
_MAILMAP_LINE = re.compile(rb"[^<>]*+<[^<>]*+>(?:[^<>]*+<[^<>]*+>)?\s*+(?:#.*)?")
_ADDRESSED = re.compile(rb"(?:From|Message-ID|Return-Path):.*@|Content-Type: *multipart/", re.IGNORECASE)


def _is_json(head: bytes) -> bool:
    return _JSON.match(head) is not None


def _is_mail(head: bytes) -> bool:
    if saved.unread_cause(head):
        return False
    if is_text_export(head):
        return True
    if length := EMLX_LENGTH.match(head):
        head = head[length.end() :]
    names = mbox.header_names(head)
    if names and _ADDRESSED.match(head):
        return True
    # Front matter and settings files have "date:" and "subject:" too, but hardly "From:" or "Date:".
    return len(names) > 1 and (head[:1].isupper() or bool(names & {b"message-id", b"received", b"mime-version"}))


def _is_pipermail_page(head: bytes) -> bool:
    return head.startswith(b"<") and b"<!--beginarticle-->" in head


def _is_mailmap(head: bytes) -> bool:
    """A list of authors looks the same, but never has two addresses on a line."""
    lines = [line for line in head.splitlines()[:200] if line.strip() and not line.startswith(b"#")]
    return all(map(_MAILMAP_LINE.fullmatch, lines)) and any(line.count(b"@") == 2 for line in lines)


def _is_page(head: bytes) -> bool:
    # Imported here, since it brings in every robot's patterns.
    from ingest.pages.detect import is_page

    return b"\0" not in head[:1024] and not saved.unread_cause(head) and is_page(decoding.decode(head))


# Tried in order, on UTF-8 or 8-bit text from its first character that is not white space.
# All but the first two name a format of `ingest.formats.PARSERS`.
_TEXTS: dict[str, Callable[[bytes], bool]] = {
    "json": _is_json,
    "mbox": mbox.starts_mbox,
    "mail": _is_mail,
    "pipermail-page": _is_pipermail_page,
    "mailmap": _is_mailmap,
    "page": _is_page,
}


def container(head: bytes) -> str | None:
    """How the file is packed, or `sqlite`; None for any other file."""
    return "sqlite" if head.startswith(b"SQLite format 3\0") else archives.kind_of(head)


def text_kind(head: bytes) -> str | None:
    return next((kind for kind, matches in _TEXTS.items() if matches(head)), None)

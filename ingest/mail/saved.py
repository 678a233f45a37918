"""Mail as clients save it to a file: Apple's .emlx, "Save as text", and several .eml files joined into one."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ingest.items import BadInput
from ingest.mail import mime, quoted_headers
from ingest.mail.mime import Mail
from ingest.text import dates, header_blocks
from ingest.text.decoding import decode

EMLX_LENGTH = re.compile(rb"\d{1,10} *+\n(?=[!-9;-~]++:)")
WEB_PAGE = re.compile(rb"From: [<\"]Saved by |(?:[^\n]++\n){0,12}?Snapshot-Content-Location: ")
WEB_PAGE_CAUSE = "a web page saved by a browser: give the URL of the pull request, topic or list archive instead"

_PROPERTY_LIST = re.compile(rb"<\?xml [^\n]*+\n<!DOCTYPE plist ")
_HEADER = re.compile(rb"\n(?:\xef\xbb\xbf)?((?:[!-9;-=?-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+){3,}+)\n?")
_MESSAGE_ID = re.compile(rb"^Message-ID:", re.IGNORECASE | re.MULTILINE)
_BOUNDARY = re.compile(rb"""boundary\s*+=\s*+(?:"([^"]++)|([^\s;]++))""", re.IGNORECASE)
_PASTED = re.compile(rb"(?:Mon Sep 17 00:00:00 2001|:|---|>8 ?-*+|8< ?-*+)\s*+\Z")
_ON_THE_WIRE = re.compile(rb"^(?:Message-ID|Received|MIME-Version|Content-Type|In-Reply-To):", re.I | re.M)
_LONGEST_HEADER = 1 << 14


def mails(data: bytes) -> Iterator[Mail]:
    """Each mail of one item."""
    if b"\r" in data:
        data = re.sub(rb"\r++\n?", b"\n", data) if b"\n" in data else data.replace(b"\r", b"\n")
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith((b"From ", b">From ")):
        yield mime.read(data)
    elif length := EMLX_LENGTH.match(data):
        # The length no longer holds once line ends have been converted.
        ends = [found.start() for found in _PROPERTY_LIST.finditer(data)]
        yield mime.read(data[length.end() : ends[-1] if ends else None])
    elif WEB_PAGE.match(data):
        raise BadInput(WEB_PAGE_CAUSE)
    elif is_text_export(data):
        yield _of_text_export(decode(data))
    else:
        yield from map(mime.read, _concatenated(data))


def is_text_export(data: bytes) -> bool:
    """Whether this starts with a header as a client shows it, and not as it was sent."""
    head = data[:_LONGEST_HEADER].partition(b"\n\n")[0]
    if _ON_THE_WIRE.search(head):
        return False
    text = decode(head)
    fields = header_blocks.fields(text)
    if not header_blocks.field(text.partition("\n")[0]) or "From" not in fields or len(fields) < 3:
        return False
    return f"Date: {fields.get('Date')}" not in text or not dates.parse(fields["Date"])


def _of_text_export(text: str) -> Mail:
    head, _, body = text.partition("\n\n")
    fields = header_blocks.fields(head)
    header = quoted_headers.of_block(fields)
    date = dates.parse(fields.get("Date", ""))
    # Without a zone the standard library's reading is no better than a guess.
    mail = mime.of_text(fields, body.lstrip("\n"), date if date and "T" in date else header.day)
    return replace(mail, sender=header.writer)


def _concatenated(data: bytes) -> Iterator[bytes]:
    """Cut before each whole header that is neither in a MIME part nor introduced as pasted text."""
    start, position = 0, _end_of_parts(data, 0)
    while _MESSAGE_ID.search(data, position) and (header := _HEADER.search(data, position)):
        position = header.end() - 1
        names = {name.lower() for name in re.findall(rb"(?m)^([\w-]++):", header[1])}
        introduced = _PASTED.search(data, max(0, header.start() - 40), header.start())
        if {b"from", b"date", b"message-id"} <= names and (not introduced or b"received" in names):
            yield data[start : header.start() + 1]
            start = header.start(1)
            position = _end_of_parts(data, start)
    yield data[start:]


def _end_of_parts(data: bytes, start: int) -> int:
    """Where the header that begins at `start` ends or, for a multipart or a wrapper, what it encloses."""
    end = data.find(b"\n\n", start)
    if end < 0 or b"content-type: message/" in data[start:end].lower():
        return len(data)
    boundary = _BOUNDARY.search(data, start, end)
    if not boundary:
        return end
    closing = data.find(b"\n--" + (boundary[1] or boundary[2]) + b"--", end)
    return closing + 1 if closing >= 0 else len(data)

"""One mail from its bytes: who wrote it and when, its text, and the patches attached to it."""

import re

from msgspec import Struct

from ingest import limits
from ingest.items import BadInput
from ingest.mail import addresses, headers
from ingest.mail.encodings import from_transfer, unflow
from ingest.mail.headers import Headers, with_parameters
from ingest.records import Person
from ingest.text import dates
from ingest.text.decoding import decode, marked_encoding
from ingest.text.html_text import to_plain_text, without_tags

_MAIL_FIELDS = ("From", "Subject", "Message-ID", "Date", "Received", "To", "List-Id")
_PATCH_TYPE = re.compile(r"(?:text|application)/(?:x-)?(?:patch|diff)")
_DIFF = re.compile(rb"\n(?:diff --git |@@ -\d)")


class Mail(Struct, frozen=True, kw_only=True):
    headers: Headers
    # The mbox line that came before the header, if any.
    separator: str | None
    subject: str
    sender: Person | None
    date: str | None
    text: str
    # The text of each attached patch.
    patches: tuple[str, ...] = ()

    def header(self, name: str) -> str | None:
        """The first field of this name, decoded, on one line."""
        return self.headers.get(name)


def read(data: bytes) -> Mail:
    """Raises BadInput if there is no mail header, or if parts are nested past the limit."""
    if marked_encoding(data):
        data = decode(data).encode()
    if b"\r" in data:
        data = re.sub(rb"\r++\n?", b"\n", data) if b"\n" in data else data.replace(b"\r", b"\n")
    data = data.lstrip()
    separator = None
    if data.startswith((b"From ", b">From ")):
        line, _, data = data.partition(b"\n")
        separator = decode(line)
    fields, body = headers.split(data)
    if all(fields.raw(name) is None for name in _MAIL_FIELDS):
        raise BadInput("not a mail: it has no From, Subject, Date or Message-ID header")
    texts, patches = _contents(fields, body, 0)
    return Mail(
        headers=fields,
        separator=separator,
        subject=fields.get("Subject") or "",
        sender=addresses.sender(fields),
        date=dates.of_mail(fields, separator),
        text="\n".join(texts),
        patches=tuple(patches),
    )


def _contents(fields: Headers, body: bytes, depth: int) -> tuple[list[str], list[str]]:
    """The texts to read and the attached patches of one part."""
    if depth > limits.MIME_DEPTH:
        raise BadInput(f"MIME parts are nested more than {limits.MIME_DEPTH} deep")
    kind, parameters = with_parameters(fields.raw("Content-Type"))
    if kind == "message/rfc822":
        return _contents(*headers.split(body.lstrip()), depth + 1)
    if not kind.startswith("multipart/"):
        return _leaf(fields, body, kind if "/" in kind else "text/plain", parameters)
    parts = [headers.split(part) for part in _parts(body, parameters.get("boundary", ""))]
    if not parts:
        # Archivers flatten a mail and leave its Content-Type as it was.
        return [decode(body)], []
    alternatives = kind == "multipart/alternative"
    if alternatives:
        parts.sort(key=lambda part: "text/plain" not in (part[0].raw("Content-Type") or "text/plain").lower())
    texts: list[str] = []
    patches: list[str] = []
    for part in parts:
        more_texts, more_patches = _contents(*part, depth + 1)
        # An enclosed mail is someone else's, unless a list has wrapped the mail itself in this way.
        is_enclosed = "message/" in (part[0].raw("Content-Type") or "").lower()
        if not (texts and (alternatives or is_enclosed)):
            texts += [text for text in more_texts if text.strip()]
        patches += more_patches
    return texts, patches


def _parts(body: bytes, boundary: str) -> list[bytes]:
    parts: list[list[bytes]] = []
    marker = b"\n--" + boundary.encode()
    for piece in (b"\n" + body).split(marker)[1:] if boundary else ():
        rest_of_line, _, part = piece.partition(b"\n")
        if rest_of_line.strip() == b"--":
            break
        if not rest_of_line.strip():
            parts.append([part])
        elif parts:
            # The boundary of an inner part may begin with that of the outer.
            parts[-1].append(piece)
    return [marker.join(pieces) for pieces in parts]


def _leaf(fields: Headers, body: bytes, kind: str, parameters: dict[str, str]) -> tuple[list[str], list[str]]:
    disposition, details = with_parameters(fields.raw("Content-Disposition"))
    name = details.get("filename") or parameters.get("name")
    attached = disposition == "attachment" or bool(name) or bool(_PATCH_TYPE.fullmatch(kind))
    if not kind.startswith(("text/", "application/")):
        return [], []
    data = from_transfer(body, (fields.raw("Content-Transfer-Encoding") or "").lower())
    if attached and _DIFF.search(data):
        return [], [decode(data, parameters.get("charset"))]
    if disposition == "attachment" or kind not in ("text/plain", "text/html", "text/enriched"):
        return [], []
    text = decode(data, parameters.get("charset"))
    if kind == "text/html":
        text = to_plain_text(text)
    elif kind == "text/enriched":
        text = without_tags(text.replace("<<", "&lt;"))
    elif parameters.get("format", "").lower() == "flowed":
        text = unflow(text, parameters.get("delsp", "").lower() == "yes")
    return [text], []

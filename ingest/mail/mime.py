"""One mail from its bytes: who wrote it and when, its text, and the patches and mails attached to it."""

import re
from collections.abc import Mapping
from typing import Any

from fast_mail_parser import DecodeError, ParseError, PyLazyMimePart, parse_email_tree
from msgspec import Struct

from ingest import limits
from ingest.items import BadInput
from ingest.mail import addresses, attachments
from ingest.mail.headers import Headers, trimmed
from ingest.records import Person
from ingest.text import dates
from ingest.text.decoding import decode

_MAIL_FIELDS = ("from", "subject", "message-id", "date", "received", "to", "list-id")
_TO_END_OF_BASE64 = re.compile(rb"(?:[^\n]++\n)*+\s*+(?:[A-Za-z0-9+/=]++[ \t]*+(?:\n++|\Z))++")


class Mail(Struct, frozen=True, kw_only=True):
    headers: Headers
    # The mbox line that came before the header, if any.
    separator: str | None = None
    subject: str
    sender: Person | None
    date: str | None
    text: str
    # The text of each attached patch.
    patches: tuple[str, ...] = ()
    enclosed: tuple["Mail", ...] = ()
    # Whether it is known only from the text of a mail that forwards it.
    recovered: bool = False


class _MimeParts(Struct):
    texts: list[str]
    patches: list[str]
    enclosed: list[Mail]


def of_text(fields: Mapping[Any, str], text: str, date: str | None = None) -> Mail:
    """The mail that a page or a quote shows with these header fields."""
    headers = Headers({name: [value] for name, value in fields.items()})
    return Mail(headers=headers, subject=headers.get("Subject"), sender=addresses.sender(headers), date=date, text=text)


def read(data: bytes, depth: int = 0) -> Mail:
    """The mail in bytes whose lines end in LF. Raises BadInput if it has no header, or is nested past the limit."""
    data = data.lstrip()
    separator = None
    if data.startswith((b"From ", b">From ")):
        line, _, data = data.partition(b"\n")
        separator = line.decode(errors="replace")
    try:
        root = parse_email_tree(trimmed(data), mode="lazy")
        headers, contents = Headers(root.headers), _MimeParts([], [], [])
        date = dates.parse(headers.get("Date"))
        date = date or Headers(parse_email_tree(data, mode="lazy").headers).date_of_delivery(separator)
        if headers.get("Content-Transfer-Encoding").lower() == "base64" and not _is_decodable(root):
            # A list may append its footer as plain text, and an archiver may have decoded the whole.
            encoded = _TO_END_OF_BASE64.match(data)
            root = parse_email_tree(encoded[0] if encoded else b"Content-Transfer-Encoding: 8bit\n" + data, mode="lazy")
        if root.content_type.startswith("multipart/") and not root.children:
            # Archivers flatten a mail and leave its Content-Type as it was.
            contents.texts.append(decode(data.partition(b"\n\n")[2]))
        _collect(root, headers, contents, depth)
    except ParseError as error:
        raise BadInput(f"damaged mail: {error}") from error
    if not any(name in headers.fields for name in _MAIL_FIELDS):
        raise BadInput("not a mail: it has no From, Subject, Date or Message-ID header")
    headers.decode_names(data)
    return Mail(
        headers=headers,
        separator=separator,
        subject=headers.get("Subject"),
        sender=addresses.sender(headers),
        date=date,
        text="\n".join(contents.texts),
        patches=tuple(contents.patches),
        enclosed=tuple(contents.enclosed),
    )


def _is_decodable(part: PyLazyMimePart) -> bool:
    try:
        return part.content is not None
    except DecodeError:
        return False


def _collect(part: PyLazyMimePart, headers: Headers, contents: _MimeParts, depth: int) -> None:
    if depth > limits.MIME_DEPTH:
        raise BadInput(f"MIME parts are nested more than {limits.MIME_DEPTH} deep")
    kind = part.content_type
    if part.is_message or kind == "message/global" or part.filename.lower().endswith(".eml"):
        _collect_mail(part.content or b"", contents, depth)
    elif kind == "multipart/alternative":
        start = len(contents.texts)
        for child in sorted(part.children, key=lambda child: child.content_type != "text/plain"):
            # Apple Mail puts attachments inside the HTML alternative.
            has_text = len(contents.texts) > start
            if not (has_text and child.content_type == "text/html"):
                rest = _MimeParts([], contents.patches, contents.enclosed) if has_text else contents
                _collect(child, Headers(child.headers), rest, depth + 1)
        if len(contents.texts) == start + 1:
            contents.texts[-1] = _with_colours(contents.texts[-1], part)
    elif kind.startswith("multipart/"):
        for child in part.children:
            _collect(child, Headers(child.headers), contents, depth + 1)
    elif kind.startswith(("text/", "application/")) or "/" not in kind:
        _collect_leaf(part, headers, contents, depth)


def _with_colours(text: str, alternatives: PyLazyMimePart) -> str:
    # Imported here and below, since the HTML parser takes long to import and many lists take only plain text.
    from ingest.mail import colours

    page = colours.may_be_used(text) and _page(alternatives)
    return colours.marked(text, page) if page else text


def _of_markup(markup: str, kind: str) -> str:
    from ingest.mail import colours
    from ingest.text.html_text import to_plain_text

    if kind == "text/enriched":
        return to_plain_text(f"<pre>{markup.replace('<<', '&lt;')}</pre>")
    return colours.marked(to_plain_text(markup), markup)


def _page(part: PyLazyMimePart) -> str | None:
    """The HTML of a set of alternatives, which may stand with its images in a part of their own."""
    for each in (*part.children, *(inner for child in part.children for inner in child.children)):
        if each.content_type == "text/html" and _is_decodable(each):
            return decode(each.content or b"", Headers(each.headers).parameter("charset"))
    return None


def _collect_mail(data: bytes, contents: _MimeParts, depth: int) -> None:
    data = data.replace(b"\r\n", b"\n")
    try:
        mail = read(data, depth + 1)
    except BadInput:
        if depth >= limits.MIME_DEPTH:
            raise
        return
    # The output of `git format-patch` looks like a mail, but was never sent.
    if not mail.headers.get("Message-ID") and attachments.holds_diff(data):
        contents.patches.append(decode(data))
    else:
        contents.enclosed.append(mail)


def _collect_leaf(part: PyLazyMimePart, headers: Headers, contents: _MimeParts, depth: int) -> None:
    kind, charset = part.content_type, headers.parameter("charset")
    attached = part.disposition == "attachment" or part.filename or kind.startswith("application/")
    try:
        data = part.content or b""
    except DecodeError:
        # An attachment that was cut off must not cost the words above it.
        if attached and contents.texts:
            return
        raise
    if (attached or kind.endswith(("patch", "diff"))) and (found := attachments.files(data)):
        for file in found:
            mails = attachments.mails(file)
            for mail in mails:
                _collect_mail(mail, contents, depth)
            if not mails:
                contents.patches.append(decode(file, charset))
        return
    if part.disposition == "attachment" or ("/" in kind and kind not in ("text/plain", "text/html", "text/enriched")):
        return
    text = decode(data, charset)
    if kind in ("text/html", "text/enriched"):
        text = _of_markup(text, kind)
    elif headers.parameter("format") == "flowed":
        text = _unflow(text, headers.parameter("delsp") == "yes")
    if text and not text.isspace():
        contents.texts.append(text)


def _unflow(text: str, delete_space: bool) -> str:
    """The text with the soft line breaks of RFC 3676 joined, and its space-stuffing undone."""
    lines: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        # Clients that quote flowed text as "> > words" leave its soft breaks in: those stay lines.
        if depth != open_depth or content == "-- " or (depth and content.startswith(">")):
            lines.append("\n" + ">" * depth + " " if depth else "\n")
        soft = content.endswith(" ") and content != "-- " and not content.isspace()
        open_depth = depth if soft else None
        lines.append(content[:-1] if soft and delete_space else content)
    return "".join(lines)[1:]

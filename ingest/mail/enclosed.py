"""Mail inside mail: a list's DMARC wrapper, digests and forwards. Each comes out as its own writer's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ingest.items import BadInput
from ingest.mail import addresses, mime, quoted_headers, subjects
from ingest.mail.headers import Headers
from ingest.mail.mime import Mail
from ingest.text import dates, header_blocks

_LIST_FIELDS = ("list-id", "list-post", "x-mailing-list", "x-beenthere")
_DIGEST_SUBJECT = re.compile(r"\bDigest\b(?:,? (?:Vol|V\d|Number|of)\b|.{0,40}\d)", re.IGNORECASE)
# RFC 1153 parts the mails of a plain digest by 30 hyphens, and sets them off from the contents by 70.
_DIGEST_RULE = re.compile(
    r"\n\n(?:-{30}|-{70})\n\n(?=(?:[\w-]++: [^\n]*+\n(?:[ \t][^\n]*+\n)*+){3}"
    # The footer and the last line, which are translated.
    r"|Subject: [^\n]*+\n\n|End of |[^\n]*\d\n\**+\s*+\Z)"
)
_ENCODING_FIELD = re.compile(r"^Content-[\w-]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+", re.IGNORECASE | re.MULTILINE)
_MOST_FORWARDS = 10
_MARK = re.compile(r"\n> ?")
_QUOTE = re.compile(r"(?:\n>[^\n]*+)++")


def unwrap(mail: Mail) -> Iterator[Mail]:
    """The mail, unless it is only a container, and each mail in it."""
    if not mail.enclosed and not _may_show_mail(mail):
        yield mail
        return
    if len(mail.enclosed) == 1 and _is_wrapper(mail, mail.enclosed[0]):
        yield from unwrap(_unwrapped(mail, mail.enclosed[0]))
        return
    subject = subjects.parse(mail.subject)
    inner = mail.enclosed
    is_digest = mail.headers.get("Content-Type").lower().startswith("multipart/digest") or (
        (_DIGEST_SUBJECT.search(mail.subject) or _is_from_mailman(mail))
        and not (subject.is_reply or subject.is_forward)
    )
    if is_digest and not inner:
        inner = tuple(_of_plain_digest(mail.text))
    if not (is_digest and inner):
        yield mail
        yield from _inline_forwards(mail, subject)
    for each in inner:
        yield from unwrap(replace(each, headers=_on_the_list_of(mail, each.headers)))


def _may_show_mail(mail: Mail) -> bool:
    return (
        "igest" in mail.subject
        or "orwarded" in mail.text
        or _is_from_mailman(mail)
        or subjects.parse(mail.subject).is_forward
    )


def _is_from_mailman(mail: Mail) -> bool:
    """Whether it comes from the address that sends a list's digests, whose subjects are in the list's language."""
    return "-request@" in mail.headers.get("From")


def _is_wrapper(outer: Mail, inner: Mail) -> bool:
    """Whether the list sent `outer` in the name of the one who wrote `inner`."""
    sender = outer.headers.get("From")
    list_address = addresses.list_address(outer.headers)
    by_the_list = " via " in sender or bool(list_address and list_address in sender.lower())
    if not (by_the_list or outer.headers.get("Content-Type").lower().startswith("message/")):
        return False
    subject = subjects.parse(outer.subject)
    names = {(mail.sender and mail.sender.name) or None for mail in (outer, inner)}
    same_sending = outer.date == inner.date or len(names) == 1
    return same_sending and not subject.is_forward and subject.bare == subjects.parse(inner.subject).bare


def _unwrapped(outer: Mail, inner: Mail) -> Mail:
    """The writer's mail, under the Message-ID by which the list and its archive know it."""
    fields = {**inner.headers.fields, **outer.headers.fields}
    fields["from"] = inner.headers.fields.get("from", [])
    fields["content-type"] = inner.headers.fields.get("content-type", [])
    fields["original-message-id"] = inner.headers.fields.get("message-id", [])
    sender = inner.sender or outer.sender
    if sender and not sender.name and outer.sender and not (outer.sender.name or "---").endswith("---"):
        # Mailman knows a member's name, and otherwise writes the mailbox and "---".
        sender = replace(sender, name=outer.sender.name)
    return replace(inner, headers=Headers(fields), sender=sender, subject=outer.subject, date=inner.date or outer.date)


def _on_the_list_of(outer: Mail, headers: Headers) -> Headers:
    if any(name in headers.fields for name in _LIST_FIELDS):
        return headers
    return Headers({name: outer.headers.fields.get(name, []) for name in _LIST_FIELDS} | headers.fields)


def _of_plain_digest(text: str) -> Iterator[Mail]:
    for piece in _DIGEST_RULE.split(text)[1:]:
        head, _, body = piece.partition("\n\n")
        # The list has decoded each body, and left its header as it was.
        data = (_ENCODING_FIELD.sub("", f"{head}\n") + f"\n{body}\n").encode()
        try:
            mail = mime.read(data)
        except BadInput:
            continue
        if mail.headers.get("From"):
            yield mail


def _inline_forwards(mail: Mail, subject: subjects.Subject) -> Iterator[Mail]:
    """The mail that is pasted into this one, and those that it forwards in turn under a banner."""
    forwarded = _inline_forward(mail, subject)
    for _ in range(_MOST_FORWARDS):
        if not forwarded:
            return
        yield forwarded
        # Without a banner, a header block in there starts only a quote.
        forwarded = _inline_forward(replace(forwarded, headers=mail.headers), subjects.parse("Re:"))


def _inline_forward(mail: Mail, subject: subjects.Subject) -> Mail | None:
    """The mail that is pasted under a header block, as a reply to the one that forwards it."""
    text = header_blocks.normalized(f"\n{mail.text}\n")
    if (subject.is_forward or not subject.is_reply) and (quote := _QUOTE.search(text)):
        # Apple Mail quotes what it forwards, with its banner above the quote or at the top of it.
        above, unmarked = text[: quote.start()], _MARK.sub("\n", quote[0])
        first_lines = (above.rstrip().rpartition("\n")[2], unmarked.lstrip().partition("\n")[0])
        if any(map(header_blocks.is_banner, first_lines)):
            text = f"{above}{unmarked}\n"
    block = header_blocks.find(text)
    if not block or not (block.forwarded or subject.is_forward):
        return None
    fields = header_blocks.fields(text[block.start : block.end])
    header = quoted_headers.of_block(fields)
    if not header.writer:
        return None
    shown = {"Subject": mail.subject, "In-Reply-To": mail.headers.get("Message-ID")}
    body = text[block.end : header_blocks.end_of_forward(text, block)[0]].strip("\n") + "\n"
    # Outlook Express quotes what it forwards below the block.
    if quote := _QUOTE.match(f"\n{body}"):
        body = _MARK.sub("\n", quote[0])[1:] + "\n"
    found = mime.of_text(shown, body, dates.parse(fields.get("Date", "")) or header.day)
    return replace(found, headers=_on_the_list_of(mail, found.headers), sender=header.writer, recovered=True)

"""Transfer encodings and format=flowed. Damaged input gives what can be read of it."""

import binascii
import re

_NOT_BASE64 = re.sub(rb"[A-Za-z0-9+/]", b"", bytes(range(256)))
_BASE64_LINES = re.compile(rb"\s*+(?:[A-Za-z0-9+/=]++[ \t]*+(?:\n++|\Z))*+")


def from_base64(data: bytes) -> bytes:
    """Some mailers pad every line, and some never pad."""
    chunks = (chunk.translate(None, _NOT_BASE64) for chunk in data.split(b"="))
    whole = (chunk[:-1] if len(chunk) % 4 == 1 else chunk for chunk in chunks if chunk)
    return b"".join(binascii.a2b_base64(chunk + b"==") for chunk in whole)


def from_transfer(body: bytes, encoding: str) -> bytes:
    if encoding == "quoted-printable":
        return binascii.a2b_qp(body)
    if encoding == "base64":
        # A list may append its footer as plain text, and an archiver may have decoded the whole.
        encoded = _BASE64_LINES.match(body)
        return from_base64(encoded[0]) if encoded and encoded[0].strip() else body
    return body


def unflow(text: str, delete_space: bool) -> str:
    """Join the soft line breaks of RFC 3676, and undo its space-stuffing."""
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

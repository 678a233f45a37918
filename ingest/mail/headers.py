"""A mail's header block. Fields are decoded when asked for: most of a real header is never read."""

import binascii
import re
from collections.abc import Iterator
from urllib.parse import unquote

from ingest.mail.encodings import from_base64
from ingest.text.decoding import decode

_FIELD_NAME = re.compile(rb"[!-9;-~]++:")
_FIELDS = re.compile(rb"(?:%b[^\n]*+(?:\n[ \t][^\n]*+)*+\n?)*+" % _FIELD_NAME.pattern)
_FIELD_START = re.compile(r"\n([!-9;-~]++):")
_CHARSET = re.compile(rb'charset="?(?!utf-?16|utf-?32)([\w-]++)', re.IGNORECASE)
_WORD = re.compile(r"=\?([\w.:*-]{1,40})\?([bBqQ])\?([^?]*+)\?=")
_PARAMETER = re.compile(r'[;\s]([\w-]{1,40}+)(\*\d*+\*?)?\s*+=\s*+(?:"([^"]*+)"?|([^;\s]*+))')


class Headers:
    """Names are matched in any case, and values come on one line."""

    def __init__(self, block: bytes) -> None:
        pieces = _FIELD_START.split("\n" + _as_text(block))
        self._names, self._values = list(map(str.lower, pieces[1::2])), pieces[2::2]
        self._first = dict(zip(reversed(self._names), reversed(self._values), strict=True))

    def raw(self, name: str) -> str | None:
        """The first field of this name, with its encoded words as they are."""
        value = self._first.get(name.lower())
        return value and " ".join(value.split())

    def get(self, name: str) -> str | None:
        """The first field of this name, decoded."""
        value = self.raw(name)
        return value and decode_words(value)

    def every(self, name: str) -> Iterator[str]:
        fields = zip(self._names, self._values, strict=True)
        return (" ".join(value.split()) for key, value in fields if key == name.lower())


def _as_text(block: bytes) -> str:
    """Mailers that leave a field unencoded write it in the body's charset, and a list may add another."""
    if block.isascii() and b"\x1b" not in block:
        return block.decode().replace("\0", "")
    charset = _CHARSET.search(block)
    return "\n".join(decode(line, charset[1].decode() if charset else None) for line in block.split(b"\n"))


def split(data: bytes) -> tuple[Headers, bytes]:
    """The header and the body of a mail or a MIME part whose lines end in LF."""
    end = data.find(b"\n\n") + 1
    last = data.rfind(b"\n", 0, max(end - 1, 0)) + 1
    # A line between fields is a badly folded one. After them, it is a body with no empty line before it.
    if not (end and _FIELD_NAME.match(data) and (data[last] in b" \t" or _FIELD_NAME.match(data, last))):
        fields = _FIELDS.match(data)
        end = fields.end() if fields else 0
    return Headers(data[:end]), data[end:].removeprefix(b"\n")


def decode_words(value: str) -> str:
    """Undo RFC 2047. Neighbouring words are joined as bytes: mailers cut them inside a character."""
    if "=?" not in value:
        return value
    pieces: list[tuple[str | None, bytearray]] = []
    end = 0
    for word in _WORD.finditer(value):
        between = value[end : word.start()]
        if between.strip():
            pieces.append((None, bytearray(between.encode())))
        charset, payload = word[1].partition("*")[0].lower(), word[3].encode()
        data = from_base64(payload) if word[2] in "bB" else binascii.a2b_qp(payload, header=True)
        if pieces and pieces[-1][0] == charset:
            pieces[-1][1].extend(data)
        else:
            pieces.append((charset, bytearray(data)))
        end = word.end()
    pieces.append((None, bytearray(value[end:].encode())))
    return " ".join("".join(decode(bytes(data), charset) for charset, data in pieces).split())


def with_parameters(value: str | None) -> tuple[str, dict[str, str]]:
    """`text/plain; charset="utf-8"` as its lower-case value and its parameters."""
    if not value:
        return "", {}
    pieces: dict[str, list[str]] = {}
    for name, extended, quoted, bare in _PARAMETER.findall(value):
        text = quoted or bare
        if extended:
            pieces.setdefault(name.lower(), []).append(unquote(text.rpartition("'")[2]))
        else:
            pieces.setdefault(name.lower(), [text])
    main = value.partition(";")[0].strip().partition(" ")[0].lower()
    return main, {name: "".join(texts) for name, texts in pieces.items()}

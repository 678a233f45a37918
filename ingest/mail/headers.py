"""A mail's header block. Fields are found when asked for: most of a real header is never read."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from ingest.mail.encodings import from_base64
from ingest.text import decode

_ESCAPE = 0x1B
_VALUE = re.compile(rb"[^\n]*+(?:\n[ \t][^\n]*+)*+")
_FIELDS = re.compile(rb"(?:[!-9;-~]++:" + _VALUE.pattern + rb"\n?)*+")
_CHARSET = re.compile(rb'charset="?(?!utf-?16|utf-?32)([\w-]++)')
_WORD = re.compile(r"=\?([\w.:*-]{1,40})\?([bBqQ])\?([^?]*+)\?=")
_PARAMETER = re.compile(r'[;\s]([\w-]{1,40}+)(\*\d*+\*?)?\s*+=\s*+(?:"([^"]*+)"?|([^;\s]*+))')


@dataclass(frozen=True)
class Headers:
    """`block` starts with a line break, so that every field follows one."""

    block: bytes
    lowered: bytes

    def raw(self, name: str) -> str | None:
        """The first field of this name, unfolded, with its encoded words as they are."""
        start = self.lowered.find(b"\n%b:" % name.lower().encode())
        return None if start < 0 else self._value(start + len(name) + 2)

    def get(self, name: str) -> str | None:
        """The first field of this name, decoded, on one line."""
        value = self.raw(name)
        return decode_words(value) if value else value

    def every(self, name: str) -> Iterator[str]:
        needle = b"\n%b:" % name.lower().encode()
        start = 0
        while (start := self.lowered.find(needle, start)) >= 0:
            start += len(needle)
            yield self._value(start)

    def _value(self, start: int) -> str:
        match = _VALUE.match(self.block, start)
        assert match
        value = match[0]
        is_plain = value.isascii() and 0 not in value and _ESCAPE not in value
        return " ".join((value.decode() if is_plain else decode(value, self._charset)).split())

    @cached_property
    def _charset(self) -> str | None:
        """Mailers that leave a header unencoded write it in the body's charset."""
        found = _CHARSET.search(self.lowered)
        return found[1].decode() if found else None


def split(data: bytes) -> tuple[Headers, bytes]:
    """The header and the body of a mail or a MIME part whose lines end in LF."""
    fields = _FIELDS.match(data)
    assert fields
    end = fields.end()
    if end and data[end : end + 1] != b"\n":
        end = _past_broken_line(data, end)
    block = b"\n" + data[:end]
    return Headers(block, block.lower()), data[end:].removeprefix(b"\n")


def _past_broken_line(data: bytes, start: int) -> int:
    """A line that is no field is a badly folded one if fields follow it; else the body has begun."""
    blank = data.find(b"\n\n", start)
    if blank >= 0 and re.search(rb"\n[A-Z][A-Za-z-]*+: ", data[start:blank]):
        return blank + 1
    return start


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

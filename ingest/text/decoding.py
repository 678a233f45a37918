"""Bytes to text."""

import codecs
import re
import unicodedata
from collections.abc import Iterator

# UTF-32's little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ANY_MARK = tuple(_MARKS)
# The usual labels, under all of which ASCII is itself.
_ASCII_AS_IS = ("", "utf-8", "us-ascii", "iso-8859-1")
# Browsers refuse these, and read a whole text as one U+FFFD.
_NOT_IN_BROWSERS = re.compile(r"2022-?(?:kr|cn)|hz-gb|replacement", re.IGNORECASE)


def decode(data: bytes, charset: str | None = None) -> str:
    """The text of `data`, by its byte order mark, else as UTF-8, `charset` or Windows-1252. Never raises.

    It is fit to store: lines end in `\\n`, accents are composed, and there are no NULs or lone surrogates.
    """
    mark = next(filter(data.startswith, _MARKS)) if data.startswith(_ANY_MARK) else b""
    text = ""
    for encoding in _encodings(data, mark, charset or ""):
        try:
            text = data.removeprefix(mark).decode(encoding)
            break
        except (LookupError, ValueError):
            continue
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return text.replace("\0", "")


def _encodings(data: bytes, mark: bytes, charset: str) -> Iterator[str]:
    """Those to try, in order. The last reads any bytes."""
    if mark:
        yield _MARKS[mark]
    # Archivers convert to UTF-8 and keep the old label, but a 7-bit charset such as ISO-2022-JP is valid UTF-8 too.
    if charset in _ASCII_AS_IS or not data.isascii():
        yield "utf-8"
    # It registers the codecs that browsers use, and takes long to import.
    import turbohtml.detect  # noqa: F401

    if not _NOT_IN_BROWSERS.search(charset):
        yield f"whatwg-{charset}"
    yield from (charset, charset.replace("-", ""), "whatwg-windows-1252")

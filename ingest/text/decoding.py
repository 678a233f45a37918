"""Bytes to text."""

import logging
import unicodedata

# It would warn of every empty input.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes, charset: str | None = None) -> str:
    """The text of `data`, by its byte order mark, else as UTF-8, `charset` or Windows-1252. Never raises.

    It is fit to store: lines end in `\\n`, accents are composed, and there are no NULs or lone surrogates.
    """
    # Imported here to keep them out of the command's start-up. The first registers the codecs that browsers use.
    import turbohtml.detect  # noqa: F401
    from bs4.dammit import UnicodeDammit

    declared = [f"whatwg-{charset}", charset] if charset else []
    # Archivers convert to UTF-8 and keep the old label, but a 7-bit charset such as ISO-2022-JP is valid UTF-8 too.
    encodings = [*declared, "utf-8"] if data.isascii() else ["utf-8", *declared, "whatwg-windows-1252"]
    text = UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return text.replace("\0", "")

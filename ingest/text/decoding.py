"""Bytes to text, whatever the charset and whatever was claimed of it."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Mailers declare the smaller charset and write the larger one.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
}
# Python has codecs that no text is written in, and some of them are slow or raise on anything.
_TELL_NOTHING = {"ascii", "utf-8", "idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape"}
_SEVEN_BIT = ("iso2022", "utf-7", "hz")
# From the stand-ins that "surrogateescape" leaves for bytes that are not UTF-8.
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
# What lists in other scripts used before UTF-8. Pipermail keeps their bytes and drops the label.
_GUESSED = ["koi8_r", "cp1251", "gb18030", "cp950", "euc_jp", "cp932", "cp949"]
_SAMPLE = 1 << 16
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes, charset: str | None = None) -> str:
    """The text of `data`, with `\\n` for line ends and no NULs or lone surrogates. Never raises."""
    text = _decode(data, charset)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "").removeprefix("\ufeff")


def marked_encoding(head: bytes) -> str | None:
    """The encoding that the first bytes give away: by a byte order mark, or by UTF-16's NULs."""
    for mark, encoding in _BOMS:
        if head.startswith(mark):
            return encoding
    if len(head) < 8 or b"\0" not in head[:8]:
        return None
    even, odd = head[0:128:2], head[1:128:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) * 0.7 and b"\0" not in low:
            return encoding
    return None


def _decode(data: bytes, charset: str | None) -> str:
    marked = marked_encoding(data)
    if marked:
        return _utf8(data) if marked == "utf-8-sig" else data.decode(marked, "replace")
    codec = _codec(charset)
    if codec is None and b"\x1b$B" in data and data.isascii():
        codec = "iso2022_jp_ext"
    if codec is None or _is_really_utf8(data, codec):
        return _utf8(data)
    try:
        return _SURROGATE.sub("\ufffd", data.decode(codec, "replace"))
    except (LookupError, ValueError, RuntimeError):
        return _utf8(data)


def _codec(charset: str | None) -> str | None:
    """Python's name for a declared charset, unless the declaration is of no help."""
    if not charset:
        return None
    label = charset.strip("\"' \t").lower().removeprefix("x-").replace("windows-", "cp")
    try:
        name = codecs.lookup(label.removesuffix("-i")).name
    except (LookupError, ValueError):
        return None
    return None if name in _TELL_NOTHING else _SUPERSETS.get(name, name)


def _is_really_utf8(data: bytes, codec: str) -> bool:
    """Archivers and editors convert to UTF-8 and keep the old label. Other text is rarely valid UTF-8."""
    if codec.startswith(_SEVEN_BIT) and data.isascii():
        return False
    if codec.startswith(("utf-16", "utf-32")) and b"\0" in data:
        return False
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _utf8(data: bytes) -> str:
    """UTF-8, with stray bytes read as Windows-1252: a list's footer may differ from the mail above it."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode("utf-8", "surrogateescape")
    guess = _guess(data) if _is_another_script(text) else None
    return data.decode(guess, "replace") if guess else text.translate(_WINDOWS_1252)


def _is_another_script(text: str) -> bool:
    """Western text has an accent here and there. In other scripts whole words are outside ASCII."""
    runs = [len(run) for run in _NOT_ASCII.findall(text[:_SAMPLE])]
    strays = len(_SURROGATE.findall(text[:_SAMPLE]))
    return strays >= 12 and strays * 4 > sum(runs) and sum(run for run in runs if run >= 4) * 3 > sum(runs)


def _guess(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Whole lines only, and none of the English ones, which would mislead it.
    lines = data[: data.rfind(b"\n", 0, _SAMPLE) if len(data) > _SAMPLE else None][:_SAMPLE].splitlines()
    sample = b"\n".join(line for line in lines if not line.isascii())
    best = from_bytes(sample, cp_isolation=_GUESSED, preemptive_behaviour=False).best()
    return best.encoding if best else None

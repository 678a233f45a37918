"""Spell out what SQLite's tokenizer cannot see: identifiers whole and in parts, and unspaced scripts."""

import re
from functools import lru_cache

_LONGEST = 120
_SEPARATORS = bytes(code if (chr(code).isalnum() and code < 128) or code == 95 else 32 for code in range(256))
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_HUMP = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])")


def spaced(text: str) -> str:
    """`text` with each character of Chinese, Japanese, Korean and Thai as a word of its own."""
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", text)


def expanded(text: str) -> str:
    """`text`, followed by the parts of its `CamelCase` names and the joined form of its `snake_case` ones."""
    words = text.encode("ascii", "replace").translate(_SEPARATORS).split()
    names = [word for word in words if (95 in word or not word.islower()) and len(word) <= _LONGEST]
    language = " cplusplus" if "++" in text and "c++" in text.lower() else ""
    return spaced(text) + "".join(map(_other_forms, names)) + language


@lru_cache(maxsize=1 << 16)
def _other_forms(word: bytes) -> str:
    pieces = [piece for piece in word.decode().split("_") if piece]
    forms = ["".join(pieces)] if len(pieces) > 1 else []
    for piece in pieces:
        if _HUMP.search(piece):
            forms += _PART.findall(piece)
    return "".join(f" {form}" for form in forms)

"""Spell out what SQLite's tokenizer cannot see: identifiers whole and in parts, symbols, and unspaced scripts."""

import re
from functools import lru_cache

_LONGEST = 120
_SEPARATORS = bytes(code if (chr(code).isalnum() and code < 128) or code == 95 else 32 for code in range(256))
# The next word with a capital or an underscore, else the last. Passing over the others in one match is what is fast.
_NAME = re.compile(rb"[ a-z0-9]* ([^ ]*)")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_HUMP = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])")

# The symbols that end a name: C++, libc++, C#, operator==, operator[]. Each pattern starts with a literal, for speed.
_PLUSES = r"\+\+(?:(?<=\b[cCgG]\+\+)|(?<=[cC]lang\+\+)|(?<=libc\+\+)|(?<=stdc\+\+))"
_SHARP = r"#(?<=\b[cCfF]#)(?!\w)"
_OPERATOR = r"<=>|<<=?|>>=?|->|&&|\|\||\+\+|--|\(\)|\[\]|[-+*/%^&|<>=!]=|[-+*/%^&|<>=!~](?!\w)"
SYMBOLS = rf"{_PLUSES}|{_SHARP}|(?<=operator)(?:{_OPERATOR})"
_NAMED_BY_SYMBOLS = (
    ("++", re.compile(_PLUSES)),
    ("#", re.compile(_SHARP)),
    ("operator", re.compile(f"operator(?:{_OPERATOR})")),
)
_SPELLINGS = str.maketrans({
    "+": "plus", "#": "sharp", "=": "eq", "<": "lt", ">": "gt", "!": "not", "-": "minus", "*": "star", "/": "slash",
    "%": "mod", "^": "xor", "&": "and", "|": "or", "~": "tilde", "(": "call", ")": "", "[": "index", "]": "",
})  # fmt: skip


def spaced(text: str) -> str:
    """`text` with each character of Chinese, Japanese, Korean and Thai as a word of its own."""
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", text)


def spelled(text: str) -> str:
    """`text` as `spaced` gives it, and with the symbols in names as letters: `Cplusplus`, `operatoreqeq`."""
    for hint, pattern in _NAMED_BY_SYMBOLS:
        if hint in text:
            text = pattern.sub(lambda found: found[0].translate(_SPELLINGS) + " ", text)
    return spaced(text)


def expanded(text: str) -> str:
    """`text` spelled out, then the parts of its `CamelCase` names and the joined form of its `snake_case` ones."""
    names = _NAME.findall(b" " + text.encode("ascii", "replace").translate(_SEPARATORS))
    return spelled(text) + "".join(map(_other_forms, names))


def indexed(text: str) -> str:
    """`text` expanded for the index, where `operator` also finds `operator==`, and `clang` finds `clang++`."""
    return expanded(text) + " operator" * ("operator" in text) + " clang" * ("clang++" in text)


@lru_cache(maxsize=1 << 16)
def _other_forms(word: bytes) -> str:
    pieces = word.decode().replace("_", " ").split() if len(word) <= _LONGEST else []
    forms = ["".join(pieces)] if len(pieces) > 1 else []
    for piece in filter(_HUMP.search, pieces):
        forms += _PART.findall(piece)
    return " ".join(["", *forms])

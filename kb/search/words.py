"""Turn text into the terms that the full-text index holds."""

import re
import sqlite3
import threading
from collections.abc import Mapping
from functools import cache, lru_cache

from kb.search.identifiers import SYMBOLS, expanded, spaced, spelled
from kb.text.terms import STOP_WORDS

WORD = re.compile(rf"\w+(?:{SYMBOLS})?")
_scratch_lock = threading.Lock()


@cache
def _scratch() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    for table, stemmer in (("stemmed", "porter"), ("plain", "")):
        db.execute(
            f"CREATE VIRTUAL TABLE {table} USING fts5 (text, tokenize = '{stemmer} unicode61 remove_diacritics 2')"
        )
        db.execute(f"CREATE VIRTUAL TABLE {table}_tokens USING fts5vocab ({table}, instance)")
    return db


def terms(text: str) -> dict[str, str]:
    """The terms of `text` in order, each with a spelling that finds it: a stem may not be its own stem.

    SQLite itself makes them, so they are exactly those that it indexed.
    """
    return dict(zip(stems(text), _tokens("plain", text), strict=True))


@lru_cache(maxsize=256)
def stems(text: str) -> tuple[str, ...]:
    """The terms of `text` in order, with their repeats."""
    return _tokens("stemmed", text)


def _tokens(table: str, text: str) -> tuple[str, ...]:
    with _scratch_lock:
        db = _scratch()
        db.execute("BEGIN")
        try:
            db.execute(f"INSERT INTO {table} VALUES (?)", [spelled(text)])
            rows = db.execute(f"SELECT CAST(term AS BLOB) FROM {table}_tokens ORDER BY offset").fetchall()
        finally:
            db.execute("ROLLBACK")
    # The stemmer works on bytes, and may cut a character in two.
    return tuple(token.decode(errors="backslashreplace") for (token,) in rows)


@lru_cache(maxsize=256)
def forms(word: str) -> Mapping[str, str]:
    """Every term under which one word is indexed, as `terms` gives them."""
    return terms(expanded(word))


@lru_cache(maxsize=1 << 14)
def indexed_as(word: str) -> tuple[str, ...]:
    """Those terms without their spellings, which take as long again to make."""
    return _tokens("stemmed", expanded(word))


def pieces(word: str) -> list[str]:
    """The word itself, or in a script without spaces its characters."""
    return spaced(word).split()


def content_words(text: str) -> list[str]:
    """The words of `text` that say what it is about; all of them if none does."""
    words = WORD.findall(spaced(text))
    return [word for word in words if word.lower() not in STOP_WORDS] or words

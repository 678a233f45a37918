"""Comparing texts, times and people that have passed through different archivers."""

import hashlib
from functools import lru_cache

from msgspec.structs import replace

from ingest.records import Code, Message, Person
from ingest.text import times

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_NOT_ASCII = bytes(range(128, 256))


def squeezed(text: str) -> bytes:
    """Letters and digits alone, so that wrapping, markup and pipermail's ` at ` make no difference."""
    return text.encode().lower().replace(b"\n", b" ").replace(b" at ", b"").translate(None, _PUNCTUATION)


def squeezed_ascii(text: str) -> bytes:
    """The same, for copies whose charset may have been lost."""
    whole = squeezed(text)
    return whole.translate(None, _NOT_ASCII) or whole


@lru_cache(maxsize=1024)
def seconds(time: str | None) -> float | None:
    """A stored time as a number; a bare date counts as its midnight in UTC."""
    try:
        return times.parse(time).timestamp() if time else None
    except ValueError:
        return None


def gap(first: str | None, second: str | None) -> float | None:
    """The seconds between two times; None if either is unknown."""
    start, end = seconds(first), seconds(second)
    return None if start is None or end is None else abs(end - start)


def short_hash(*parts: object) -> str:
    """Twenty hex digits that stand for these values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def person_key(person: Person | None) -> str:
    """The login, else the address, else the name, in lower case."""
    return (person.login or person.address or person.name or "").casefold() if person else ""


def code_of(message: Message) -> Code | None:
    """The code that an inline comment is about."""
    if message.code or message.kind != "inline":
        return message.code
    return next((remark.code for remark in message.remarks if remark.code), None)


def fingerprint(message: Message) -> tuple[object, ...]:
    """Who said what on which code: all that tells apart the comments of one review, mailed in one second."""
    code = code_of(message) or Code()
    return (
        person_key(message.author),
        squeezed_ascii(message.text),
        message.action,
        code.path,
        code.line,
        squeezed_ascii(code.hunk or ""),
    )


def merged_person(best: Person | None, other: Person | None) -> Person | None:
    """Two copies of one message's writer: `best`, with its gaps filled from `other`."""
    if best and other and (best.login or "").isdecimal() and not (best.name or best.address):
        # Gerrit gives only an account's number, unless it is asked for more.
        best, other = (other, best) if other.name or other.address else (best, other)
    if not best or not other or best == other or logins_differ(best, other):
        return best or other
    return replace(
        best,
        login=best.login or other.login,
        host=best.host if best.login else other.host,
        name=best.name or other.name,
        address=best.address or other.address,
        is_bot=best.is_bot or other.is_bot,
    )


def logins_differ(first: Person | None, second: Person | None) -> bool:
    """Whether both have a login, and not the same."""
    if not (first and second and first.login and second.login):
        return False
    return first.login.casefold() != second.login.casefold()

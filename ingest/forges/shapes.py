"""JSON into typed shapes, forgiving the damage that real dumps have."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import TypeVar
from unicodedata import normalize

import msgspec

from ingest.items import BadInput
from ingest.text.decoding import decode as decode_text

T = TypeVar("T")
# An object whose values are still bytes: cheap to get, and enough to tell its format.
Fields = dict[str, msgspec.Raw]


class Shape(msgspec.Struct, gc=False, omit_defaults=True):
    """The fields that we read of a service's object. Any may be absent or null."""


class _Error(Shape):
    message: str | None = None


def decode(data: bytes | msgspec.Raw, shape: type[T], *, repair: bool = True) -> T:
    """Raises BadInput, naming the field where one has the wrong type."""
    try:
        try:
            # Not strict, since exports from databases turn numbers into strings.
            return msgspec.json.decode(data, type=shape, strict=False)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeDecodeError):
            if not repair:
                raise
            return msgspec.json.decode(_repaired(bytes(data)), type=shape, strict=False)
    except msgspec.ValidationError as error:
        # The message may quote the input.
        raise BadInput(f"unexpected JSON: {_shortened(one_line(str(error)) or '')}") from error
    except RecursionError as error:
        raise BadInput("JSON is nested too deeply") from error
    except json.JSONDecodeError as error:
        raise BadInput(f"damaged JSON: {error.msg.removesuffix(' at')} at character {error.pos}") from error
    except (ValueError, msgspec.DecodeError) as error:
        raise BadInput(f"damaged JSON: {error}") from error


def raw_text(fields: Fields, *names: str) -> bytes:
    """The JSON of these fields, with the slashes that PHP escapes put right."""
    return b"".join(fields[name] for name in names if name in fields).replace(b"\\/", b"/")


def is_object(value: msgspec.Raw | bytes | None) -> bool:
    return value is not None and bytes(memoryview(value)[:1]) == b"{"


def fields_of(value: msgspec.Raw | bytes | None) -> Fields:
    """The top level of an object; nothing for any other value."""
    return decode(value, Fields) if value is not None and is_object(value) else {}


def complaint(fields: Fields) -> str:
    """The reason that a service's error answer gives, as the cause of a failure."""
    if raw_text(fields, "message").startswith(b'"'):
        said: str | None = decode(fields["message"], str)
    else:
        errors = decode(fields.get("errors", b"[]"), list[_Error | str]) or [""]
        said = errors[0] if isinstance(errors[0], str) else errors[0].message
    return f"the service answered with an error: {_shortened(one_line(said) or 'no reason given')}"


def clean(text: str | None) -> str:
    """Text from JSON with plain line ends, and without the NULs that cut it short in SQLite."""
    if not text:
        return ""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "")


def one_line(text: str | None) -> str | None:
    """A title, name or label with its white space folded and its accents composed; None if that leaves nothing."""
    if not text:
        return None
    if text.isascii() and " " not in text and text.isprintable():
        return text
    return normalize("NFC", " ".join(text.replace("\0", "").split())) or None


def present(values: Iterable[T | None] | None) -> list[T]:
    return [value for value in values or () if value is not None]


def small(number: int | None) -> int | None:
    """A line's or a discussion's number, unless it is none that could be."""
    return number if number and 0 < number < 2**31 else None


def page_key(identity: object) -> str:
    """The key of a discussion whose JSON does not say where it is from."""
    return f"page:{sha256(msgspec.json.encode(identity)).hexdigest()[:16]}"


def _shortened(message: str) -> str:
    return message if len(message) <= 300 else f"{message[:200]}…{message[-99:]}"


def _repaired(data: bytes) -> bytes:
    """Mends stray bytes, control characters, NaN, and the half emoji that ends a truncated string."""
    value = json.loads(decode_text(data), strict=False, parse_constant=lambda name: None)
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")

"""Lines such as `Reviewed-by: Ada Quill <ada@example.org>`, in the spellings that people use."""

import re
from typing import NamedTuple

_ROLES = r"(?:review(?:ed)?|n?acked|naked|tested|approved|reported|suggested)"
_TRAILER = re.compile(
    r"^[ \t]{0,8}+(?:(?P<dashed>[a-z][a-z&/+-]{1,50}?)[-_‐‑–]by ?[:：]"
    # Without its hyphen or its colon it could be prose, so it must go on to an address.
    rf"|(?P<spaced>{_ROLES}(?:[ -](?:and|&)[ -]{_ROLES})?|signed[ -]off)[ -]by\b ?:?(?=[^\n<]{{0,60}}+<[^\n>]*@)"
    r"|(?P<short>[rat])-b:)[ \t]*+(?P<value>[^\n]*+)",
    re.IGNORECASE | re.MULTILINE,
)
_OTHER = re.compile(r"^(?:C[Cc]|Link|Change-Id|Message-I[Dd]): [^\n]*+", re.MULTILINE)
_AND = re.compile(r"-?(?:\band\b|[&/+])-?")
_SPELLINGS = {
    "r": "reviewed", "a": "acked", "t": "tested", "review": "reviewed", "reviewd": "reviewed", "reviwed": "reviewed",
    "ack": "acked", "test": "tested", "nack": "nacked", "nak": "nacked", "naked": "nacked", "sign-off": "signed-off",
}  # fmt: skip


class Trailer(NamedTuple):
    """One `-by` line. `roles` are in lower case, without "-by": `("reviewed", "tested")` for Reviewed-and-tested-by."""

    roles: tuple[str, ...]
    # All that follows the colon: the person, and any remark such as "# for patches 1-3".
    value: str
    start: int
    end: int


def find(text: str) -> list[Trailer]:
    """Each unquoted `-by` line of the text, in order."""
    if not _may_hold_one(text):
        return []
    return [Trailer(_roles(line), line["value"].strip(), *line.span()) for line in _TRAILER.finditer(text)]


def without(text: str) -> str:
    """The text with its `-by`, Cc, Link, Change-Id and Message-ID lines emptied."""
    return _OTHER.sub("", _TRAILER.sub("", text) if _may_hold_one(text) else text)


def _may_hold_one(text: str) -> bool:
    return "by" in text or "By" in text or "BY" in text or "-b:" in text


def _roles(line: re.Match[str]) -> tuple[str, ...]:
    name = (line["dashed"] or line["spaced"] or line["short"]).lower().replace(" ", "-")
    return tuple(_SPELLINGS.get(role, role) for role in _AND.split(name) if role)

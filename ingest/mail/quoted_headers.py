"""Who wrote a quoted mail and when, from "On …, Ada wrote:" or from a header block."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from ingest.mail import addresses
from ingest.records import Person
from ingest.text import attributions, dates
from ingest.text.header_blocks import Field

_LONGEST = 1000
_MAILTO = re.compile(r" ?<mailto:[^<>]*+>")
_ON_BEHALF = re.compile("(?i) on behalf of | im auftrag von | de la part de ")
_MINUTE = re.compile(r"\b\d\d?:(\d\d)")
_LIST_ADDRESS = re.compile(r"@lists?\.|-(?:dev|devel|users|commits|discuss)@|@googlegroups\.")


@dataclass(frozen=True, kw_only=True)
class QuotedHeader:
    """The header of a quoted mail.

    Times in quotes have no zone, so only the day is kept, and the minute to tell mails apart.
    """

    writer: Person | None
    day: str | None
    minute: str | None
    # A header block also shows to whom the mail went.
    is_block: bool = False
    to: tuple[Person, ...] = ()
    cc: tuple[Person, ...] = ()


def of_block(fields: Mapping[Field, str]) -> QuotedHeader:
    sent = fields.get("Date", "")[:_LONGEST]
    return QuotedHeader(
        writer=_person(_ON_BEHALF.split(fields.get("From", "")[:_LONGEST])[-1]),
        day=dates.day_in(sent),
        minute=_minute(sent),
        is_block=True,
        to=_people(fields.get("To", "")),
        cc=_people(fields.get("Cc", "")),
    )


def of_attribution(line: str) -> QuotedHeader:
    writer, time = attributions.parse(_MAILTO.sub("", line))
    return QuotedHeader(writer=_person(writer), day=dates.day_in(time), minute=_minute(time))


def _person(text: str) -> Person | None:
    text = _MAILTO.sub("", text).replace("[mailto:", "<").replace("]", ">" if "[mailto:" in text else "]")
    person = addresses.person(text.replace("< ", "<").strip())
    if person and _LIST_ADDRESS.search(person.address or ""):
        return replace(person, address=None) if " " in (person.name or "") else None
    return person


def _people(value: str) -> tuple[Person, ...]:
    """The people in a quoted To or Cc.

    Outlook parts names with ";", since it writes "Byron, Ada". Others put a comma after the address.
    """
    people = (_person(entry) for entry in re.split(r";|(?<=>),", _MAILTO.sub("", value[:_LONGEST])))
    return tuple(person for person in people if person and (person.address or " " in (person.name or "")))


def _minute(text: str) -> str | None:
    found = _MINUTE.search(text)
    return found[1] if found else None

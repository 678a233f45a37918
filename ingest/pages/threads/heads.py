"""Who wrote a quoted mail and when, from "On …, Ada wrote:" or from Outlook's header block."""

import re
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from ingest.mail import addresses
from ingest.pages.layout import MONTH
from ingest.records import Person

_LONGEST = 1000
_FIELDS = {
    "from": "from", "von": "from", "de": "from", "van": "from",
    "sent": "sent", "date": "sent", "gesendet": "sent", "envoyé": "sent", "enviado": "sent",
    "to": "to", "an": "to", "à": "to", "para": "to", "aan": "to",
    "cc": "cc", "subject": "subject", "betreff": "subject", "objet": "subject", "asunto": "subject",
    "verzonden": "sent", "onderwerp": "subject", "reply-to": "other", "importance": "other",
    "message-id": "other", "content-type": "other",
}  # fmt: skip
_FIELD = re.compile(r" {0,8}\*?([^\W\d][\w-]{0,12}+) ?:\*?(?: |$)")
_MAILTO = re.compile(r" ?<mailto:[^<>]*+>")
_ADDRESS = re.compile(r"<[^<>]*+>|\[mailto:[^\]]*+\]")
_VERB = re.compile(r"\b(?:wrote|writes|said|a écrit|schrieb|escribió|ha scritto|schreef|skrev|escreveu|Quoting)\b")
_WHEN = re.compile(
    rf"(?:\b(?:On|on|Am|Le|El|Il|Op|Em|Den|At) \D{{0,25}}|(?:{MONTH})[a-z]*+ |(?<!\S)\(?)\d"
    r".{0,60}(?:\d:\d\d|\d{4}|[-/.]\d\d)(?![\w@])(?:\s?[APap]\.?[Mm]\b\.?| Uhr)?"
    r"(?: (?:GMT|UTC|[A-Z]{1,3}[SDE]?T)\b)?\)?"
)
_MINUTE = re.compile(r"\b\d\d?:(\d\d)")
_DAYS = (
    re.compile(rf"\b(?P<month>{MONTH})[a-z]*+\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})"),
    re.compile(rf"\b(?P<day>\d\d?)\.?[ -](?P<month>{MONTH})[a-z]*+\.?,?[ -](?P<year>\d{{4}})"),
    re.compile(r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b"),
    re.compile(r"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)\b"),
    # 07/08/2020 could be either month: only a day past the twelfth tells.
    re.compile(r"\b(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4}|\d\d)\b"),
    re.compile(r"\b(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/(?P<year>\d{4}|\d\d)\b"),
)
_LIST_ADDRESS = re.compile(r"@lists?\.|-(?:dev|devel|users|commits|discuss)@|@googlegroups\.")


@dataclass(frozen=True, kw_only=True)
class Head:
    """Times in quotes have no zone, so only the day is kept, and the minute to tell mails apart."""

    writer: Person | None
    day: str | None
    minute: str | None
    # Outlook's block, which also shows to whom the mail went.
    is_block: bool = False
    to: tuple[Person, ...] = ()
    cc: tuple[Person, ...] = ()


def field(line: str) -> tuple[str, str] | None:
    """The English name and the value of a field in a quoted header."""
    found = _FIELD.match(line)
    name = _FIELDS.get(found[1].lower()) if found and not found[1].islower() else None
    return (name, line[found.end() :][:_LONGEST].strip()) if found and name else None


def of_block(fields: dict[str, str]) -> Head:
    sender = re.split("(?i) on behalf of | im auftrag von | de la part de ", fields["from"])[-1]
    sent = fields.get("sent", "")
    return Head(
        writer=_person(sender),
        day=_day(sent),
        minute=_minute(sent),
        is_block=True,
        to=_people(fields.get("to", "")),
        cc=_people(fields.get("cc", "")),
    )


def of_attribution(line: str) -> Head:
    line = _MAILTO.sub("", " ".join(line[:_LONGEST].split()))
    address = _ADDRESS.search(line)
    words = _ADDRESS.sub("", line)
    when = _WHEN.search(words)
    pieces = [words[when.end() :], words[: when.start()]] if when else [words]
    name = next(filter(None, (_VERB.sub("", piece).strip(" ,:*-") for piece in pieces)), "")
    time = when[0] if when else ""
    writer = _person(f"{name} {address[0] if address else ''}")
    return Head(writer=writer, day=_day(time), minute=_minute(time))


def _person(text: str) -> Person | None:
    text = _MAILTO.sub("", text).replace("[mailto:", "<").replace("]", ">" if "[mailto:" in text else "]")
    person = addresses.person(text.replace("< ", "<").strip())
    if person and _LIST_ADDRESS.search(person.address or ""):
        return replace(person, address=None) if " " in (person.name or "") else None
    return person


def _people(value: str) -> tuple[Person, ...]:
    """Outlook parts names with ";", since it writes "Byron, Ada". Others put a comma after the address."""
    people = (_person(entry) for entry in re.split(r";|(?<=>),", _MAILTO.sub("", value)))
    return tuple(person for person in people if person and (person.address or " " in (person.name or "")))


def _minute(text: str) -> str | None:
    found = _MINUTE.search(text)
    return found[1] if found else None


def _day(text: str) -> str | None:
    found = next(filter(None, (pattern.search(text) for pattern in _DAYS)), None)
    if not found:
        return None
    month = int(found["month"]) if found["month"].isdigit() else MONTH.split("|").index(found["month"]) + 1
    year = int(found["year"])
    try:
        return date(year if year > 99 else year + (1900 if year > 70 else 2000), month, int(found["day"])).isoformat()
    except ValueError:
        return None

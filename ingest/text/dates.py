"""When a mail was sent: by Date, else Received, else its mbox separator. Never "now"."""

import re
from datetime import datetime, timedelta
from email.utils import parsedate_tz

from ingest.mail.headers import Headers

_OFFSET = re.compile(r":\d\d(?: \d{4})? ?(?:GMT|UTC?)? ?([+-])(\d\d?):?(\d\d)(?!\d)")
_ZONE_NAME = re.compile(r":\d\d(?: \d{4})? \(?([A-Za-z]{1,5})\b")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_USUAL = re.compile(rf"\w\w\w, (\d\d?) ({'|'.join(_MONTHS)}) (\d{{4}}) (\d\d:\d\d:[0-5]\d) [-+]")
# Hours east of UTC. RFC 5322 fixes the North American names; ambiguous ones, such as IST, are left out.
_ZONES = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1,
    "CET": 1, "CEST": 2, "MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3, "BRST": -2, "SAST": 2,
    "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
# What git writes in place of a time on the separator of a patch.
_GIT_SEPARATOR_TIME = "Mon Sep 17 00:00:00 2001"
# public-inbox dates every separator 1970, as does any machine whose clock was never set.
_YEARS = range(1971, 2200)
_LONGEST = 100


def parse(value: str) -> str | None:
    """A date as mail writes it, in UTC; the bare day if its zone is missing or makes no sense."""
    value = " ".join(value[:_LONGEST].split())
    try:
        local = _local_time(value)
    except (ValueError, IndexError, OverflowError):
        return None
    if local is None or local.year not in _YEARS:
        return None
    offset = _offset(value)
    return local.date().isoformat() if offset is None else (local - offset).isoformat() + "Z"


def _local_time(value: str) -> datetime | None:
    # The standard library reads any spelling, but takes several times as long over the usual one.
    if usual := _USUAL.match(value):
        day, month, year, time = usual.groups()
        return datetime.fromisoformat(f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{time}")
    if iso := _ISO.match(value):
        return datetime.fromisoformat(iso[0])
    fields = parsedate_tz(value)
    return datetime(*fields[:5], min(fields[5], 59)) if fields else None


def _offset(value: str) -> timedelta | None:
    if (number := _OFFSET.search(value)) and int(number[2]) <= 14:
        offset = timedelta(hours=int(number[2]), minutes=int(number[3]))
        return offset if number[1] == "+" else -offset
    if value.endswith("Z"):
        return timedelta()
    name = _ZONE_NAME.search(value)
    hours = _ZONES.get(name[1].upper()) if name else None
    return None if hours is None else timedelta(hours=hours)


def of_mail(fields: Headers, separator: str | None) -> str | None:
    if date := parse(fields.raw("Date") or ""):
        return date
    # The last Received is the first hop, which all copies of a mail share.
    for hop in reversed(list(fields.every("Received"))):
        if date := parse(hop.rpartition(";")[2]):
            return date
    if separator and not separator.rstrip().endswith(_GIT_SEPARATOR_TIME):
        time = re.search(r" (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ", separator)
        return parse(separator[time.start() :]) if time else None
    return None

"""When a mail was sent: by Date, else Received, else its mbox separator. Never "now"."""

import re
from datetime import datetime, timedelta
from email.utils import parsedate_tz

from ingest.mail.headers import Headers

_OFFSET = re.compile(r":\d\d(?: \d{4})? ?(?:GMT|UTC?)? ?([+-])(\d\d?):?(\d\d)(?!\d)")
_ZONE_NAME = re.compile(r":\d\d(?: \d{4})? \(?([A-Za-z]{1,5})\b")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)")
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
        iso = _ISO.match(value)
        fields = [int(number) for number in iso.groups()] if iso else parsedate_tz(value)
        if not fields or fields[0] not in _YEARS:
            return None
        year, month, day, hour, minute, second = fields[:6]
        local = datetime(year, month, day, hour, minute, min(second, 59))
    except (ValueError, IndexError, OverflowError):
        return None
    offset = _offset(value)
    return local.date().isoformat() if offset is None else (local - offset).isoformat() + "Z"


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

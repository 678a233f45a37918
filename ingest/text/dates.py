"""Dates as mail headers and attributions write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_tz

_OFFSET = re.compile(r":\d\d(?: \d{4})? ?(?:GMT|UTC?)? ?([+-])(\d\d?):?(\d\d)(?!\d)")
_ZONE_NAME = re.compile(r":\d\d(?: \d{4})? \(?([A-Za-z]{1,5})\b")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH = "|".join(_MONTHS)
_USUAL = re.compile(
    rf"\w\w\w, ++(\d\d?) ({MONTH}) (19[89]\d|20\d\d) (\d\d:\d\d:[0-5]\d) ([-+](?:0\d|1[0-4])[0-5]\d)(?!\d)"
)
# Hours east of UTC. RFC 5322 fixes the North American names; ambiguous ones, such as IST, are left out.
_ZONES = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1,
    "CET": 1, "CEST": 2, "MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3, "BRST": -2, "SAST": 2,
    "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
# public-inbox dates every separator 1970, as does any machine whose clock was never set.
_YEARS = range(1971, 2200)
_LONGEST = 100
# How each month's name starts, in the languages whose attributions are known.
_MONTH_STEMS = [
    re.compile(stems)
    for stems in (
        "jan|jän|ene|gen|sty|янв", "fe[bv]|fév|lut|фев", "m[aä]r|maa|mrt|мар", "a[pbv]r|kwi|апр",
        "ma[yijg]|mei|ма[йя]", "jun|juin|giu|cze|июн", "jul|juil|lug|lip|июл", "aug|ago|aoû|sie|авг",
        "se[pt]|wrz|сен", "o[cktu]t|paź|окт", "nov|lis|ноя", "d[eéi][cz]|des|gru|дек",
    )
]  # fmt: skip
_NAME = r"(?P<month>[^\W\d]{3,12}+)\.?"
_DAYS = (
    re.compile(rf"\b{_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})"),
    re.compile(rf"\b(?P<day>\d\d?)(?:\.| de)?[ -]{_NAME}(?:,| de)?[ -](?P<year>\d{{4}})"),
    re.compile(r"(?<!\d)(?P<year>\d{4})(?:[-/.年]|년 )(?P<month>\d\d?)(?:[-/.月]|월 )(?P<day>\d\d?)(?!\d)"),
    re.compile(r"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)\b"),
    # 07/08/2020 could be either month: only a day past the twelfth tells.
    re.compile(r"\b(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4}|\d\d)\b"),
    re.compile(r"\b(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-](?P<year>\d{4}|\d\d)\b"),
)


def parse(value: str) -> str | None:
    """A date as mail writes it, in UTC; the bare day if its zone is missing or makes no sense."""
    try:
        # The standard library reads any spelling, but takes several times as long over the usual one.
        if usual := _USUAL.match(value):
            day, month, year, time, zone = usual.groups()
            moment = datetime.fromisoformat(f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{time}{zone}")
            return moment.astimezone(UTC).isoformat()[:19] + "Z"
        value = " ".join(value[:_LONGEST].split())
        local = _local_time(value)
    except (ValueError, IndexError, OverflowError):
        return None
    if local is None or local.year not in _YEARS:
        return None
    offset = _offset(value)
    return local.date().isoformat() if offset is None else (local - offset).isoformat() + "Z"


def _local_time(value: str) -> datetime | None:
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


def day_in(text: str) -> str | None:
    """The day that a mailer has written for people to read, as `YYYY-MM-DD`; None if it is ambiguous."""
    for found in filter(None, (pattern.search(text) for pattern in _DAYS)):
        name, year = found["month"].lower(), int(found["year"])
        months = (number for number, stems in enumerate(_MONTH_STEMS, 1) if stems.match(name))
        month = int(name) if name.isdecimal() else next(months, 0)
        with suppress(ValueError):
            return date(
                year if year > 99 else year + (1900 if year > 70 else 2000), month, int(found["day"])
            ).isoformat()
    return None

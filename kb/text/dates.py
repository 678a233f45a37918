"""The one parser of the dates that users type."""

import calendar
import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from kb.errors import UsageError

_CALENDAR = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?|([0-9]{4})([0-9]{2})([0-9]{2})")
# `7d`, `7 days`, `7 days ago`, and git's `7.days.ago`.
_AGO = re.compile(r"([0-9]{1,6})[ .]?(h|hours?|d|days?|w|weeks?|m|mo|months?|y|years?)(?:[ .]ago)?")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}
_MONTHS = {"m": 1, "y": 12}
_DAYS_BACK = {"today": 0, "yesterday": 1}


class Period(NamedTuple):
    """Both ends are included, and compare with stored times as text.

    A period of whole days starts with a bare date, since some stored times are no more than that.
    """

    first: str
    last: str


def period(text: str, name: str = "a date option", now: datetime | None = None) -> Period:
    """The span of a year, month, day or instant, or the instant so long ago (`7d`, `2w`, `6m`, `1y`), in UTC.

    Raises UsageError, which calls the argument `name`.
    """
    typed = " ".join(text.lower().split())
    now = now or datetime.now(UTC)
    try:
        if typed in _DAYS_BACK:
            day = now.date() - timedelta(_DAYS_BACK[typed])
            return _days(day.year, day.month, day.day)
        if found := _CALENDAR.fullmatch(typed):
            return _days(*(int(part) for part in found.groups() if part))
        if found := _AGO.fullmatch(typed):
            return _instant(_before(now, int(found[1]), found[2][0]))
        return _instant(datetime.fromisoformat(typed.upper().replace("/", "-").replace(" UTC", "Z")))
    except (ValueError, OverflowError):
        raise UsageError(
            f"{name} takes a date such as 2024, 2024-03 or 2024-03-31, or an age such as 7d, 2w, 6m or 1y, not {text!r}"
        ) from None


def _days(year: int, month: int | None = None, day: int | None = None) -> Period:
    first = date(year, 1 if month is None else month, 1 if day is None else day)
    last = date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])
    return Period(first.isoformat(), f"{last.isoformat()}T23:59:59Z")


def _instant(moment: datetime) -> Period:
    in_utc = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    time = f"{in_utc.isoformat(timespec='seconds')}Z"
    return Period(time, time)


def _before(now: datetime, count: int, unit: str) -> datetime:
    if unit in _HOURS:
        return now - timedelta(hours=count * _HOURS[unit])
    year, month = divmod(now.year * 12 + now.month - 1 - count * _MONTHS[unit], 12)
    return now.replace(year=year, month=month + 1, day=min(now.day, calendar.monthrange(year, month + 1)[1]))

"""Times in the one form that records hold."""

import re
from datetime import UTC, datetime

_DATE_LENGTH = len("2020-07-16")
# The end of the year 9999.
_LAST_SECOND = 253_402_300_799
_AS_STORED = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\dZ")


def utc(value: str | datetime | None) -> str | None:
    """`YYYY-MM-DDTHH:MM:SSZ`; the bare date where the zone is unknown; None for what is no time."""
    try:
        if isinstance(value, str) and _AS_STORED.fullmatch(value):
            return value if datetime.fromisoformat(value).year > 1 else None
        moment = datetime.fromisoformat(value.strip().upper()) if isinstance(value, str) else value
        # Go programs, such as GitHub's command line, write a missing time as the year 1.
        if moment is None or moment.year == 1:
            return None
        if moment.tzinfo is None:
            return moment.isoformat()[:_DATE_LENGTH]
        return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):
        return None


def parse(time: str) -> datetime:
    """The instant of a time in the records' form. A bare date counts as its midnight in UTC."""
    moment = datetime.fromisoformat(time)
    return moment if moment.tzinfo is UTC else moment.replace(tzinfo=UTC)


def of_seconds(seconds: str | int) -> str:
    """A Unix time, as a number or as git prints it, in the records' form."""
    return f"{datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC):%Y-%m-%dT%H:%M:%SZ}"

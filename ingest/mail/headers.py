"""A mail's header fields."""

import re
from functools import lru_cache

from ingest.text import dates

_PARAMETER = re.compile(r"""[;\s](\w{1,20}+)\s*+=\s*+["']?([\w.:-]++)""")
_WEEKDAY = re.compile(r" (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ")
# What git writes in place of a time on the separator of a patch.
_GIT_SEPARATOR_TIME = "Mon Sep 17 00:00:00 2001"


class Headers:
    """Decoded fields. Names are matched in any case, and values come on one line."""

    def __init__(self, fields: dict[str, list[str]]) -> None:
        self.fields = dict(zip(map(str.lower, reversed(fields)), reversed(fields.values()), strict=True))

    def get(self, name: str) -> str:
        """The first field of this name; empty if there is none."""
        values = self.fields.get(name.lower())
        if not values:
            return ""
        value = values[0].strip()
        return value if value.isprintable() and "  " not in value else " ".join(value.replace("\0", "").split())

    def parameter(self, name: str) -> str:
        """A parameter of Content-Type, such as `charset`, in lower case; empty if there is none."""
        return _parameters(self.get("Content-Type")).get(name, "")

    def date(self, separator: str | None) -> str | None:
        """When the mail was sent: by Date, else Received, else its mbox separator. Never "now"."""
        if date := dates.parse(self.get("Date")):
            return date
        # The last Received is the first hop, which all copies of a mail share.
        for hop in reversed(self.fields.get("received", ())):
            if date := dates.parse(hop.rpartition(";")[2].strip()):
                return date
        time = _WEEKDAY.search(separator or "")
        if separator and time and not separator.rstrip().endswith(_GIT_SEPARATOR_TIME):
            return dates.parse(separator[time.start() :])
        return None


@lru_cache(maxsize=64)
def _parameters(content_type: str) -> dict[str, str]:
    return dict(_PARAMETER.findall(content_type.lower()))

"""A mail's header fields."""

import re
from collections.abc import Mapping, Sequence

from ingest.text import dates

_WEEKDAY = re.compile(r" (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ")
# What git writes in place of a time on the separator of a patch.
_GIT_SEPARATOR_TIME = "Mon Sep 17 00:00:00 2001"


class Headers:
    """Decoded fields. Names are matched in any case, and values come on one line."""

    def __init__(self, fields: Mapping[str, Sequence[str]]) -> None:
        self.fields = {name.lower(): fields[name] for name in reversed(list(fields))}

    def get(self, name: str) -> str:
        """The first field of this name; empty if there is none."""
        values = self.fields.get(name.lower())
        return " ".join(values[0].replace("\0", "").split()) if values else ""

    def parameter(self, name: str) -> str:
        """A parameter of Content-Type, such as `charset`, in lower case; empty if there is none."""
        found = re.search(rf"""[;\s]{name}\s*+=\s*+["']?([\w.:-]++)""", self.get("Content-Type").lower())
        return found[1] if found else ""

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

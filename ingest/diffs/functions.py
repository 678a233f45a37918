"""The definition in which a hunk ends."""

import re

from ingest.diffs.unified import HUNK_HEADER


def function_at_end(hunk: str, path: str | None = None) -> str | None:
    header = HUNK_HEADER.match(hunk)
    found = re.search(r"([\w:~]++)\(", header[5][:200]) if header else None
    return found[1] if found else None

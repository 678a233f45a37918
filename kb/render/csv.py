"""Rows as CSV that a spreadsheet opens without running anything."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

# Spreadsheets skip leading white space, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*+[-=+@－＝＋＠]")


def cell(value: object) -> object:
    """The value, with an apostrophe before text that would be taken for a formula. A list becomes JSON."""
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a header and the rows."""
    writer = csv.writer(stream)
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in rows)

"""The lines that a mailed posting changes, by which it is known again under any subject and sender."""

import re
import sqlite3
from itertools import repeat
from zlib import crc32

from kb.derive import fingerprints

_CHANGED_LINE = re.compile(rb"\n([-+](?![-+]{2} )[^\w\n]*+\w.*)")
_NEXT_FILE = b"\n+++ "
_PATCHES_SAMPLED = 6
_LINES_OF_A_PATCH = 4
# Characters of a diff. What is longer is generated, and its start tells it as well.
_LONGEST_SAMPLED = 10_000
_DIFFS = """SELECT substr(diff, 1, ?) FROM commits WHERE discussion = ? AND subject NOT NULL AND diff NOT NULL
            ORDER BY position LIMIT ?"""
_LONGEST_COMPARED = 500_000


def of(db: sqlite3.Connection, key: str) -> frozenset[int]:
    """A hash of each line that a posting adds to a file or takes from it."""
    return frozenset().union(*(_hashes(diff) for (diff,) in db.execute(_DIFFS, [_LONGEST_COMPARED, key, -1])))


def sample(db: sqlite3.Connection, key: str) -> list[str]:
    """The fingerprints of a few of those lines. They have the lowest hashes, so like patches pick the same ones."""
    diffs = db.execute(_DIFFS, [_LONGEST_SAMPLED, key, _PATCHES_SAMPLED]).fetchall()
    each = _LINES_OF_A_PATCH if len(diffs) == 1 else _LINES_OF_A_PATCH // 2
    return [fingerprints.of_line(line) for (diff,) in diffs for line in sorted(_hashes(diff))[:each]]


def _hashes(diff: str) -> set[int]:
    found: set[int] = set()
    for part in f"\n{diff}".encode(errors="replace").split(_NEXT_FILE)[1:]:
        heading = part.partition(b"\n")[0]
        # The first folder is "b", or whatever its sender called their copy.
        path = crc32(heading.partition(b"\t")[0].split(b"/", 1)[-1])
        found.update(map(crc32, _CHANGED_LINE.findall(part), repeat(path)))
    return found

"""`ingest --no-embed` of a folder of pull request backups, twice, beside `json.load` of the same files.

python -m benchmarks.ingest_forge bitcoin [--keep FILE]
"""

import argparse
import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.measure import cost

# The command itself, noting when it turns from storing to deriving.
INGEST = """
import pathlib, sys, time
from kb.cli import main
from kb.pipeline import reading
settle, note = reading.settle, pathlib.Path(sys.argv.pop())
reading.settle = lambda *arguments: (note.write_text(str(time.time())), settle(*arguments))
main()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, help="a new file to build, in place of a temporary one")
    arguments = parser.parse_args()
    began = time.time()
    for path in arguments.folder.rglob("*.json"):
        json.loads(path.read_bytes())
    loading = time.time() - began
    with tempfile.TemporaryDirectory() as name:
        db, note = arguments.keep or Path(name, "reviews.db"), Path(name, "stored-at")
        command = [sys.executable, "-c", INGEST, "ingest", str(arguments.folder), "--no-embed", f"--db={db}", str(note)]
        began = time.time()
        first = cost(command)
        storing = float(note.read_text()) - began
        second = cost(command)
        with closing(sqlite3.connect(db)) as connection:
            (messages,) = connection.execute("SELECT count(*) FROM messages").fetchone()
        size = db.stat().st_size / 1e6
    print(f"{messages:,} messages, {size:,.0f} MB on disk; json.load alone takes {loading:.1f} s")
    for label, seconds in (("parsed, stored, indexed", storing), ("and derived", first.seconds)):
        print(f"{label:24}{seconds:6.1f} s  {messages / seconds:6,.0f} a second  {seconds / loading:4.1f} x json.load")
    print(f"peak memory {first.megabytes:.0f} MB")
    print(f"an unchanged second run takes {second.seconds:.1f} s, {first.seconds / second.seconds:.1f} times as fast")


if __name__ == "__main__":
    main()

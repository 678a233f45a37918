"""`ingest --no-embed` of a folder of pull request backups, twice, beside `json.load` of the same files.

python -m benchmarks.ingest_forge bitcoin [--peer OTHER/bin/reviewkb] [--keep FILE]
"""

import argparse
import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.measure import REVIEWKB, Cost, ingest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", help="the command of another release, to time on the same files")
    parser.add_argument("--keep", type=Path, help="a new file to build, in place of a temporary one")
    arguments = parser.parse_args()
    began = time.perf_counter()
    for path in arguments.folder.rglob("*.json"):
        json.loads(path.read_bytes())
    loading = time.perf_counter() - began
    print(f"json.load {loading:6.1f} s", flush=True)
    with tempfile.TemporaryDirectory() as name:
        db = arguments.keep or Path(name, "reviews.db")
        first = _build("reviewkb", REVIEWKB, arguments.folder, db)
        print(f"that is {first.seconds / loading:.1f} times as long as json.load")
        print(f"an unchanged second run takes {ingest(REVIEWKB, arguments.folder, db).seconds:.1f} s", flush=True)
        if arguments.peer:
            peer = _build("peer", [arguments.peer], arguments.folder, Path(name, "peer.db"))
            print(
                f"reviewkb takes {first.seconds / peer.seconds:.2f} of its time, {first.cpu / peer.cpu:.2f} of its CPU"
            )


def _build(label: str, program: list[str], folder: Path, db: Path) -> Cost:
    spent = ingest(program, folder, db)
    with closing(sqlite3.connect(db)) as connection:
        (messages,) = connection.execute("SELECT count(*) FROM messages").fetchone()
    print(f"{label:9} {spent}; {messages:,} messages in a file of {db.stat().st_size / 1e6:,.0f} MB", flush=True)
    return spent


if __name__ == "__main__":
    main()

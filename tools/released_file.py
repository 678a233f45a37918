"""Keeps a small file of this release's format, for every later release to open: run once, when releasing."""

import json
import lzma
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from kb import KnowledgeBase
from kb.store.format import VERSION
from tools.public_columns import public_rows

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "tests" / "store" / "released"


def build(path: Path) -> None:
    """Something in every public table, with vectors, a correction and a forgotten discussion."""
    with KnowledgeBase(path) as base:
        base.ingest(ROOT / "examples")
        base.correct("topic", "example/tern#101", "LoopUnroll, Defaults", reason="It is about a default")
        base.forget(discussion="host-float-0@example.org")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        # The file must not tell where it was made.
        for table, column in (("sources", "name"), ("origins", "source"), ("origins", "location")):
            db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, '')", [f"{ROOT}{os.sep}"])
        db.execute("VACUUM")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reviews.db")
        build(path)
        (FOLDER / f"format-{VERSION}.db.xz").write_bytes(lzma.compress(path.read_bytes()))
        (FOLDER / f"format-{VERSION}.json.xz").write_bytes(lzma.compress(json.dumps(public_rows(path)).encode()))


if __name__ == "__main__":
    main()

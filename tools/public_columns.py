"""The tables and columns that docs/schema.md promises."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parent.parent / "docs" / "schema.md"


def public_columns() -> dict[str, list[str]]:
    section = PAGE.read_text(encoding="utf-8").partition("## Tables")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| (.+) \|$", section, re.MULTILINE)
    return {table: re.findall(r"`(\w+)`", columns) for table, columns in rows}


def public_rows(path: Path) -> dict[str, list[dict[str, Any]]]:
    """All that a file holds in them and in its views, in an order that does not depend on how it was written."""
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        views = {name: ["*"] for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'view'")}
        return {
            table: sorted(map(dict, db.execute(f"SELECT {', '.join(columns)} FROM {table}")), key=repr)
            for table, columns in (public_columns() | views).items()
        }

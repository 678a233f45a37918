"""Read some discussions' share of the catalog from the file."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kb.fields import FIELDS
from kb.search import passages
from kb.search.catalog.tables import Table

NAMED = ("topic", *(field.name for field in FIELDS.values() if field.column))
_TYPES = {"time": np.int64, "key": np.int64, "proposal": np.int64, "checksum": np.uint32}
_TYPES |= {field.name: np.int8 for field in FIELDS.values() if field.choices}


def _columns_of(*rows: str) -> str:
    return ", ".join(f'{each.column} AS "{each.name}"' for each in FIELDS.values() if each.column and each.of in rows)


def _time(column: str) -> str:
    """A time as the number YYYYMMDDHHMMSS, and 0 if it is unknown."""
    return f"coalesce(CAST(strftime('%Y%m%d%H%M%S', {column}) AS INTEGER), 0) AS time"


_WANTED = "(SELECT value FROM json_each(?))"
_DISCUSSIONS = f"""
    SELECT d.id, d.key, coalesce(p.proposal, d.key) AS proposal,
        {_time("d.created_at")}, {_columns_of("discussion", "proposal")}
    FROM discussions d LEFT JOIN proposals p ON p.discussion = d.key WHERE d.id IN {_WANTED}
"""
_MESSAGES = f"""
    SELECT s.message AS id, s.discussion, s.head, s.parent, s.length, s.checksum, s.passages,
        {_time("m.created_at")}, {_columns_of("message")}
    FROM discussions d CROSS JOIN messages m ON m.discussion = d.key CROSS JOIN search_documents s ON s.message = m.id
    WHERE d.id IN {_WANTED} ORDER BY d.id, m.position
"""
_TOPICS = f"""
    SELECT d.id AS discussion, t.topic
    FROM discussions d CROSS JOIN discussion_topics t ON t.discussion = d.key
    WHERE d.id IN {_WANTED}
"""
_THREADS = f"""
    SELECT DISTINCT r.message, {_columns_of("thread")}
    FROM discussions d CROSS JOIN thread_rows t ON t.discussion = d.key
        CROSS JOIN remark_rows r ON r.thread = t.id CROSS JOIN search_documents s ON s.message = r.message
    WHERE d.id IN {_WANTED}
"""


class RowReader:
    """Reads the catalog's rows, and numbers each new name after those that it was given."""

    def __init__(self, db: sqlite3.Connection, names: dict[str, list[str]]) -> None:
        self._db = db
        self._codes: dict[str, dict[str | None, int]] = {
            column: {name if code else None: code for code, name in enumerate(names.get(column, [""]))}
            for column in NAMED
        }

    def names(self) -> dict[str, list[str]]:
        return {column: [name or "" for name in codes] for column, codes in self._codes.items()}

    def read(self, discussions: Sequence[int]) -> dict[str, Table]:
        """The rows of each of the catalog's tables."""
        wanted = json.dumps(list(discussions))
        columns = self._columns(_MESSAGES, wanted)
        hashes = columns.pop("passages")
        messages = self._table(columns)
        messages["used"] = np.ones(len(hashes), bool)
        keys = np.frombuffer(b"".join(hashes), "<i8")
        owners = np.repeat(messages["id"], [len(each) // 8 for each in hashes])
        own = self._columns(_DISCUSSIONS, wanted)
        # Hashes, since an id changes when its discussion is written again, and the other versions would not hear of it.
        own |= {column: list(map(passages.key, own[column])) for column in ("key", "proposal")}
        return {
            "messages": messages,
            "passages": {"message": owners, "key": keys, "vector": np.zeros(len(keys), np.int32)},
            "discussions": self._table(own),
            "topics": self._table(self._columns(_TOPICS, wanted)),
            "threads": self._table(self._columns(_THREADS, wanted)),
        }

    def _columns(self, sql: str, wanted: str) -> dict[str, Sequence[Any]]:
        cursor = self._db.execute(sql, [wanted])
        names = [description[0] for description in cursor.description]
        columns = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(names)
        return dict(zip(names, columns, strict=True))

    def _table(self, columns: dict[str, Sequence[Any]]) -> Table:
        return {
            name: np.array(self._coded(name, values) if name in NAMED else values, _TYPES.get(name, np.int32))
            for name, values in columns.items()
        }

    def _coded(self, column: str, values: Iterable[str | None]) -> list[int]:
        codes = self._codes[column]
        return [codes.setdefault(value, len(codes)) for value in values]

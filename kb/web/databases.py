"""Which of a Datasette's databases are knowledge bases."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from kb.api import KnowledgeBase

if TYPE_CHECKING:
    from datasette.app import Datasette
    from datasette.database import Database

_known: WeakKeyDictionary[Database, bool] = WeakKeyDictionary()


def knowledge_bases(datasette: Datasette) -> list[str]:
    return [name for name in datasette.databases if is_knowledge_base(datasette, name)]


def is_knowledge_base(datasette: Datasette, name: str | None) -> bool:
    database = datasette.databases.get(name)
    if database is None or database.is_memory:
        return False
    if database not in _known:
        _known[database] = _probe(database)
    return _known[database]


def is_alone(datasette: Datasette, name: str) -> bool:
    """Whether no other file is served, so that the instance's front page can be this one's."""
    return all(other == name or database.is_memory for other, database in datasette.databases.items())


def _probe(database: Database) -> bool:
    try:
        with closing(database.connect()) as db:
            return KnowledgeBase.recognises(db)
    except sqlite3.Error:
        # Datasette itself says what is wrong with the file.
        return False

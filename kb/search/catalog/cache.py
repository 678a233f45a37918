"""Get the catalog of a file's present state the cheapest way: from memory, from disk, or from the file."""

import json
import os
import sqlite3
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from kb.fields import FIELDS
from kb.search import cache_paths, changes
from kb.search.catalog.build import build, update
from kb.search.catalog.tables import Catalog, Table
from kb.search.postings import Postings

# A catalog of other fields is of no use.
_FORMAT = [5, *(f"{field.name} {field.column}" for field in FIELDS.values())]
_TABLES = ("messages", "discussions", "topics", "threads", "passages")
# Below this many messages, or this share of them changed, reading the file is as quick as a cache.
SMALLEST = 3000
_WORTH_SAVING = 0.005
_UNUSED_SECONDS = 60 * 24 * 3600


def current(db: sqlite3.Connection, held: Catalog | None = None) -> Catalog:
    """The catalog of what `db` now reads. Call it within one read transaction."""
    mark = changes.latest(db)
    if held and held.mark == mark:
        return held
    if held and (changed := changes.since(db, held.mark)) is not None:
        return update(db, held, changed)
    file = cache_paths.catalog_file(db)
    saved = _load(file) if file else None
    if saved and saved.mark == mark:
        return saved
    if saved and (changed := changes.since(db, saved.mark)) is not None:
        catalog = update(db, saved, changed)
        news = len(changed) / len(catalog.discussions["decision"])
        news += (catalog.last_vector - saved.last_vector) / catalog.size
        news += abs(catalog.postings.below - saved.postings.below) / catalog.size
    else:
        catalog, news = build(db), 1
    if file and news > _WORTH_SAVING and catalog.count >= SMALLEST:
        with suppress(OSError):
            _save(catalog, file)
    return catalog


def _load(file: Path) -> Catalog | None:
    """The saved catalog; None if it is missing, damaged (the archive has checksums) or of another release."""
    try:
        with file.open("rb") as stream, np.load(stream) as arrays:
            version, mark, names, model, last_vector, below, spans = json.loads(arrays["header"].tobytes())
            if version != _FORMAT:
                return None
            tables: dict[str, Table] = {name: {} for name in _TABLES}
            for entry in arrays:
                table, _, column = entry.partition(".")
                if column:
                    tables[table][column] = arrays[entry]
            centre, postings = arrays["centre"], Postings(below, spans, arrays["gaps"])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        os.utime(file)
    return Catalog(
        changes.LogEntry(*mark), names, **tables, model=model, last_vector=last_vector, centre=centre, postings=postings
    )


def _save(catalog: Catalog, file: Path) -> None:
    postings = catalog.postings
    header = [_FORMAT, catalog.mark, catalog.names, catalog.model, catalog.last_vector, postings.below, postings.spans]
    arrays = {f"{name}.{key}": column for name in _TABLES for key, column in getattr(catalog, name).items()}
    arrays |= {"centre": catalog.centre, "gaps": postings.gaps}
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    for other in file.parent.glob("*.npz"):
        if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            other.unlink()
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch, file.name)
        np.savez(draft, header=np.frombuffer(json.dumps(header).encode(), "u1"), **arrays)
        draft.replace(file)

"""Earlier work like a change, by its words and by its files."""

import json
import math
import posixpath
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from ingest import diffs
from kb.advice.as_of import AsOf
from kb.advice.change import Change
from kb.search.arrays import Mask
from kb.search.ranking import discussions
from kb.search.reader import Reader

_MOST_ALIKE = 300
_DESCRIPTION = 600
# A few close matches say more than many loose ones.
_SHARPNESS = 3
_MOST_PATHS = 200
_MOST_HUNKS = 20
_DEEPEST = 30
_LONGEST_PATTERN = 500
_SPOKE = """SELECT t.discussion, author, created_at FROM threads t JOIN messages m ON m.ref = t.message
            WHERE path IN (SELECT value FROM json_each(?))"""


@dataclass(frozen=True)
class Related:
    """Keys with weights; for each key the files in common; and who, in which discussion, spoke of those files."""

    weights: dict[str, float]
    shared: dict[str, set[str]] = field(default_factory=dict)
    spoke: set[tuple[str, str]] = field(default_factory=set)


def by_words(reader: Reader, asked: Change, allowed: Mask, now: str | None) -> Related:
    """The title is also asked alone, since a description says much that is beside the point."""
    title = asked.title or _named_by_code(asked)
    texts = [title, f"{title}\n{asked.description[:_DESCRIPTION]}"] if asked.description else [title]
    similarity: dict[int, float] = defaultdict(float)
    # In a long history old work alone could fill the list, though it counts for little.
    recent = allowed & reader.allowed(since=now and f"{int(now[:4]) - 1:04}{now[4:7]}")
    for text in texts:
        evidence = reader.evidence(text, "hybrid")
        # Only openings are compared: the rest of a discussion may have been written after the horizon.
        weights = replace(evidence.weights, discussion_words=0, long_discussion=0, substance=0)
        scores: dict[int, float] = {}
        for part in (allowed, recent):
            ids, values = discussions.rank(replace(evidence, weights=weights), part)
            scores.update(zip(ids[:_MOST_ALIKE].tolist(), values.tolist(), strict=False))
        best = max(scores.values(), default=0) or 1
        for id, score in scores.items():
            similarity[id] += score / best / len(texts)
    sql = "SELECT key FROM discussions WHERE id = ?"
    found = ((reader.db.execute(sql, [id]).fetchone()[0], score) for id, score in similarity.items() if score > 0)
    return Related({key: score**_SHARPNESS for key, score in found})


def _named_by_code(asked: Change) -> str:
    functions = (diffs.function_at_end(hunk.text, hunk.path) for hunk in asked.hunks[:_MOST_HUNKS])
    files = (posixpath.splitext(posixpath.basename(path.rstrip("/")))[0] for path in asked.paths[:_MOST_PATHS])
    return " ".join(dict.fromkeys(filter(None, [*files, *functions])))


def by_paths(as_of: AsOf, paths: tuple[str, ...]) -> Related:
    """A file that few have changed counts for more."""
    db = as_of.db
    weights: dict[str, float] = defaultdict(float)
    shared = defaultdict(set)
    for path in paths[:_MOST_PATHS]:
        touched = _touching(db, path)
        keys = {key for key, _ in touched}
        for key in keys:
            weights[key] += 1 / math.sqrt(len(keys))
        for key, file in touched:
            shared[key].add(file)
    files = json.dumps(sorted(set().union(*shared.values())))
    spoke = {(key, person) for key, person, time in db.execute(_SPOKE, [files]) if as_of.has_passed(time)}
    return Related(_per_file(db, weights), shared, spoke)


def by_folders(db: sqlite3.Connection, paths: tuple[str, ...]) -> Related:
    """Work on the files beside these, which is all that a new file has."""
    weights: dict[str, float] = defaultdict(float)
    for folder, count in sorted(Counter(map(posixpath.dirname, paths[:_MOST_PATHS])).items()):
        keys = {key for key, file in _under(db, folder) if posixpath.dirname(file) == folder}
        for key in keys:
            weights[key] += count / math.sqrt(len(keys))
    return Related(_per_file(db, weights))


def _per_file(db: sqlite3.Connection, weights: dict[str, float]) -> dict[str, float]:
    """Whoever looked at a sweep over a hundred files need not know any one of them."""
    sql = "SELECT count(*) FROM discussion_files WHERE discussion = ?"
    return {key: weight / math.sqrt(db.execute(sql, [key]).fetchone()[0]) for key, weight in weights.items()}


def _touching(db: sqlite3.Connection, path: str) -> list[tuple[str, str]]:
    """The discussions and files of a file, else of a folder, else of a glob or the end of a path."""
    sql = "SELECT discussion, path FROM discussion_files WHERE "
    if path.startswith(("/", "../")) or path[1:3] == ":/":
        # Where the checkout lies is no part of a stored path.
        parts = path.split("/")[-_DEEPEST:]
        endings = (db.execute(sql + "path = ?", ["/".join(parts[cut:])]).fetchall() for cut in range(len(parts)))
        return next(filter(None, endings), [])
    pattern = path[:_LONGEST_PATTERN].replace("[", "[[]")
    return (
        db.execute(sql + "path = ?", [path]).fetchall()
        or _under(db, path.rstrip("/"))
        or db.execute(sql + "'/' || path GLOB '*/' || ?", [pattern]).fetchall()
    )


def _under(db: sqlite3.Connection, folder: str) -> list[tuple[str, str]]:
    # "0" is the character after "/".
    sql = "SELECT discussion, path FROM discussion_files WHERE path > ?1 || '/' AND path < ?1 || '0'"
    return db.execute(sql, [folder]).fetchall()

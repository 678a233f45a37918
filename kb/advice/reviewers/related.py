"""Earlier work like a change, by its words and by its files."""

import json
import math
import posixpath
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from ingest import diffs
from kb.advice.as_of import AsOf
from kb.advice.change import Change
from kb.search.arrays import Mask
from kb.search.ranking import discussions
from kb.search.ranking.fusion import Signals
from kb.search.reader import Reader

_MOST_ALIKE = 300
_DESCRIPTION = 600
# A few close matches say more than many loose ones.
_SHARPNESS = 3
_MOST_PATHS = 200
_MOST_HUNKS = 20
_DEEPEST = 30
_LONGEST_PATTERN = 500
# Some opening must have this share of a text's words, by weight, or be this near to it in meaning.
_SHARE_OF_WORDS = 0.3
_NEAR = 0.4
# A folder with more files than this is no subject of its own.
_SMALL_FOLDER = 40
_SPOKE = """SELECT t.discussion, author, created_at FROM threads t JOIN messages m ON m.ref = t.message
            WHERE path IN (SELECT value FROM json_each(?))"""


@dataclass(frozen=True)
class RelatedWork:
    """Keys with weights; for each key the files in common; and who, in which discussion, spoke of those files."""

    weights: dict[str, float]
    shared: dict[str, set[str]] = field(default_factory=dict)
    spoke: set[tuple[str, str]] = field(default_factory=set)


def by_words(reader: Reader, asked: Change, allowed: Mask, now: str | None) -> RelatedWork:
    """Return the discussions that open like the change. Its title is also asked alone, as it is more to the point."""
    title = asked.title or _named_by_code(asked)
    is_related = False
    texts = [title, f"{title}\n{asked.description[:_DESCRIPTION]}"] if asked.description else [title]
    similarity: dict[int, float] = defaultdict(float)
    # In a long history old work alone could fill the list, though it counts for little.
    recent = allowed & reader.allowed(since=now and f"{int(now[:4]) - 1:04}{now[4:7]}")
    for text in texts:
        signals = reader.signals(text, "hybrid")
        is_related = is_related or _has_match(signals, allowed, by_name=not asked.title)
        # Only openings are compared: the rest of a discussion may have been written after `until`.
        weights = replace(signals.weights, discussion_words=0, long_discussion=0, substance=0)
        scores: dict[int, float] = {}
        for part in (allowed, recent):
            ids, values = discussions.by_openings(replace(signals, weights=weights), part)
            scores.update(zip(ids[:_MOST_ALIKE].tolist(), values.tolist(), strict=False))
        best = max(scores.values(), default=0) or 1
        for id, score in scores.items():
            similarity[id] += score / best / len(texts)
    if not is_related:
        return RelatedWork({})
    sql = "SELECT key FROM discussions WHERE id = ?"
    found = ((reader.db.execute(sql, [id]).fetchone()[0], score) for id, score in similarity.items() if score > 0)
    return RelatedWork({key: score**_SHARPNESS for key, score in found})


def _has_match(signals: Signals, allowed: Mask, by_name: bool) -> bool:
    """Whether any opening is about the text: a ranking has a best entry for any nonsense.

    Names of files and functions are generic, so an opening must have twice as much of them, and meaning is no proof.
    """
    heads = allowed & (signals.catalog.messages["head"] == np.arange(signals.catalog.size))
    words = signals.keywords
    if words and words.coverage[heads].max(initial=0) * words.known >= _SHARE_OF_WORDS * (2 if by_name else 1):
        return True
    return bool(not by_name and signals.meaning and signals.rank(heads).nearness.max(initial=0) >= _NEAR)


def may_go_by_names(db: sqlite3.Connection, asked: Change) -> bool:
    """Whether the names of unknown files and their functions may stand in for a title.

    Any project could have a `src/queue.c`, so where files are stored it takes a diff, of files of a type and a top
    folder that this project has.
    """
    if not db.execute("SELECT 1 FROM discussion_files").fetchone():
        return True
    sql = "SELECT 1 FROM discussion_files WHERE path > ?1 AND path < ?1 || char(1114111) AND substr(path, ?2) = ?3"
    kinds = {(path[: path.find("/") + 1], posixpath.splitext(path)[1]) for path in asked.paths[:_MOST_PATHS]}
    return bool(asked.hunks) and any(db.execute(sql, [top, -len(end), end]).fetchone() for top, end in kinds if end)


def _named_by_code(asked: Change) -> str:
    functions = (diffs.function_at_end(hunk.text, hunk.path) for hunk in asked.hunks[:_MOST_HUNKS])
    files = (posixpath.splitext(posixpath.basename(path.rstrip("/")))[0] for path in asked.paths[:_MOST_PATHS])
    return " ".join(dict.fromkeys(filter(None, [*files, *functions])))


def by_paths(as_of: AsOf, paths: tuple[str, ...]) -> RelatedWork:
    """Return the discussions that touched these files. A file that few have changed counts for more."""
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
    return RelatedWork(_per_file(db, weights), shared, spoke)


def by_folders(db: sqlite3.Connection, paths: tuple[str, ...], are_known: bool) -> RelatedWork:
    """Return the work on the files beside these, which is all that a new file has.

    Unless the files `are_known`, a folder counts only if it is small and has files of their type: every project has
    a `src`.
    """
    weights: dict[str, float] = defaultdict(float)
    for folder, count in sorted(Counter(map(posixpath.dirname, paths[:_MOST_PATHS])).items()):
        beside = [(key, file) for key, file in _under(db, folder) if posixpath.dirname(file) == folder]
        files = {file for _, file in beside}
        types = {posixpath.splitext(path)[1] for path in paths if posixpath.dirname(path) == folder}
        is_kindred = len(files) <= _SMALL_FOLDER and any(posixpath.splitext(file)[1] in types for file in files)
        keys = {key for key, _ in beside} if are_known or is_kindred else set()
        for key in keys:
            weights[key] += count / math.sqrt(len(keys))
    return RelatedWork(_per_file(db, weights))


def _per_file(db: sqlite3.Connection, weights: dict[str, float]) -> dict[str, float]:
    """Return lower weights for changes of many files: whoever looked at a sweep need not know any one of them."""
    sql = "SELECT count(*) FROM discussion_files WHERE discussion = ?"
    return {key: weight / math.sqrt(db.execute(sql, [key]).fetchone()[0]) for key, weight in weights.items()}


def _touching(db: sqlite3.Connection, path: str) -> list[tuple[str, str]]:
    """Return the discussions and files of a file, else of a folder, else of a glob or the end of a path."""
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

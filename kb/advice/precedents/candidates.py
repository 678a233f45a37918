"""The threads that are worth comparing with a hunk."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb.advice import threads
from kb.advice.precedents import lines
from kb.advice.precedents.idf import NameWeights
from kb.advice.precedents.lines import Sketch
from kb.advice.precedents.similarity import EMPHASIS, IndexedHunk
from kb.advice.threads import CodeThread

_WINDOW = 8
_MOST_WINDOWS = 12
_PER_WINDOW = 25
# A name that many files use, such as `main` or `run_test`, does not show that a function moved.
_MOST_FILES = 3
_OPENED_BY = """t.ref IN (SELECT r.ref FROM messages m JOIN remarks r ON r.message = m.ref
                          WHERE m.id IN (SELECT value FROM json_each(?)))"""


class HunkLocation(NamedTuple):
    """Where a hunk is: the file's names before and after, and the functions that it changes, by short name."""

    paths: frozenset[str]
    functions: dict[str, str]

    def is_in(self, function: str | None) -> bool:
        """Whether the hunk changes this function. Either name may lack its class."""
        mine = self.functions.get(threads.short_name(function))
        return bool(mine and function and (mine.endswith(function) or function.endswith(mine)))


class CandidateThreads:
    """Finds the threads to compare with each hunk of one diff, and reads each file's threads once."""

    def __init__(self, db: sqlite3.Connection, idf: NameWeights) -> None:
        self._db = db
        self._idf = idf
        self._of_file: dict[str, list[tuple[CodeThread, str, Sketch]]] = {}

    def find(self, place: HunkLocation, code: IndexedHunk) -> list[CodeThread]:
        found = [*self._in_file(place, code), *self._elsewhere(place, code)]
        return list({thread.ref: thread for thread in found}.values())

    def _in_file(self, place: HunkLocation, code: IndexedHunk) -> Iterator[CodeThread]:
        for path in sorted(place.paths):
            if path not in self._of_file:
                self._of_file[path] = [
                    (thread, threads.short_name(thread.function), lines.last_sketch(thread.tail))
                    for thread in threads.select(self._db, "t.path = ?", [path])
                ]
            for thread, function, last in self._of_file[path]:
                if function in place.functions or code.resembles(last):
                    yield thread

    def _elsewhere(self, place: HunkLocation, code: IndexedHunk) -> list[CodeThread]:
        """Return threads on code with the same names. A long hunk is looked up a few lines at a time."""
        width = max(_WINDOW, -(-len(code.lines) // _MOST_WINDOWS))
        windows = [code.lines[start : start + width + len(EMPHASIS)] for start in range(0, len(code.lines), width)]
        wanted = [frozenset().union(*(line.names for line in window)) for window in windows]
        wanted += [frozenset([lines.normalize(function)]) for function in sorted(place.functions)[:_MOST_WINDOWS]]
        ids = {id for names in wanted for id in self._idf.messages_about(names, _PER_WINDOW)}
        return threads.select(self._db, _OPENED_BY, [json.dumps(sorted(ids))])


def unique_functions(place: HunkLocation, found: list[CodeThread]) -> frozenset[str]:
    """Return those of the hunk's functions whose name is rare enough to name them in another file too."""
    files = defaultdict(set)
    for thread in found:
        files[threads.short_name(thread.function)].add(thread.path)
    return frozenset(function for function in place.functions if len(files[function] | place.paths) <= _MOST_FILES)

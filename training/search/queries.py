"""Queries that people wrote without meaning to, each with the discussion that they had in mind."""

import csv
import difflib
import random
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ingest import references
from ingest.mail import subjects
from kb.model import CHANGE_KINDS, LANDED
from kb.search import words
from kb.text import quoting, sentences
from kb.text.terms import COMMON_WORDS

_MOST_OF_A_KIND = 250
_FEWEST_WORDS, _MOST_WORDS = 4, 16
_SAME_TITLE = 0.7
_REFERENCE = re.compile(r"\S*(?:://|#\d|@)\S*")
# A sentence about the order of work says nothing of what the other discussion is about.
_PROCESS = re.compile(r"rebas|conflict|based on|top of|depends on|\bn?ack\b|favou?r of|supersed|merged", re.IGNORECASE)

_REPORTS = f"""
    SELECT DISTINCT report.title, fix.key, report.key
    FROM links l JOIN discussions fix ON fix.key = l.source JOIN discussions report ON report.key = l.target
    WHERE report.kind IN ('issue', 'thread') AND fix.kind IN {CHANGE_KINDS} AND fix.created_at > report.created_at
        AND fix.decision IN {LANDED} AND (l.kind = 'fixes' OR EXISTS (
            SELECT 1 FROM messages WHERE discussion = fix.key AND position = 0
                AND instr(text, coalesce(report.number, report.key))))
"""
_SUCCESSORS = """
    SELECT later.title, earlier.title, earlier.key
    FROM links l JOIN discussions later ON later.key = l.source JOIN discussions earlier ON earlier.key = l.target
    WHERE l.kind = 'supersedes' AND later.title NOT NULL AND earlier.title NOT NULL
"""
_VERSIONS = """
    SELECT d.key, d.title
    FROM proposals own JOIN proposals p USING (proposal) JOIN discussions d ON d.key = p.discussion
    WHERE own.discussion = ? AND d.title NOT NULL
"""
_POINTING = """
    SELECT m.text, d.key, d.project, m.created_at FROM messages m JOIN discussions d ON d.key = m.discussion
    WHERE m.role != 'bot' AND (instr(m.text, '#') OR instr(m.text, '://')) ORDER BY m.ref
"""


class Case(NamedTuple):
    """Any of `targets` is right. The `hidden` discussions hold the query's own text, and are not searched."""

    kind: str
    query: str
    targets: tuple[str, ...]
    hidden: tuple[str, ...] = ()


def people_written(db: sqlite3.Connection) -> list[Case]:
    """A seeded sample of each kind."""
    cases = []
    for kind in (_reports, _successors, _pointers):
        found = sorted({case.query: case for case in sorted(kind(db)) if case.query}.values())
        cases += random.Random(0).sample(found, min(len(found), _MOST_OF_A_KIND))
    return cases


def model_written(db: sqlite3.Connection, path: Path) -> Iterator[Case]:
    """The rows of a file with the columns `query`, and `ref` or `discussion`."""
    for row in rows(path):
        sql = "SELECT discussion FROM messages WHERE ref = ?"
        keys = [key for (key,) in db.execute(sql, [row["ref"]])] if "ref" in row else [row["discussion"]]
        if keys:
            yield Case("model-written", row["query"], tuple(keys))


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _reports(db: sqlite3.Connection) -> Iterator[Case]:
    """The title of an issue or a mailed report, for the changes that landed to answer it."""
    fixes: dict[tuple[str, str], list[str]] = {}
    for title, fix, report in db.execute(_REPORTS):
        fixes.setdefault((title or "", report), []).append(fix)
    for (title, report), keys in fixes.items():
        yield Case("report", subjects.parse(title).title, tuple(sorted(keys)), (report,))


def _successors(db: sqlite3.Connection) -> Iterator[Case]:
    """A later version's title, for the earlier one that put it otherwise."""
    for title, earlier_title, earlier in db.execute(_SUCCESSORS).fetchall():
        if not _alike(title, earlier_title):
            hidden = tuple(key for key, other in db.execute(_VERSIONS, [earlier]) if _alike(title, other))
            yield Case("successor", subjects.parse(title).title, (earlier,), hidden)


def _pointers(db: sqlite3.Connection) -> Iterator[Case]:
    """A sentence that points to one earlier change, without the pointer."""
    earlier = f"SELECT 1 FROM discussions WHERE key = ? AND created_at < ? AND kind IN {CHANGE_KINDS}"
    for text, key, project, time in db.execute(_POINTING).fetchall():
        for sentence in sentences.split(text[:3000]):
            named = references.find(sentence, key, project) if not _PROCESS.search(sentence) else []
            if len(named) == 1 and db.execute(earlier, [named[0], time]).fetchone():
                query = " ".join(_REFERENCE.sub("", quoting.plain(sentence)).split())
                content = [word for word in words.WORD.findall(query.lower()) if word not in COMMON_WORDS]
                if _FEWEST_WORDS <= len(content) <= _MOST_WORDS:
                    yield Case("pointer", query, (named[0],), (key,))


def _alike(first: str, second: str) -> bool:
    first, second = (subjects.parse(title).title.lower() for title in (first, second))
    return difflib.SequenceMatcher(None, first, second).ratio() >= _SAME_TITLE

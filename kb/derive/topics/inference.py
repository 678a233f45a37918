"""Gives each untagged discussion the topic of the tagged ones most like it, else its key phrase.

The discussions of one project and year learn from a bounded number of tagged ones, the nearest in
time. So the result depends only on what is stored, and a new discussion disturbs only recent years.
"""

import sqlite3

from kb.derive import queue
from kb.derive.topics import words
from kb.progress import Reporter
from kb.store.connection import transaction

_TEACHERS_EACH_WAY = 4_000
# With fewer tagged discussions than this, a project learns from all the projects in the file.
_FEWEST_OF_ITS_OWN = 20
_LEAST_SHARE_OF_VOTES = 0.2
_LEAST_LIKENESS = 0.1
_LEAST_LIKENESS_ACROSS_PROJECTS = 0.3


def infer(db: sqlite3.Connection, reporter: Reporter) -> None:
    """Infer again for each project and year whose discussions or teachers have changed."""
    periods = db.execute(
        """SELECT project, substr(created_at, 1, 4) AS year, sum(checksum) FROM topic_terms
           WHERE tagged = 0 GROUP BY year, project ORDER BY year, project"""
    ).fetchall()
    known = {(project, year): checksum for project, year, checksum in db.execute("SELECT * FROM topic_periods")}
    for done, (project, year, own_checksum) in enumerate(periods, 1):
        scope: str | None = project
        count, checksum = db.execute(*_teachers("count(*), total(checksum)", scope, year)).fetchone()
        if count < _FEWEST_OF_ITS_OWN:
            scope = None
            count, checksum = db.execute(*_teachers("count(*), total(checksum)", scope, year)).fetchone()
        checksum = int(checksum) + own_checksum
        if known.get((project, year)) != checksum:
            with transaction(db):
                _infer_period(db, project, year, scope)
                db.execute(
                    "INSERT OR REPLACE INTO topic_periods (project, period, checksum) VALUES (?, ?, ?)",
                    [project, year, checksum],
                )
            reporter.progress("Inferring topics", done, len(periods), "years")
    with transaction(db):
        queue.take(db, "infer", 1)


def _teachers(columns: str, project: str | None, year: str) -> tuple[str, dict[str, object]]:
    """A query over the tagged discussions on either side of a year's middle; the latest, for the undated."""
    side = f"""SELECT rowid AS id, checksum FROM topic_terms WHERE tagged = 1
               {"" if project is None else "AND project = :project"} AND created_at"""
    query = f"""SELECT {columns} FROM (
        SELECT * FROM ({side} < :middle ORDER BY created_at DESC, discussion DESC LIMIT :most)
        UNION ALL SELECT * FROM ({side} >= :middle ORDER BY created_at, discussion LIMIT :most))"""
    return query, {"project": project, "middle": f"{year}-07" if year else "~", "most": _TEACHERS_EACH_WAY}


def _infer_period(db: sqlite3.Connection, project: str, year: str, scope: str | None) -> None:
    # Most runs of the command never get here, and numpy takes a tenth of a second to import.
    from kb.derive.topics.neighbours import Neighbours

    ids, values = _teachers("id", scope, year)
    teachers = db.execute(
        f"SELECT terms, folds FROM topic_terms WHERE rowid IN ({ids}) ORDER BY discussion", values
    ).fetchall()
    neighbours = Neighbours([terms for terms, _ in teachers])
    least = _LEAST_LIKENESS_ACROSS_PROJECTS if scope is None else _LEAST_LIKENESS
    pupils = db.execute(
        """SELECT t.discussion, t.terms, t.phrase, s.fold, s.spelling
           FROM topic_terms t LEFT JOIN topic_sightings s ON s.discussion = t.discussion
           WHERE tagged = 0 AND project = ? AND created_at BETWEEN ? AND ?""",
        [project, year, f"{year}~" if year else ""],
    ).fetchall()
    for key, terms, phrase, *before in pupils:
        nearest = [(teachers[index][1].split(), likeness) for index, likeness in neighbours.nearest(terms)]
        fold = _vote(nearest, words.own_names(project)) if nearest and nearest[0][1] >= least else None
        # The teachers have better spellings of their fold than the fold itself.
        now = [fold, fold] if fold else [phrase and words.fold(phrase), phrase]
        if now != before:
            db.execute("DELETE FROM topic_sightings WHERE discussion = ?", [key])
            if now[0]:
                db.execute(
                    """INSERT INTO topic_sightings (discussion, position, fold, spelling, basis)
                       VALUES (?, 0, ?, ?, 'inferred')""",
                    [key, *now],
                )
            queue.add(db, "name", filter(None, (before[0], now[0])))
            queue.add(db, "publish", [key])


def _vote(nearest: list[tuple[list[str], float]], own_names: frozenset[str]) -> str | None:
    votes: dict[str, float] = {}
    for folds, likeness in nearest:
        for fold in folds:
            if fold not in own_names:
                votes[fold] = votes.get(fold, 0.0) + likeness * likeness
    needed = _LEAST_SHARE_OF_VOTES * sum(likeness * likeness for _, likeness in nearest)
    return max((fold for fold in votes if votes[fold] >= needed), key=votes.__getitem__, default=None)

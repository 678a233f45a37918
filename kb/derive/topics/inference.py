"""Infers topics from the project's own names in a title, else from the most similar tagged discussions.

The discussions of one project and year learn from a bounded number of others, the nearest in time. So the
result depends only on what is stored, and a new discussion disturbs only recent years.
"""

import sqlite3
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.msgpack import Decoder

from kb.derive import queue
from kb.derive.topics import words
from kb.derive.topics.clues import Clues
from kb.derive.topics.vocabulary import Vocabulary
from kb.progress import Reporter
from kb.store.connection import transaction
from kb.store.insert import insert

if TYPE_CHECKING:
    from kb.derive.topics.neighbours import Neighbours

_EXAMPLES_EACH_WAY = 3_000
# With fewer tagged discussions than this, a project learns from all the projects in the file.
_FEWEST_OF_ITS_OWN = 20
_LEAST_SHARE_OF_VOTES = 0.7
_LEAST_SIMILARITY = 0.15
_LEAST_SIMILARITY_ACROSS_PROJECTS = 0.3
# Inferred topics come after all that a discussion can state.
_FIRST_POSITION = 100
_decode = Decoder(Clues).decode


def infer(db: sqlite3.Connection, reporter: Reporter) -> None:
    """Infer again for each project and year whose discussions or examples have changed."""
    periods = db.execute(
        """SELECT project, substr(created_at, 1, 4) AS year, sum(checksum) FROM topic_features
           GROUP BY year, project ORDER BY year, project"""
    ).fetchall()
    rows = db.execute("SELECT project, period, checksum FROM topic_periods")
    known = {(project, year): checksum for project, year, checksum in rows}
    for done, (project, year, own_checksum) in enumerate(periods, 1):
        scope: str | None = project
        tagged, checksum = db.execute(*_examples("total(tagged), total(checksum)", scope, year)).fetchone()
        if tagged < _FEWEST_OF_ITS_OWN:
            scope = None
            tagged, checksum = db.execute(*_examples("total(tagged), total(checksum)", scope, year)).fetchone()
        checksum = int(checksum) + own_checksum
        if known.get((project, year)) != checksum:
            with transaction(db):
                _infer_period(db, project, year, _PeriodModel(db, project, year, scope))
                row = {"project": project, "period": year, "checksum": checksum}
                insert(db, "topic_periods", [row], on_conflict="REPLACE")
            reporter.progress("Inferring topics", done, len(periods), "periods")
    with transaction(db):
        queue.take(db, "infer", 1)


class _PeriodModel:
    """Infers topics from the examples around one year. `scope` is their project, or None for all projects."""

    def __init__(self, db: sqlite3.Connection, project: str, year: str, scope: str | None) -> None:
        ids, values = _examples("id", scope, year)
        sql = f"SELECT clues, terms FROM topic_features WHERE rowid IN ({ids}) ORDER BY discussion"
        examples = [(_decode(clues), terms) for clues, terms in db.execute(sql, values)]
        self._vocabulary = Vocabulary([clues for clues, _ in examples])
        self._tagged = [(clues.stated, terms) for clues, terms in examples if clues.stated]
        self._least = _LEAST_SIMILARITY if scope is not None else _LEAST_SIMILARITY_ACROSS_PROJECTS
        self._never = words.own_names(project) | words.SORTS_OF_WORK

    def topics(self, clues: Clues, terms: bytes) -> list[tuple[str, str]]:
        """The slug and spelling of each inferred topic. Beside a stated one, only a title's names are sure enough."""
        if clues.stated:
            is_sure = {
                each.slug for each in clues.title if each.is_name and (each.is_subject or each.slug in clues.places)
            }
            is_sure.difference_update(clues.stated)
            return [each for each in self._vocabulary.confirmed(clues) if each[0] in is_sure] if is_sure else []
        if named := self._vocabulary.confirmed(clues):
            return named
        prefixes = [each for each in clues.prefixes if each[0] not in self._never]
        aspects = self._vocabulary.aspects(clues)
        # What sort of work it is says less than a name does.
        parts = [each for each in aspects if each[0] not in words.SORTS_OF_WORK]
        found = (prefixes or parts or self._vocabulary.likely(clues) or aspects)[:1]
        # A change that brings in something of its own is like others in form only.
        return found or ([] if clues.introduces else self._vote(terms))

    @cached_property
    def _neighbours(self) -> "Neighbours":
        # Most runs of the command never get here, and numpy takes a tenth of a second to import.
        from kb.derive.topics.neighbours import Neighbours

        return Neighbours([terms for _, terms in self._tagged])

    def _vote(self, terms: bytes) -> list[tuple[str, str]]:
        nearest = self._neighbours.nearest(terms)
        if len(nearest) < 2 or nearest[1][1] < self._least:
            return []
        votes: Counter[str] = Counter()
        for index, similarity in nearest:
            # In whole numbers, so that the sum is exact.
            votes.update(dict.fromkeys(self._tagged[index][0], _weight(similarity)))
        needed = _LEAST_SHARE_OF_VOTES * sum(_weight(similarity) for _, similarity in nearest)
        won = [slug for slug, count in votes.most_common() if count >= needed and slug not in self._never]
        # The examples have better spellings of the slug than itself.
        return [(slug, slug) for slug in won[:1]]


def _weight(similarity: float) -> int:
    return round(1e6 * similarity**2)


def _examples(columns: str, project: str | None, year: str) -> tuple[str, dict[str, object]]:
    """A query over the discussions on either side of a year's middle; the latest, for the undated."""
    side = f"""SELECT rowid AS id, checksum, tagged FROM topic_features
               WHERE {"" if project is None else "project = :project AND"} created_at"""
    query = f"""SELECT {columns} FROM (
        SELECT * FROM ({side} < :middle ORDER BY created_at DESC, discussion DESC LIMIT :most)
        UNION ALL SELECT * FROM ({side} >= :middle ORDER BY created_at, discussion LIMIT :most))"""
    return query, {"project": project, "middle": f"{year}-07" if year else "~", "most": _EXAMPLES_EACH_WAY}


def _infer_period(db: sqlite3.Connection, project: str, year: str, model: _PeriodModel) -> None:
    discussions = db.execute(
        "SELECT discussion, clues, terms FROM topic_features WHERE project = ? AND created_at BETWEEN ? AND ?",
        [project, year, f"{year}~" if year else ""],
    ).fetchall()
    inferred = "topic_spellings WHERE discussion = ? AND position >= ?"
    for key, clues, terms in discussions:
        now = model.topics(_decode(clues), terms)
        before = db.execute(
            f"SELECT slug, spelling FROM {inferred} ORDER BY position", [key, _FIRST_POSITION]
        ).fetchall()
        if now != before:
            db.execute(f"DELETE FROM {inferred}", [key, _FIRST_POSITION])
            rows = [
                {"discussion": key, "position": position, "slug": slug, "spelling": spelling, "basis": "inferred"}
                for position, (slug, spelling) in enumerate(now, _FIRST_POSITION)
            ]
            insert(db, "topic_spellings", rows)
            queue.add(db, "name", [slug for slug, _ in (*before, *now)])
            queue.add(db, "publish", [key])

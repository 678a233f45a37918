"""Turn ranked ids into what the user reads."""

import json
import sqlite3
from collections.abc import Callable

from kb.search import passages
from kb.search.ranking.fusion import Ranking
from kb.search.results import Hit, Similar
from kb.search.snippets import LENGTH, Marker

# Whether a thread with this outcome, path and function satisfies the filters.
Fits = Callable[[str | None, str | None, str | None], bool]

_TOPICS = "d.topic, (SELECT json_group_array(topic) FROM discussion_topics WHERE discussion = d.key)"
_MESSAGE = f"""
    SELECT m.text, {_TOPICS}, m.ref, m.discussion, d.title, coalesce(m.url, d.url) AS url, d.project,
        m.author, m.role, m.kind, m.created_at, d.decision
    FROM messages m JOIN discussions d ON d.key = m.discussion WHERE m.id = ?
"""
_REMARKS = """
    SELECT r.text, r.quote, r.thread, t.outcome, t.path, t.function
    FROM remarks r LEFT JOIN threads t ON t.ref = r.thread WHERE r.message = ? ORDER BY r.position
"""
_DISCUSSION = f"""
    SELECT {_TOPICS}, d.key AS discussion, d.title, d.url, d.author, d.created_at, d.decision
    FROM discussions d WHERE d.id = ?
"""
_QUOTE_WORTH = 0.3


def describe(db: sqlite3.Connection, page: Ranking, marker: Marker, fits: Fits) -> tuple[Hit, ...]:
    ranked = zip(page.messages.tolist(), page.scores.tolist(), page.which.tolist(), strict=True)
    return tuple(_hit(db, id, score, which, marker, fits) for id, score, which in ranked)


def _hit(db: sqlite3.Connection, id: int, score: float, which: int, marker: Marker, fits: Fits) -> Hit:
    cursor = db.execute(_MESSAGE, [id])
    text, main, topics, *values = cursor.fetchone()
    fields = dict(zip([column[0] for column in cursor.description[3:]], values, strict=True))
    remarks = db.execute(_REMARKS, [fields["ref"]]).fetchall()
    remarks = [each for each in remarks if fits(*each[3:])] or [(text or fields["title"] or "", *[None] * 5)]
    has_choice = which >= 0 and (len(remarks) > 1 or len(text) > LENGTH)
    passage = next(iter(passages.split(text)[which:]), None) if has_choice else None
    excerpts = [marker.excerpt(each[0], passage) for each in remarks]

    def worth(at: int) -> float:
        context = " ".join(filter(None, (remarks[at][1], *remarks[at][4:])))
        return excerpts[at].worth + _QUOTE_WORTH * marker.worth(marker.marks(context))

    best = max(range(len(remarks)), key=worth) if len(remarks) > 1 else 0
    _, quote, thread, outcome, path, function = remarks[best]
    line, hunk = db.execute("SELECT line, hunk FROM threads WHERE ref = ?", [thread]).fetchone() or (
        None,
        None,
    )
    return Hit(
        **fields,
        topics=_main_first(main, topics),
        snippet=excerpts[best].text,
        marks=excerpts[best].marks,
        quote=quote,
        thread=thread,
        outcome=outcome,
        path=path,
        line=line,
        function=function,
        hunk=hunk,
        score=round(score, 4),
    )


def describe_discussion(db: sqlite3.Connection, id: int, score: float) -> Similar:
    cursor = db.execute(_DISCUSSION, [id])
    main, topics, *values = cursor.fetchone()
    fields = dict(zip([column[0] for column in cursor.description[2:]], values, strict=True))
    return Similar(**fields, topics=_main_first(main, topics), score=round(score, 4))


def _main_first(main: str | None, topics: str) -> tuple[str, ...]:
    return tuple(sorted(json.loads(topics), key=lambda topic: (topic != main, topic)))

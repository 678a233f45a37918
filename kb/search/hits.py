"""Turn ranked ids into what the user reads."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from kb.fields import FIELDS
from kb.model import Quote
from kb.search import passages
from kb.search.paging import RankedProposal
from kb.search.ranking.fusion import Ranking
from kb.search.results import DiscussionHit, Hit, Similar
from kb.search.snippets import LENGTH, Highlighter
from kb.store.select import dict_rows
from kb.text import quoting

_MESSAGE = """
    SELECT m.text, m.ref, m.discussion, d.title, coalesce(m.url, d.url) AS url, d.project,
        m.author, m.role, m.kind, m.created_at, d.decision
    FROM messages m JOIN discussions d ON d.key = m.discussion WHERE m.id = ?
"""
_OF_THREADS = ", ".join(f'{each.column} AS "{each.name}"' for each in FIELDS.values() if each.of == "thread")
_REMARKS = f"""
    SELECT r.text, r.quote, r.thread, {_OF_THREADS}
    FROM remarks r LEFT JOIN threads t ON t.ref = r.thread WHERE r.message = ? ORDER BY r.position
"""
_SIMILAR = "SELECT key AS discussion, title, url, author, created_at, decision FROM discussions WHERE id = ?"
_PROPOSAL = f"""
    SELECT d.key, d.title, d.url, d.project, d.kind, d.author, d.created_at, {FIELDS["state"].column} AS state,
        d.decision, x.decided_by, x.decided_at
    FROM discussions d LEFT JOIN decisions x ON x.discussion = d.key AND x.thread IS NULL WHERE d.id = ?
"""
_REASON = """
    SELECT x.evidence AS text, m.ref, m.url, m.author, m.created_at
    FROM decisions x JOIN messages m ON m.ref = x.evidence_ref
    WHERE x.discussion = ? AND x.thread IS NULL AND x.evidence != ''
        AND x.decision IN ('rejected', 'withdrawn', 'superseded', 'reverted')
"""
_TOPICS = """
    SELECT t.topic, t.basis FROM discussion_topics t JOIN discussions d ON d.key = t.discussion
    WHERE d.key = ? ORDER BY t.topic IS NOT d.topic, t.topic
"""
_QUOTE_WORTH = 0.3
_SAME_START = 12


@dataclass(frozen=True)
class HitBuilder:
    """Makes hits of ranked ids.

    `of_threads` has, for each filter on threads, the values of which a shown remark must have one.
    """

    db: sqlite3.Connection
    highlighter: Highlighter
    of_threads: dict[str, set[str]]

    def messages(self, page: Ranking) -> tuple[Hit, ...]:
        return tuple(map(self._hit, page.messages.tolist(), page.scores.tolist(), page.which.tolist()))

    def proposal(self, listed: RankedProposal) -> DiscussionHit:
        (fields,) = dict_rows(self.db, _PROPOSAL, listed.discussion)
        key = fields["key"]
        versions = self.db.execute("SELECT discussion FROM proposals WHERE proposal = ? ORDER BY position", [key])
        reasons = (Quote(**row | {"text": quoting.plain(row["text"])}) for row in dict_rows(self.db, _REASON, key))
        return DiscussionHit(
            **fields,
            **_topics(self.db, key),
            versions=tuple(version for (version,) in versions) or (key,),
            reason=next(reasons, None),
            hits=_different(self.messages(listed.messages)),
            score=round(listed.score, 4),
        )

    def _hit(self, id: int, score: float, which: int) -> Hit:
        db, highlighter = self.db, self.highlighter
        (fields,) = dict_rows(db, _MESSAGE, id)
        text = fields.pop("text")
        remarks = [
            remark
            for remark in dict_rows(db, _REMARKS, fields["ref"])
            if all(remark[name] in wanted for name, wanted in self.of_threads.items())
        ] or [{"text": text or fields["title"] or ""}]
        has_choice = which >= 0 and (len(remarks) > 1 or len(text) > LENGTH)
        passage = next(iter(passages.split(text)[which:]), None) if has_choice else None
        excerpts = [highlighter.excerpt(remark["text"], passage) for remark in remarks]

        def worth(at: int) -> float:
            context = " ".join(filter(None, map(remarks[at].get, ("quote", "path", "function"))))
            return excerpts[at].worth + _QUOTE_WORTH * highlighter.worth(highlighter.marks(context))

        best = max(range(len(remarks)), key=worth) if len(remarks) > 1 else 0
        fields |= {name: remarks[best].get(name) for name in ("quote", "thread", "outcome", "path", "function")}
        code = db.execute("SELECT line, hunk FROM threads WHERE ref = ?", [fields["thread"]]).fetchone()
        line, hunk = code or (None, None)
        return Hit(
            **fields,
            **_topics(db, fields["discussion"]),
            snippet=excerpts[best].text,
            marks=excerpts[best].marks,
            line=line,
            hunk=hunk,
            score=round(score, 4),
        )


def similar(db: sqlite3.Connection, id: int, score: float) -> Similar:
    (fields,) = dict_rows(db, _SIMILAR, id)
    return Similar(**fields, **_topics(db, fields["discussion"]), score=round(score, 4))


def _different(hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """The hits without those that start as an earlier one does, as a patch's description does in each version."""
    by_start: dict[str, Hit] = {}
    for hit in hits:
        by_start.setdefault(" ".join(hit.snippet.split()[:_SAME_START]), hit)
    return tuple(by_start.values())


def _topics(db: sqlite3.Connection, key: str) -> dict[str, Any]:
    """The fields `topics`, with the main one first, and `inferred_topics`."""
    bases = dict(db.execute(_TOPICS, [key]))
    return {"topics": tuple(bases), "inferred_topics": tuple(name for name in bases if bases[name] == "inferred")}

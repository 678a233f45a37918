"""Turn ranked ids into what the user reads."""

import sqlite3
from dataclasses import dataclass
from typing import Any

import numpy as np

from kb.fields import FIELDS
from kb.model import Quote
from kb.search import passages, reasons
from kb.search.arrays import distinct
from kb.search.catalog.tables import Catalog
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
_SHOWN = 3
# A further remark is shown only if it scores this share of the proposal's best. A reason need not repeat the query.
_SHARE_OF_BEST, _SHARE_IF_WHY = 0.65, 0.5
_READ_FOR_REASONS = 10
_REASON_GAIN, _DESCRIPTION_GAIN, _INLINE_LOSS = 0.25, 0.1, 0.15


@dataclass(frozen=True)
class HitBuilder:
    """Makes hits of ranked ids.

    `of_threads` has, for each filter on threads, the values of which a shown remark must have one.
    """

    db: sqlite3.Connection
    catalog: Catalog
    highlighter: Highlighter
    of_threads: dict[str, set[str]]

    def messages(self, page: Ranking) -> tuple[Hit, ...]:
        return tuple(map(self._hit, page.messages.tolist(), page.scores.tolist(), page.which.tolist()))

    def proposal(self, listed: RankedProposal) -> DiscussionHit:
        (fields,) = dict_rows(self.db, _PROPOSAL, listed.discussion)
        key = fields["key"]
        versions = self.db.execute("SELECT discussion FROM proposals WHERE proposal = ? ORDER BY position", [key])
        endings = (Quote(**row | {"text": quoting.plain(row["text"])}) for row in dict_rows(self.db, _REASON, key))
        return DiscussionHit(
            **fields,
            **_topics(self.db, key),
            versions=tuple(version for (version,) in versions) or (key,),
            reason=next(endings, None),
            hits=self._remarks(listed.messages),
            score=round(listed.score, 4),
        )

    def _remarks(self, ranking: Ranking) -> tuple[Hit, ...]:
        """The best few of a proposal's messages. Replies do not crowd out its description, where an author says why."""
        asks_why = self.highlighter.asks_why
        share = _SHARE_IF_WHY if asks_why else _SHARE_OF_BEST
        close = np.flatnonzero(ranking.scores >= min(share * ranking.scores[0], ranking.scores[0]))
        description = close[self.catalog.is_opening(ranking.messages[close])][:1]
        rows = distinct(np.concatenate([description, close[: _READ_FOR_REASONS if asks_why else _SHOWN]]))
        hits = _different(dict(zip(rows.tolist(), self.messages(ranking.take(rows)), strict=True)))
        order = sorted(hits, key=lambda row: -_as_reason(hits[row], row in description)) if asks_why else list(hits)
        shown = sorted(order, key=lambda row: row != 0 and row not in description)[:_SHOWN]
        return tuple(hits[row] for row in order if row in shown)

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
        titled = bool(self.catalog.messages["head"][id] == id)
        excerpts = [highlighter.excerpt(remark["text"], passage, titled=titled) for remark in remarks]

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


def _as_reason(hit: Hit, is_description: bool) -> float:
    """Its score as an answer to "why". A comment on a line of code is mostly about that line."""
    reason = reasons.strength(reasons.cues(hit.snippet))
    return hit.score + _REASON_GAIN * reason + _DESCRIPTION_GAIN * is_description - _INLINE_LOSS * bool(hit.path)


def _different(hits: dict[int, Hit]) -> dict[int, Hit]:
    """Without those that start as an earlier one does, as a patch's description does in each version."""
    by_start: dict[str, int] = {}
    for row, hit in hits.items():
        by_start.setdefault(" ".join(hit.snippet.split()[:_SAME_START]), row)
    return {row: hits[row] for row in by_start.values()}


def _topics(db: sqlite3.Connection, key: str) -> dict[str, Any]:
    """The fields `topics`, with the main one first, and `inferred_topics`."""
    bases = dict(db.execute(_TOPICS, [key]))
    return {"topics": tuple(bases), "inferred_topics": tuple(name for name in bases if bases[name] == "inferred")}

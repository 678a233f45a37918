"""Let a cross-encoder read the best few beside the query."""

import sqlite3
from dataclasses import dataclass

import numpy as np

from kb.search import passages
from kb.search.arrays import Floats, Ints, firsts
from kb.search.catalog.tables import Catalog
from kb.search.models import Reranker
from kb.search.ranking.fusion import Ranking, ordered
from kb.search.snippets import Highlighter

DEPTH = 30
# For a logit, and for being the model's first choice or close to it.
_PER_LOGIT = 0.012
_FAVOURITE = 0.15
# The model goes largely by shared words, which would otherwise count twice.
_WORDS_DISCOUNT = 0.35
_READ = 1000
_LONGEST_QUERY = 400

_MESSAGE = """
    SELECT iif(m.kind = 'mail', coalesce(m.subject, d.title), d.title), m.text
    FROM messages m JOIN discussions d ON d.key = m.discussion WHERE m.id = ?
"""


@dataclass(frozen=True)
class Reranking:
    """Reorders by a cross-encoder's scores blended with the first ones, which does better than either alone."""

    db: sqlite3.Connection
    catalog: Catalog
    reranker: Reranker
    query: str
    highlighter: Highlighter

    def of_messages(self, ranking: Ranking) -> Ranking:
        rows = np.arange(len(ranking.messages))[:DEPTH]
        scores = ranking.scores.copy()
        scores[rows] += self._gains(ranking, rows)
        return ordered(self.catalog, ranking, scores)

    def of_discussions(self, ranking: Ranking) -> Ranking:
        """The ranking with the first proposals scored again, each by its best message."""
        owners = self.catalog.proposal_of_messages[ranking.messages]
        rows = np.argsort(-ranking.discussion_scores, kind="stable")
        rows = rows[firsts(owners[rows])][:DEPTH]
        gains = np.zeros(len(self.catalog.proposals))
        gains[owners[rows]] = self._gains(ranking, rows)
        return ranking._replace(discussion_scores=ranking.discussion_scores + gains[owners])

    def _gains(self, ranking: Ranking, rows: Ints) -> Floats:
        if not len(rows):
            return np.zeros(0)
        texts = list(map(self._text, ranking.messages[rows].tolist(), ranking.which[rows].tolist()))
        logits = self.reranker.score(self.query[:_LONGEST_QUERY], texts)
        gains: Floats = _PER_LOGIT * logits + _FAVOURITE * np.exp((logits - logits.max()) / 2)
        gains -= _WORDS_DISCOUNT * ranking.by_words[rows]
        gains -= gains.min()
        return gains

    def _text(self, message: int, nearest: int) -> str:
        """The heading, then as many of the best matching passages as fit, in their order."""
        heading, text = self.db.execute(_MESSAGE, [message]).fetchone()
        pieces, highlighter = passages.split(text), self.highlighter
        worth = [highlighter.worth(highlighter.marks(piece)) + 0.5 * (at == nearest) for at, piece in enumerate(pieces)]
        chosen = np.argsort(-np.array(worth), kind="stable")[:2]
        return f"{heading or ''}: " + " ".join(pieces[at] for at in sorted(chosen))[:_READ]

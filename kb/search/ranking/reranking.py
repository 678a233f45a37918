"""Let a cross-encoder read the best few beside the query."""

import sqlite3

import numpy as np

from kb.search import passages
from kb.search.catalog.tables import Catalog
from kb.search.models import Reranker
from kb.search.ranking.fusion import Ranking, ordered
from kb.search.snippets import Marker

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


def rerank(
    db: sqlite3.Connection, catalog: Catalog, reranker: Reranker, query: str, marker: Marker, ranking: Ranking
) -> Ranking:
    """The first score is blended in, which does better than either alone."""
    pairs = zip(ranking.messages[:DEPTH].tolist(), ranking.which.tolist(), strict=False)
    texts = [_text(db, message, which, marker) for message, which in pairs]
    if not texts:
        return ranking
    logits = reranker.score(query[:_LONGEST_QUERY], texts)
    scores = ranking.scores.copy()
    gains = _PER_LOGIT * logits + _FAVOURITE * np.exp((logits - logits.max()) / 2)
    gains -= _WORDS_DISCOUNT * ranking.by_words[: len(texts)]
    scores[: len(texts)] += gains - gains.min()
    return ordered(catalog, ranking, scores)


def _text(db: sqlite3.Connection, message: int, nearest: int, marker: Marker) -> str:
    """The heading, then as many of the most telling passages as fit, in their order."""
    heading, text = db.execute(_MESSAGE, [message]).fetchone()
    pieces = passages.split(text)
    worth = [marker.worth(marker.marks(piece)) + 0.5 * (at == nearest) for at, piece in enumerate(pieces)]
    chosen = np.argsort(-np.array(worth), kind="stable")[:2]
    return f"{heading or ''}: " + " ".join(pieces[at] for at in sorted(chosen))[:_READ]

"""One state of one file, and the ways of finding things in it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kb.errors import ModelUnavailable
from kb.search import filters, query, vectors, words
from kb.search.arrays import Floats, Ints, Mask
from kb.search.catalog.tables import Catalog
from kb.search.identifiers import expanded
from kb.search.index import CODE
from kb.search.loaded import Loaded
from kb.search.ranking import discussions
from kb.search.ranking.fusion import Evidence
from kb.search.ranking.keywords import Keywords, rarity
from kb.search.ranking.meaning import Meaning
from kb.search.ranking.weights import Weights
from kb.search.results import Mode

_CODE_TERMS_TRIED = 60
_CODE_TERMS_USED = 16


class View:
    """Its methods take plain text of any length, with no operators, and the filters of a search."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, loaded: Loaded, weights: Weights) -> None:
        self.db = db
        self.catalog = catalog
        self.loaded = loaded
        self.notices: list[str] = []
        self._weights = weights
        self._model = vectors.serving(db)
        self._code_postings: dict[str, Ints] = {}

    def messages(self, text: str, limit: int, **given: object) -> list[tuple[str, float]]:
        """The refs of the messages that are most like `text`, with their scores."""
        ranking = self.evidence(text, "hybrid").rank(self.allowed(**given))
        return self._named("SELECT ref FROM messages WHERE id = ?", ranking.messages[:limit], ranking.scores)

    def discussions(self, text: str, limit: int, **given: object) -> list[tuple[str, float]]:
        """The keys of the discussions that are most like `text`, with scores from 0 to 1."""
        ids, scores = discussions.rank(self.evidence(text, "hybrid"), self.allowed(**given))
        return self._named("SELECT key FROM discussions WHERE id = ?", ids[:limit], scores)

    def code(self, text: str, limit: int, **given: object) -> list[tuple[str, float]]:
        """The refs of messages about code like `text`, each with the share of its rarest terms they have."""
        terms = words.terms(expanded(_bounded(text))).values()
        tried = sorted(terms, key=len, reverse=True)[:_CODE_TERMS_TRIED]
        used = sorted(filter(len, map(self._about, tried)), key=len)[:_CODE_TERMS_USED]
        weights = [rarity(len(messages), self.catalog.count) for messages in used]
        scores = np.zeros(self.catalog.size, np.float32)
        for messages, weight in zip(used, weights, strict=True):
            scores[messages] += weight / sum(weights)
        found = np.flatnonzero(self.allowed(**given) & (scores > 0))
        found = found[self.catalog.top(found, scores[found], limit)]
        return self._named("SELECT ref FROM messages WHERE id = ?", found, scores[found])

    def encode(self, texts: Sequence[str]) -> Floats | None:
        """Unit vectors of at least one query. None, with a notice, if there is no model to use."""
        if self._model is None or not self.catalog.last_vector:
            self.notices.append("Keyword search only: nothing is embedded yet. Run `reviewkb embed`.")
            return None
        try:
            return self.loaded.encoder(self._model).encode(list(map(_bounded, texts)), query=True)
        except ModelUnavailable as error:
            self.notices.append(f"Keyword search only: {error}. Run `reviewkb embed` once that is mended.")
            return None

    def allowed(self, *, bots: object = False, **given: object) -> Mask:
        return filters.select(self.db, self.catalog, filters.gather({}, given), bots=bool(bots)).messages

    def evidence(self, text: str, mode: Mode) -> Evidence:
        """Words stand in for meaning where that cannot be had."""
        text = _bounded(text)
        evidence = Evidence(self.catalog, None, None, self._weights)
        if mode != "keyword" and (encoded := self.encode([text])) is not None and self._model:
            evidence = replace(evidence, meaning=Meaning(self.db, self.catalog, self._model, encoded[0]))
            if self.catalog.embedded < 1:
                self.notices.append(
                    f"{int(self.catalog.embedded * 100)}% of the text is embedded; the rest is found by"
                    " keywords only. `reviewkb embed` finishes it."
                )
        if mode != "semantic" or not evidence.meaning:
            evidence = replace(evidence, keywords=Keywords(self.db, self.catalog, text, self._weights))
        return evidence

    def _about(self, term: str) -> Ints:
        if term not in self._code_postings:
            self._code_postings[term] = self.catalog.postings.having(self.db, CODE, term)
        return self._code_postings[term]

    def _named(self, sql: str, ids: Ints, scores: Floats) -> list[tuple[str, float]]:
        pairs = zip(ids.tolist(), scores.tolist(), strict=False)
        return [(self.db.execute(sql, [id]).fetchone()[0], score) for id, score in pairs]


def _bounded(text: str) -> str:
    return query.well_formed(text[: query.LONGEST]).replace("\0", " ")

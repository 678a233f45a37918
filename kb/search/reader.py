"""A consistent read of one file: its catalog, its filters, and the scorers of a query."""

import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from kb.errors import ModelUnavailable
from kb.search import filters, query, vectors
from kb.search.arrays import Floats, Mask
from kb.search.catalog.tables import Catalog
from kb.search.model_cache import ModelCache
from kb.search.models import Encoder
from kb.search.ranking.dense import DenseScorer
from kb.search.ranking.fusion import Signals
from kb.search.ranking.keywords import KeywordScorer
from kb.search.ranking.weights import Weights
from kb.search.results import Mode
from kb.store.names import storable


class Reader:
    """Filters and scores the messages of one state of a file.

    Texts are plain, with no operators, and of any length. `notices` gathers what the user should know.
    """

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, loaded: ModelCache, weights: Weights) -> None:
        self.db = db
        self.catalog = catalog
        self.loaded = loaded
        self.notices: list[str] = []
        self._weights = weights
        self._model = vectors.serving(db)

    def encode(self, texts: Sequence[str]) -> Floats | None:
        """Unit vectors of at least one query. None, with a notice, if there is no model to use."""
        encoder = self._encoder()
        return encoder.encode(list(map(_bounded, texts)), query=True) if encoder else None

    def allowed(self, *, bots: object = False, **given: object) -> Mask:
        """The messages that satisfy these filters."""
        return filters.select(self.db, self.catalog, filters.gather({}, given), bots=bool(bots)).messages

    def signals(self, text: str, mode: Mode) -> Signals:
        """The scorers of a text. Keywords stand in for vectors where those cannot be had."""
        text = _bounded(text)
        encoder = self._encoder() if mode != "keyword" else None
        if encoder is None or self._model is None:
            return Signals(self.catalog, self._keywords(text), None, self._weights)
        if self.catalog.embedded < 1:
            self.notices.append(
                f"{int(self.catalog.embedded * 100)}% of the text is embedded; the rest is found"
                " by its words and its title only. `reviewkb embed` finishes it."
            )
        # The model and the scan leave Python, so they run beside the reading of the index.
        with ThreadPoolExecutor(1) as pool:
            meaning = pool.submit(self._meaning, encoder, self._model, text)
            keywords = self._keywords(text) if mode == "hybrid" else None
        return Signals(self.catalog, keywords, meaning.result(), self._weights)

    def _keywords(self, text: str) -> KeywordScorer:
        return KeywordScorer(self.db, self.catalog, text, self._weights)

    def _meaning(self, encoder: Encoder, model: vectors.StoredModel, text: str) -> DenseScorer:
        return DenseScorer(self.db, self.catalog, model, encoder.encode([text], query=True)[0])

    def _encoder(self) -> Encoder | None:
        if self._model is None or not self.catalog.last_vector:
            self.notices.append("Keyword search only: nothing is embedded yet. Run `reviewkb embed`.")
            return None
        try:
            return self.loaded.encoder(self._model)
        except ModelUnavailable as error:
            self.notices.append(f"Keyword search only: {error}. Run `reviewkb embed` once that is mended.")
            return None


def _bounded(text: str) -> str:
    return storable(text[: query.LONGEST]).replace("\0", " ")

"""One state of one file, with what it takes to hold a text against it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from kb.errors import ModelUnavailable
from kb.search import filters, query, vectors
from kb.search.arrays import Floats, Mask
from kb.search.catalog.tables import Catalog
from kb.search.loaded import Loaded
from kb.search.ranking.fusion import Evidence
from kb.search.ranking.keywords import Keywords
from kb.search.ranking.meaning import Meaning
from kb.search.ranking.weights import Weights
from kb.search.results import Mode


class View:
    """Texts are plain, with no operators, and of any length. `notices` gathers what the user should know."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, loaded: Loaded, weights: Weights) -> None:
        self.db = db
        self.catalog = catalog
        self.loaded = loaded
        self.notices: list[str] = []
        self._weights = weights
        self._model = vectors.serving(db)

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
                    f"{int(self.catalog.embedded * 100)}% of the text is embedded; the rest cannot be found"
                    " by meaning yet. `reviewkb embed` finishes it."
                )
        if mode != "semantic" or not evidence.meaning:
            evidence = replace(evidence, keywords=Keywords(self.db, self.catalog, text, self._weights))
        return evidence


def _bounded(text: str) -> str:
    return query.well_formed(text[: query.LONGEST]).replace("\0", " ")

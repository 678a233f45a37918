"""Stand-ins for the models: instant, deterministic, and with no download.

The encoder knows no meaning beyond `SYNONYMS`: texts are near when they share words.
"""

import re
import zlib

import numpy as np
import pytest

from kb.search import models
from kb.search.arrays import unit

SYNONYMS = {"automobile": "car", "sluggish": "slow", "mutex": "lock", "ram": "memory"}


class FakeEncoder:
    """Each name is another model. `seen` lists the passages that it was given."""

    def __init__(self, name=models.DEFAULT_ENCODER, dimensions=256):
        self.name = name
        self.dimensions = dimensions
        self.seen = []

    def encode(self, texts, *, query=False):
        if not query:
            self.seen += texts
        return unit(np.array([self._sum(text) for text in texts]))

    def _sum(self, text):
        total = np.zeros(self.dimensions)
        for word in sorted({SYNONYMS.get(word, word) for word in re.findall(r"\w{3,}", text.lower())}):
            seed = zlib.crc32(f"{self.name} {word}".encode())
            total += np.random.default_rng(seed).standard_normal(self.dimensions)
        return total


class FakeReranker:
    """Likes a text for each of the query's words that it has."""

    def score(self, query, texts):
        words = set(query.lower().split())
        return np.array([4.0 * len(words & set(text.lower().split())) - 10 for text in texts])


@pytest.fixture
def fake_models(monkeypatch, tmp_path_factory):
    """Every model that this process loads is a fake. Gives the encoders made so far, by name."""
    encoders = {}
    monkeypatch.setenv("REVIEWKB_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(models, "load_encoder", lambda name, *_, **__: encoders.setdefault(name, FakeEncoder(name)))
    monkeypatch.setattr(models, "load_accelerated", lambda name: None)
    monkeypatch.setattr(models, "load_reranker", lambda notify: FakeReranker())
    return encoders

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from kb.errors import KnowledgeBaseError
from kb.search import cluster, embedding
from tests.fakes import FakeEncoder
from tests.search.archive import crowd, ingest

ray = pytest.importorskip("ray")

VECTORS = "SELECT passage, vector FROM search_vectors ORDER BY passage"


@dataclass(frozen=True)
class Loader:
    grave: str

    def __call__(self, name, gpu):
        return Mortal(self.grave, name)


class Mortal(FakeEncoder):
    """The first worker that comes to its third batch dies in the middle of it."""

    def __init__(self, grave, name):
        super().__init__(name)
        self.grave = Path(grave)

    def encode(self, texts, *, query=False):
        if len(self.seen) > 64 and not self.grave.exists():
            self.grave.touch()
            os._exit(1)
        return super().encode(texts, query=query)


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
        started = ray.init(
            "local", num_cpus=2, include_dashboard=False, object_store_memory=80 << 20, _node_ip_address="127.0.0.1"
        )
    yield started["gcs_address"]
    ray.shutdown()


def test_a_worker_that_dies_loses_no_vector(address, crowded_file, base, fake_models, monkeypatch, tmp_path):
    ingest(base, *crowd(), embed=False)
    monkeypatch.setattr(embedding, "BATCH", 32)
    monkeypatch.setattr(cluster, "load", Loader(str(tmp_path / "died")))
    base.embed(ray=address)
    assert (tmp_path / "died").exists()
    with type(base)(crowded_file) as undisturbed:
        assert base.sql(VECTORS) == undisturbed.sql(VECTORS)


def test_a_worker_with_another_model_is_refused(address, base, fake_models, monkeypatch):
    ingest(base, *crowd(2), embed=False)
    monkeypatch.setattr(cluster, "load", lambda name, gpu: FakeEncoder("another"))
    with pytest.raises(KnowledgeBaseError, match="not the same model"):
        base.embed(ray=address)
    assert base.sql(VECTORS) == []

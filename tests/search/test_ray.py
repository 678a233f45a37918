import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from kb.errors import KnowledgeBaseError
from kb.search import embedding, ray_backend
from tests.fakes import FakeEncoder
from tests.search.archive import crowd, ingest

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
    """A cluster that keeps to loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
        ray = pytest.importorskip("ray")
        # Even with statistics off, this server asks the clouds' metadata services where it is running.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        started = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=80 << 20)
    yield started.address_info["gcs_address"]
    ray.shutdown()


def test_a_worker_that_dies_loses_no_vector(address, crowded_file, base, fake_models, monkeypatch, tmp_path):
    ingest(base, *crowd(), embed=False)
    monkeypatch.setattr(embedding, "BATCH", 32)
    monkeypatch.setattr(ray_backend, "load", Loader(str(tmp_path / "died")))
    base.embed(ray=address)
    assert (tmp_path / "died").exists()
    with type(base)(crowded_file) as undisturbed:
        assert base.sql(VECTORS) == undisturbed.sql(VECTORS)


def test_a_worker_with_another_model_is_refused(address, base, fake_models, monkeypatch):
    ingest(base, *crowd(2), embed=False)
    monkeypatch.setattr(ray_backend, "load", lambda name, gpu: FakeEncoder("another"))
    with pytest.raises(KnowledgeBaseError, match="not the same model"):
        base.embed(ray=address)
    assert base.sql(VECTORS) == []


def test_ray_is_never_asked_to_start_a_cluster(base, fake_models):
    ingest(base, *crowd(1), embed=False)
    with pytest.raises(KnowledgeBaseError, match="running cluster"):
        base.embed(ray="local")

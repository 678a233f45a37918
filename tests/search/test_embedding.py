import sqlite3
from contextlib import closing

import pytest

from kb import KnowledgeBase
from kb.errors import ModelUnavailable
from kb.progress import Reporter
from kb.search import embedding, models
from kb.search.models.gpu import GpuEncoder
from tests.fakes import FakeEncoder
from tests.search.archive import SMALL, discussion, ids, ingest, said


class Interrupter(Reporter):
    def progress(self, task, done, total, unit):
        if done:
            raise KeyboardInterrupt


def embed_one_batch(base, monkeypatch, **options):
    monkeypatch.setattr(embedding, "BATCH", 5)
    with KnowledgeBase(base.path, reporter=Interrupter()) as other, pytest.raises(KeyboardInterrupt):
        other.embed(**options)


def refuse(*_):
    raise ModelUnavailable("the model cannot be loaded (no network)")


def test_it_takes_titles_and_openings_first_and_resumes(base, fake_models, monkeypatch):
    ingest(base, *SMALL[::-1], embed=False)
    embed_one_batch(base, monkeypatch)
    assert embedding.coverage(base.connection) == embedding.EmbeddingProgress(models.DEFAULT_ENCODER, 5, 12)
    assert fake_models[models.DEFAULT_ENCODER].seen[-5:-1] == [
        each[part] for each in SMALL for part in ("title", "body")
    ]
    results = base.search("mutex")
    assert ids(results)[0] == "mutex"
    assert "41% of the text is embedded" in results.notices[0]
    assert ids(base.search("trailing commas"))[0] == "2"

    assert base.embed().embedded == 7
    assert fake_models[models.DEFAULT_ENCODER].seen.count("Done.") == 1
    assert base.search("mutex").notices == ()


def test_unchanged_text_is_never_embedded_again(small, fake_models):
    grown = {**SMALL[0], "updated_at": "2025-01-01T00:00:00Z"}
    grown["messages"] = [*grown["messages"], said("new", "One more remark."), said("again", "Done.")]
    ingest(small, grown, embed=False)
    assert ids(small.search("slow lock", mode="semantic"))[0] == "mutex"
    assert small.embed().embedded == 1
    small.rebuild(embed=False)
    assert small.embed().embedded == 0


def test_bots_are_not_embedded(base, fake_models):
    ingest(base, *SMALL)
    assert not [text for text in fake_models[models.DEFAULT_ENCODER].seen if "Coverage" in text]


def test_the_old_model_serves_until_the_new_is_complete(small, monkeypatch):
    before = small.search("slow lock")
    embed_one_batch(small, monkeypatch, model="example/other")
    assert embedding.coverage(small.connection).next_model == "example/other"
    assert small.search("slow lock") == before

    assert small.embed() == embedding.EmbedReport("example/other", 7, 12)
    assert small.sql("SELECT count(DISTINCT model) AS models, count(*) AS n FROM search_vectors") == [
        {"models": 1, "n": 12}
    ]
    after = small.search("slow lock")
    assert (ids(after)[0], after[0].score != before[0].score) == ("mutex", True)


def test_asking_for_the_old_model_gives_up_the_change(small, monkeypatch):
    embed_one_batch(small, monkeypatch, model="example/other")
    assert small.embed(model="all-MiniLM-L6-v2").embedded == 0
    assert embedding.coverage(small.connection) == embedding.EmbeddingProgress(models.DEFAULT_ENCODER, 12, 12)


def test_another_model_under_the_same_name_is_not_mixed_in(small, fake_models):
    fake_models[models.DEFAULT_ENCODER] = FakeEncoder("retrained", dimensions=100)
    results = small.search("mutex")
    assert (results.mode, "no longer the model" in results.notices[0]) == ("keyword", True)
    assert small.embed().embedded == 12
    assert ids(small.search("slow lock"))[0] == "mutex"


def test_without_the_model_all_is_stored_and_found_by_keyword(base, fake_models, monkeypatch):
    monkeypatch.setattr(models, "load_encoder", refuse)
    monkeypatch.setattr(models, "load_reranker", refuse)
    assert "reviewkb embed" in ingest(base, *SMALL).notices[0]
    results = base.search("mutex", mode="semantic", rerank=True)
    assert (ids(results), results.mode) == (["mutex"], "keyword")
    assert "Keyword search only" in results.notices[0]
    assert "`reviewkb embed`" in results.notices[0]
    assert "Not reranked" in results.notices[1]


def test_an_embedded_file_is_searched_by_keyword_where_the_model_is_missing(small, monkeypatch):
    attempts = []
    monkeypatch.setattr(models, "load_encoder", lambda *_: attempts.append(1) or refuse())
    for _ in range(2):
        assert "no network" in small.search("mutex").notices[0]
    assert len(attempts) == 1


@pytest.mark.parametrize(("gpu_model", "used"), [(models.DEFAULT_ENCODER, True), ("drifting", False)])
def test_a_long_job_takes_the_gpu_if_it_gives_the_same_vectors(base, fake_models, monkeypatch, gpu_model, used):
    gpu = FakeEncoder(gpu_model)
    monkeypatch.setattr(models, "load_accelerated", lambda name: gpu)
    monkeypatch.setattr(embedding, "_WORTH_A_GPU", 10)
    ingest(base, *SMALL)
    assert ("Done." in gpu.seen) == used
    ingest(base, discussion(3, "Tiny", "A short job."))
    assert "A short job." not in gpu.seen


def test_the_file_needs_no_extension(small):
    with closing(sqlite3.connect(small.path)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        counts = {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables}
    assert counts["search_vectors"] == 12


def test_a_gpu_that_fails_midway_leaves_the_job_to_the_cpu(base, fake_models, monkeypatch):
    class Failing(FakeEncoder):
        def encode(self, texts, *, query=False):
            if "Done." in texts:
                raise RuntimeError("no kernel image is available")
            return super().encode(texts, query=query)

    monkeypatch.setattr(models, "load_accelerated", lambda name: Failing())
    monkeypatch.setattr(embedding, "_WORTH_A_GPU", 10)
    ingest(base, *SMALL)
    assert "Done." in fake_models[models.DEFAULT_ENCODER].seen
    assert embedding.coverage(base.connection).share == 1


def test_what_overflows_on_the_gpu_is_embedded_on_the_cpu():
    class Overflowing(FakeEncoder):
        def encode(self, texts, *, query=False):
            vectors = super().encode(texts)
            vectors[0, 0] = float("nan")
            return vectors

    on_cpu = FakeEncoder()
    vectors = GpuEncoder(Overflowing(), on_cpu, print).encode(["slow lock", "fast car"])
    assert (on_cpu.seen, vectors.tolist()) == (["slow lock"], FakeEncoder().encode(["slow lock", "fast car"]).tolist())


def test_the_cpu_can_be_chosen(base, fake_models, monkeypatch):
    gpu = FakeEncoder()
    monkeypatch.setattr(models, "load_accelerated", lambda name: gpu)
    monkeypatch.setattr(embedding, "_WORTH_A_GPU", 10)
    monkeypatch.setenv("REVIEWKB_DEVICE", "cpu")
    ingest(base, *SMALL)
    assert (gpu.seen, embedding.coverage(base.connection).share) == ([], 1)


def test_search_and_status_tell_the_same_share_where_text_repeats(base, fake_models, monkeypatch):
    ingest(base, *(each | {"body": "The same words each time."} for each in SMALL), embed=False)
    embed_one_batch(base, monkeypatch)
    assert f"{int(base.status().embedded * 100)}% of the text is embedded" in base.search("mutex").notices[0]

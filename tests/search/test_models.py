"""With the real libraries. The default model is downloaded once; the others are tiny, and made here."""

import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

from kb import KnowledgeBase
from kb.errors import ModelUnavailable
from kb.search import models
from kb.search.models import export, torch_backend
from kb.search.models.onnx_backend import OnnxModel
from tests.search.archive import SMALL, ids, ingest

TEXTS = ["the lock is slow", "a fast cache " * 40, ""]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder with an untrained model that has prompts and a short window."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "lock", "is", "slow", "a", "cache", "ask", "doc"]
    BertTokenizer(vocab={word: id for id, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 48}
    BertModel(BertConfig(vocab_size=len(words), initializer_range=0.2, **sizes)).save_pretrained(folder)
    model = torch_backend.TorchEncoder(str(folder), "cpu").model
    model.prompts, model.max_seq_length = {"query": "ask ", "passage": "doc "}, 32
    model.save(str(folder), create_model_card=False)
    return folder


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("REVIEWKB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_export_agrees_with_the_original_and_uses_its_prompts(tiny, own_cache):
    ours, theirs = models.load_encoder(str(tiny), print), torch_backend.TorchEncoder(str(tiny), "cpu").model
    assert isinstance(ours, OnnxModel)
    for query, prompt in ((True, "ask "), (False, "doc ")):
        expected = theirs.encode([prompt + text for text in TEXTS], normalize_embeddings=True)
        assert (ours.encode(TEXTS, query=query) * expected).sum(axis=1).min() > 0.99
        assert (
            theirs.encode("", normalize_embeddings=True) @ expected[-1]
            < ours.encode([""], query=query)[0] @ expected[-1]
        )
    assert np.array_equal(ours.encode(TEXTS)[0], ours.encode(TEXTS[:1])[0])


def test_an_export_of_bert_has_no_mask_and_none_of_the_slower_kernels(tiny, own_cache):
    import onnx

    models.load_encoder(str(tiny), print)
    graph = onnx.load(next(own_cache.rglob("model.onnx")), load_external_data=False).graph
    kernels = {node.op_type for node in graph.node}
    assert kernels & {"Where", "SkipLayerNormalization", "Gelu", "FastGelu"} == {"FastGelu"}


def test_a_damaged_export_is_made_again(tiny, own_cache):
    before = models.load_encoder(str(tiny), print).encode(TEXTS)
    next(own_cache.rglob("model.onnx")).write_bytes(b"cut off")
    assert np.array_equal(models.load_encoder(str(tiny), print).encode(TEXTS), before)


def test_a_model_that_will_not_export_runs_through_torch(tiny, own_cache, monkeypatch, base):
    attempts = []
    monkeypatch.setattr(export, "_trace", lambda *_: attempts.append(1) or 1 / 0)
    ingest(base, *SMALL, embed=False)
    assert base.embed(model=str(tiny)).embedded == 12
    assert (base.search("the lock").mode, len(attempts)) == ("hybrid", 1)


def test_with_no_cache_to_write_it_runs_through_torch(tiny, own_cache):
    own_cache.touch()
    notices = []
    assert isinstance(models.load_encoder(str(tiny), notices.append), torch_backend.TorchEncoder)
    assert "REVIEWKB_CACHE" in notices[0]


@pytest.mark.parametrize("name", ["missing", "."])
def test_a_folder_that_is_no_model_gets_one_line(own_cache, tmp_path, name):
    with pytest.raises(ModelUnavailable, match=r"^the model .* cannot be loaded \(.*\)$"):
        models.load_encoder(str(tmp_path / name), print)


def test_a_hub_that_cannot_be_reached_is_given_up_at_once(own_cache, small, monkeypatch):
    """In a process of its own, since the hub's client keeps the address that it was imported with."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("HF_ENDPOINT", hub)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        command = [sys.executable, "-m", "kb", "embed", "--model", "example/absent", "-d", small.path]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and f"{hub} cannot be reached" in done.stderr


@pytest.mark.parametrize(("cuda", "mps", "device"), [(True, True, "cuda"), (False, True, "mps"), (False, False, None)])
def test_a_gpu_is_chosen_and_runs_in_half_precision_with_large_batches(tiny, monkeypatch, cuda, mps, device):
    import torch

    model, asked = torch_backend.TorchEncoder(str(tiny), "cpu").model, []

    def encode(texts, batch_size, **_):
        asked.append(batch_size)
        if batch_size > 200:
            raise torch.OutOfMemoryError
        return np.ones((len(texts), 4), np.float16)

    monkeypatch.setattr(model, "encode_document", encode)
    monkeypatch.setattr(torch_backend, "_load", lambda kind, name, device: asked.append(device) or model)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    encoder = models.load_accelerated(str(tiny))
    if device:
        assert encoder.encode(["x"]).tolist() == [[0.5] * 4]
        assert (asked, next(model.parameters()).dtype) == ([device, 512, 256, 128], torch.float16)
    else:
        assert (encoder, asked) == (None, [])


@pytest.fixture
def real_model():
    try:
        models.load_encoder(models.DEFAULT_ENCODER, print)
        models.load_reranker(print)
    except ModelUnavailable as error:
        pytest.skip(str(error))


def test_the_default_model_finds_by_meaning_without_importing_torch(real_model, base):
    ingest(base, *SMALL)
    query = "poor performance from locking too long"
    assert ids(base.search(query, mode="semantic"))[0] == "mutex"
    command = [sys.executable, "-X", "importtime", "-m", "kb", "search", query, "--rerank", "--json", "-d", base.path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["hits"][0]["author"] == "pia"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"onnxruntime", "torch", "transformers", "huggingface_hub"} == {"onnxruntime"}


def test_the_saved_llvm_pages(real_model, corpora, tmp_path):
    with KnowledgeBase(tmp_path / "pages.db") as base:
        base.ingest(corpora / "llvm" / "pages")
        for query, writer in [
            ("undo rematerialization without removing the instruction", "lucas-rami"),
            ("why is cost modelling done outside the compiler", "boomanaiden154"),
            ("only one machine function kept in RAM at a time", "Craig Topper"),
        ]:
            assert base.search(query)[0].author == base.search(query, rerank=True)[0].author == writer


def test_a_cached_model_without_its_list_of_modules_is_not_pooled_by_guess(tiny, tmp_path, monkeypatch):
    cached = tmp_path / "models--example--tiny"
    shutil.copytree(tiny, cached / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("0" * 40)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))

    def offline(name):
        raise ConnectionError("the hub cannot be reached")

    monkeypatch.setattr(torch_backend, "_reach_hub", offline)
    assert len(torch_backend.TorchEncoder("example/tiny", "cpu").encode(["the lock"])) == 1
    next(cached.rglob("modules.json")).unlink()
    with pytest.raises(ModelUnavailable, match="cannot be reached"):
        torch_backend.TorchEncoder("example/tiny", "cpu")

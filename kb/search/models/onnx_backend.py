"""Run an exported model with ONNX Runtime."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from kb.search.arrays import Floats, unit

GRAPH, TOKENIZER, PROMPTS = "model.onnx", "tokenizer.json", "prompts.json"
# The fused kernel takes twice as long as the two that it replaces.
SLOW_FUSIONS = ["SkipLayerNormFusion"]


class OnnxModel:
    """An encoder or a reranker, whichever the folder holds.

    Each text runs alone, on one core. So nothing is padded, cores never wait for each other, and a
    text's vector does not depend on its batch, as it would with 8-bit activations scaled per batch.
    """

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
        )
        self._typed = len(self._session.get_inputs()) > 1
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._prompts: dict[str, str] = json.loads((folder / PROMPTS).read_bytes())
        self._threads = threads or _cores()

    def encode(self, texts: Sequence[str], *, query: bool = False) -> Floats:
        prompt = self._prompts["query" if query else "document"]
        return unit(self._run_all([(prompt + text, None) for text in texts]))

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        return self._run_all([(query, text) for text in texts])[:, 0]

    def _run_all(self, pairs: list[tuple[str, str | None]]) -> Floats:
        if len(pairs) == 1 or self._threads == 1:
            return np.stack([self._run(pair) for pair in pairs])
        with ThreadPoolExecutor(self._threads) as pool:
            return np.stack(list(pool.map(self._run, pairs)))

    def _run(self, pair: tuple[str, str | None]) -> Floats:
        tokens = self._tokenizer.encode(*pair)
        feed = {"input_ids": np.array([tokens.ids], np.int64)}
        if self._typed:
            feed["token_type_ids"] = np.array([tokens.type_ids], np.int64)
        output: Floats = self._session.run(None, feed)[0][0]
        return output


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1

"""Run a model as sentence-transformers does, through torch: on a GPU, or where it will not export."""

import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from kb.errors import ModelUnavailable
from kb.search.arrays import Floats, unit

_CPU_BATCH, _GPU_BATCH = 16, 512
_HUB_SECONDS = 30


def accelerator() -> str | None:
    """The name of the GPU device that torch would use, if any."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


class TorchEncoder:
    def __init__(self, name: str, device: str) -> None:
        self.model = _load("SentenceTransformer", name, device)
        self._batch = _CPU_BATCH if device == "cpu" else _GPU_BATCH
        # The tokenizer's settings are changed on each call, which two threads must not do at once.
        self._lock = threading.Lock()
        if device != "cpu":
            self.model.half()

    def prompt(self, *, query: bool) -> str:
        names = ["query"] if query else ["document", "passage", "corpus"]
        prompts = (self.model.prompts.get(name) for name in [*names, self.model.default_prompt_name])
        return next(filter(None, prompts), "")

    def encode(self, texts: Sequence[str], *, query: bool = False) -> Floats:
        import torch

        encode = self.model.encode_query if query else self.model.encode_document
        prompt = self.prompt(query=query)
        with self._lock:
            while True:
                try:
                    vectors = encode(list(texts), prompt=prompt, batch_size=self._batch, show_progress_bar=False)
                    return unit(np.asarray(vectors))
                except torch.OutOfMemoryError:
                    if self._batch == 1:
                        raise
                    self._batch //= 2


class TorchReranker:
    def __init__(self, name: str) -> None:
        self.model = _load("CrossEncoder", name, "cpu")
        self._lock = threading.Lock()

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        import torch

        pairs = [(query, text) for text in texts]
        with self._lock:
            logits = self.model.predict(pairs, activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return np.asarray(logits, np.float32)


@contextmanager
def quiet() -> Iterator[None]:
    """Without the libraries' warnings, which the user can do nothing about."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _load(kind: str, name: str, device: str) -> Any:
    """From the local copy if there is one, so that no network is needed."""
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise ModelUnavailable(f"the model {name} cannot be loaded (no such folder)")
    with quiet():
        try:
            import sentence_transformers
            import transformers

            transformers.utils.logging.disable_progress_bar()
            model_class = getattr(sentence_transformers, kind)
            with suppress(Exception):
                return model_class(name, device=device, local_files_only=True)
            if not Path(name).is_dir():
                _reach_hub(name)
            return model_class(name, device=device)
        # The hub's client, the file formats and the model's own code each fail in their own way.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise ModelUnavailable(f"the model {name} cannot be loaded ({cause.rstrip('.')})") from error


def _reach_hub(name: str) -> None:
    """Fail at once without a network. Loading would try each of a dozen files for half a minute."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    url = hf_hub_url(name, "config.json")
    try:
        # If the hub answers at all, loading will tell better what is wrong.
        with suppress(HfHubHTTPError):
            get_hf_file_metadata(url, timeout=_HUB_SECONDS)
    except Exception as error:
        raise ConnectionError(f"{constants.ENDPOINT} cannot be reached: {error}") from error

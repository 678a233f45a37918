"""Run a model as sentence-transformers does, through torch: on a GPU, or where it will not export."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from kb.errors import ModelUnavailable
from kb.search.arrays import Floats, unit
from kb.search.models import cause_of

_CPU_BATCH, _GPU_BATCH = 16, 512
_HUB_SECONDS = 30
_MODULES, _OWN_CACHE = "modules.json", "SENTENCE_TRANSFORMERS_HOME"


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
                except RuntimeError as error:
                    # Apple's back end has no class of its own for this.
                    full = isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
                    if self._batch == 1 or not full:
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
    """Silence the libraries' warnings, which the user can do nothing about."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _load(kind: str, name: str, device: str) -> Any:
    """Load a model, from the local copy if there is one, so that no network is needed."""
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise ModelUnavailable(f"the model {name} cannot be loaded (no such folder)")
    with quiet():
        try:
            import sentence_transformers
            import transformers

            transformers.utils.logging.disable_progress_bar()
            model_class = getattr(sentence_transformers, kind)
            is_local, pools = Path(name).is_dir(), kind == "SentenceTransformer"
            if is_local or not pools or _knows_modules(name):
                with suppress(Exception):
                    return model_class(name, device=device, local_files_only=True)
            if not is_local:
                _reach_hub(name)
                if pools:
                    _fetch_modules(name)
            return model_class(name, device=device)
        # The hub's client, the file formats and the model's own code each fail in their own way.
        except Exception as error:
            raise ModelUnavailable(f"the model {name} cannot be loaded ({cause_of(error)})") from error


def _knows_modules(name: str) -> bool:
    """Whether the cache has the model's list of modules, or knows that it has none.

    Without the list, sentence-transformers silently pools by the mean, which for many models gives other vectors.
    """
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(name, _MODULES, cache_dir=os.environ.get(_OWN_CACHE)) is not None


def _fetch_modules(name: str) -> None:
    """Fail if the list cannot be had, unless the hub says that there is none."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        hf_hub_download(name, _MODULES, cache_dir=os.environ.get(_OWN_CACHE))
    except LocalEntryNotFoundError:
        raise
    except EntryNotFoundError:
        return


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

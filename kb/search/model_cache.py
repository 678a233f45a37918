"""The models that a searcher has loaded."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from kb.errors import ModelUnavailable
from kb.search import models
from kb.search.arrays import keep_freed_memory
from kb.search.models import Encoder, Notify, Reranker, probes
from kb.search.vectors import StoredModel

T = TypeVar("T")

# A server must not try the network again for every query, nor give up for good.
_RETRY_SECONDS = 300


class ModelCache:
    """Loads each model once. Both methods raise ModelUnavailable."""

    def __init__(self, notify: Notify) -> None:
        keep_freed_memory()
        self._notify = notify
        self._locks = {"encoder": threading.Lock(), "reranker": threading.Lock()}
        self._held: dict[str, tuple[object, Any, float]] = {}

    def encoder(self, model: StoredModel) -> Encoder:
        return self._once("encoder", model, partial(self._checked, model))

    def reranker(self) -> Reranker:
        return self._once("reranker", None, partial(models.load_reranker, self._notify))

    def _checked(self, model: StoredModel) -> Encoder:
        encoder = models.load_encoder(model.name, self._notify)
        if not model.gave(probes.fingerprint(encoder)):
            raise ModelUnavailable(f"{model.name} is no longer the model that made this file's vectors")
        return encoder

    def _once(self, slot: str, key: object, load: Callable[[], T]) -> T:
        with self._locks[slot]:
            held_key, held, expiry = self._held.get(slot, (None, None, 0.0))
            if held_key != key or time.monotonic() >= expiry:
                try:
                    held, expiry = load(), float("inf")
                except ModelUnavailable as error:
                    held, expiry = str(error), time.monotonic() + _RETRY_SECONDS
                self._held[slot] = key, held, expiry
        if isinstance(held, str):
            raise ModelUnavailable(held)
        loaded: T = held
        return loaded

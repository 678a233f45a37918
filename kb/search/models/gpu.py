"""Embed on a GPU for as long as that works, and on the CPU from then on."""

import os
from collections.abc import Sequence

import numpy as np

from kb.search import models
from kb.search.arrays import Floats
from kb.search.models import Encoder, Notify, probes


class GpuEncoder:
    """Gives the CPU's vectors once the GPU has failed, and for each text that overflows its half precision."""

    def __init__(self, on_gpu: Encoder, on_cpu: Encoder, notify: Notify) -> None:
        self._on_gpu = on_gpu
        self._on_cpu = on_cpu
        self._notify = notify
        self.working = True

    def encode(self, texts: Sequence[str], *, query: bool = False) -> Floats:
        if self.working:
            try:
                vectors = self._on_gpu.encode(texts, query=query)
            # Drivers and kernels fail with any class of error.
            except Exception as error:
                self.working = False
                self._notify(_failure(models.cause_of(error)))
            else:
                broken = np.flatnonzero(~np.isfinite(vectors).all(axis=1))
                if len(broken):
                    vectors[broken] = self._on_cpu.encode([texts[at] for at in broken.tolist()], query=query)
                return vectors
        return self._on_cpu.encode(texts, query=query)


def load(name: str, on_cpu: Encoder, notify: Notify) -> GpuEncoder | None:
    """The model on a GPU, if there is one that gives the CPU's vectors and REVIEWKB_DEVICE is not `cpu`."""
    if os.environ.get("REVIEWKB_DEVICE", "").strip().lower() == "cpu":
        return None
    try:
        on_gpu = models.load_accelerated(name)
        if on_gpu is None:
            return None
        # torch also sees old cards for which it has no kernels, which shows only now.
        agreement = float(probes.fingerprint(on_gpu) @ probes.fingerprint(on_cpu))
    except Exception as error:
        notify(_failure(models.cause_of(error)))
        return None
    if not agreement >= probes.SAME_MODEL:
        notify(_failure(f"{name} gives other vectors there"))
        return None
    notify("Embedding on the GPU")
    return GpuEncoder(on_gpu, on_cpu, notify)


def _failure(cause: str) -> str:
    return f"The GPU failed ({cause}), so embedding goes on on the CPU"

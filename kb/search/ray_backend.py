"""Spread the embedding over a Ray cluster. Only this process touches the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

from kb.errors import KnowledgeBaseError, ModelUnavailable, UsageError
from kb.search import models
from kb.search.arrays import Floats
from kb.search.models import probes
from kb.search.models.gpu import load as load_on_gpu
from kb.search.vectors import StoredModel

Loader = Callable[[str, bool], models.Encoder]

_RETRIES = 10


def load(name: str, gpu: bool) -> models.Encoder:
    """A worker's encoder, on the one GPU or the one core that Ray has given it."""
    on_cpu = models.load_encoder(name, print, threads=1)
    return (load_on_gpu(name, on_cpu, print) if gpu else None) or on_cpu


def encode(
    address: str, model: StoredModel, batches: Iterator[dict[int, str]]
) -> Iterator[tuple[dict[int, str], Floats]]:
    """Each batch with its vectors, as they are finished. Ray gives a dead worker's batch to another."""
    with _connected(address) as ray:
        gpu = ray.cluster_resources().get("GPU", 0) >= 1
        # `max_calls=0` lets a GPU worker live on with its model loaded.
        task = ray.remote(num_gpus=int(gpu), max_retries=_RETRIES, max_calls=0)(_work)
        running: dict[Any, dict[int, str]] = {}
        while True:
            # Asked each time, since a cluster may grow. Two batches each keep the workers from idling.
            room = 2 * max(int(ray.cluster_resources().get("GPU" if gpu else "CPU", 1)), 1) - len(running)
            for batch in islice(batches, max(room, 0)):
                running[task.remote(load, model, gpu, list(batch.values()))] = batch
            if not running:
                return
            (done,), _ = ray.wait(list(running))
            yield running.pop(done), ray.get(done)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    if address == "local":
        raise UsageError("--ray takes the address of a running cluster; without it, all of this machine is used")
    try:
        import ray
    except ImportError:
        raise KnowledgeBaseError("--ray needs Ray: pip install ray") from None
    ours = not ray.is_initialized()
    try:
        if ours:
            ray.init(address, logging_level="ERROR", log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        raise KnowledgeBaseError(f"cannot reach Ray at {address}: {models.cause_of(error)}") from error
    try:
        yield ray
    except ray.exceptions.RayError as error:
        cause = models.cause_of(getattr(error, "cause", error))
        raise KnowledgeBaseError(f"a Ray worker failed, and the vectors so far are kept: {cause}") from error
    finally:
        if ours:
            ray.shutdown()


def _work(loader: Loader, model: StoredModel, gpu: bool, texts: list[str]) -> Floats:
    return _checked(loader, model, gpu).encode(texts)


@cache
def _checked(loader: Loader, model: StoredModel, gpu: bool) -> models.Encoder:
    encoder = loader(model.name, gpu)
    if not model.gave(probes.fingerprint(encoder)):
        raise ModelUnavailable(f"its {model.name} is not the same model as this machine's")
    return encoder

"""Models that turn text into vectors or judge a pair of texts.

sentence-transformers loads a model once, to export it. From then on ONNX Runtime runs it, which
starts in a fraction of the time. Everything heavy is imported only when it is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    from kb.search.arrays import Floats

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

Notify = Callable[[str], None]
Kind = Literal["encoder", "reranker"]


class Encoder(Protocol):
    def encode(self, texts: Sequence[str], *, query: bool = False) -> Floats:
        """A unit vector for each of at least one text."""


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """How well each text answers the query, as a logit."""


def full_name(name: str) -> str:
    """A folder's absolute path, or a model's name on the hub with its owner."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    return name if "/" in name else f"sentence-transformers/{name}"


def cause_of(error: BaseException) -> str:
    """The first line of a library's error."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def load_encoder(name: str, notify: Notify, threads: int | None = None) -> Encoder:
    """The model on the CPU. Raises ModelUnavailable."""
    from kb.search.models import exported

    if graph := exported.load(name, "encoder", notify, threads):
        return graph
    from kb.search.models.torch_backend import TorchEncoder

    return TorchEncoder(name, "cpu")


def load_accelerated(name: str) -> Encoder | None:
    """The model on a GPU, if there is one."""
    from kb.search.models.torch_backend import TorchEncoder, accelerator

    device = accelerator()
    return TorchEncoder(name, device) if device else None


def load_reranker(notify: Notify) -> Reranker:
    """The cross-encoder. Raises ModelUnavailable."""
    from kb.search.models import exported

    if graph := exported.load(RERANKER, "reranker", notify, None):
        return graph
    from kb.search.models.torch_backend import TorchReranker

    return TorchReranker(RERANKER)

"""The cache of exported models."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from kb.search import cache_paths
from kb.search.models import Kind, Notify
from kb.search.models.onnx_backend import OnnxModel

_FORMAT = 3
_UNEXPORTABLE = "runs-through-torch"


def load(name: str, kind: Kind, notify: Notify, threads: int | None) -> OnnxModel | None:
    """The model's export, made now if need be. None if it will not export, or there is nowhere to."""
    folder = cache_paths.cache_folder() / "models" / cache_paths.name_for(f"{_FORMAT} {kind} {_identity(name)}")
    if folder.is_dir():
        # ONNX Runtime and tokenizers raise plain Exception for a damaged file.
        with suppress(Exception):
            return _open(folder, threads)
        shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True)
    except OSError:
        notify(f"{folder.parent} cannot be written, so {name} starts slowly; REVIEWKB_CACHE names another place")
        return None
    notify(f"Preparing {name}; this is done once")
    with scratch:
        return _make(name, kind, Path(scratch.name, "export"), folder, threads)


def _make(name: str, kind: Kind, draft: Path, folder: Path, threads: int | None) -> OnnxModel | None:
    from kb.search.models.export import export

    try:
        draft.mkdir()
        if not export(name, kind, draft):
            shutil.rmtree(draft)
            draft.mkdir()
            (draft / _UNEXPORTABLE).touch()
    except OSError:
        return None
    # This fails if another process was first, whose export is as good.
    with suppress(OSError):
        draft = draft.rename(folder)
    return _open(draft, threads)


def _open(folder: Path, threads: int | None) -> OnnxModel | None:
    return None if (folder / _UNEXPORTABLE).exists() else OnnxModel(folder, threads)


def _identity(name: str) -> str:
    """The model's name; for a folder, the sizes and times of its files."""
    if not Path(name).is_dir():
        return name
    files = sorted(file for file in Path(name).rglob("*") if file.is_file())
    return repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])

"""Calling functions in other processes, while this one writes.

Not `multiprocessing`: that would run the caller's main module again, and leave orphans after a kill.
"""

import gc
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

# The one writer cannot keep more than this busy.
MOST_WORKERS = 3

T = TypeVar("T")


class Workers:
    """Results must be collected in the order in which their calls were handed in."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._handed_in = 0

    def hand_in(self, function: Callable[..., T], *arguments: Any, worth_a_process: bool = True) -> Callable[[], T]:
        """Start a call of a module's function that has no side effects. The result waits for its value.

        If there is no spare core, or the worker fails for any reason, the call is made here instead.
        """
        call = partial(function, *arguments)
        with suppress(OSError):
            if worth_a_process and len(self._workers) < min((os.cpu_count() or 1) - 1, MOST_WORKERS):
                self._workers.append(_Worker())
            if self._workers:
                self._handed_in += 1
                return self._workers[self._handed_in % len(self._workers)].hand_in(call, self._handed_in)
        return call

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="reviewkb-", ignore_cleanup_errors=True)
        search_path = [str(Path(__file__).parent.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._process = subprocess.Popen(
            # -P: a folder named `kb` where the user stands must not be taken for ours.
            [sys.executable, "-P", "-m", "kb.workers", self._folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path)},
        )

    def hand_in(self, call: Callable[[], T], number: int) -> Callable[[], T]:
        # Data goes through files in a private folder, since a pipe would hold up whichever side is ahead.
        path = Path(self._folder.name, str(number))
        path.write_bytes(pickle.dumps(call))
        assert self._process.stdin
        self._process.stdin.write(f"{number}\n".encode())
        return lambda: self._collect(path, call)

    def _collect(self, path: Path, call: Callable[[], T]) -> T:
        assert self._process.stdout
        if not self._process.stdout.readline():
            return call()
        result: T = pickle.loads(path.read_bytes())
        path.unlink()
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()


def _serve(folder: Path) -> None:
    """Answer each file that standard input names with the result of the call in it."""
    # Ctrl-C is for the parent to handle; we end when it closes the pipe, or dies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)
    try:
        for line in sys.stdin:
            path = folder / line.strip()
            path.write_bytes(pickle.dumps(pickle.loads(path.read_bytes())()))
            print(flush=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))

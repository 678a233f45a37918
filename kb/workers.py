"""Calling functions in other processes, while this one writes.

Not `multiprocessing`: that would run the caller's main module again, and leave orphans after a kill.
Nor loky, whose calls the writer cannot take back: on two cores ingest took a tenth more CPU and a third more memory.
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
from typing import Any, Generic, TypeVar

# The one writer cannot keep more than this busy.
MOST_WORKERS = 3

T = TypeVar("T")


def processes() -> int:
    """How many processes share the work, this one included."""
    return min(os.cpu_count() or 1, 1 + MOST_WORKERS)


class Workers:
    """A pool of worker processes.

    This process is one of them: rather than wait for a result, it takes back calls that none has begun.
    """

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._workers: list[_Worker] = []
        self._queued: list[_Job[Any]] = []
        self._handed_in = 0

    def hand_in(self, function: Callable[..., T], *arguments: Any, worth_a_process: bool = True) -> Callable[[], T]:
        """Start a call of a module's function that has no side effects. Call the result, once, for its value.

        If there is no spare core, or the worker fails for any reason, the call is made here instead.
        """
        call = partial(function, *arguments)
        with suppress(OSError):
            if worth_a_process and len(self._workers) < processes() - 1:
                self._workers.append(_Worker(self._niceness))
            if self._workers:
                self._handed_in += 1
                job = self._workers[self._handed_in % len(self._workers)].hand_in(call, self._handed_in)
                self._queued.append(job)
                return partial(self._collect, job)
        return call

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _collect(self, job: "_Job[T]") -> T:
        if job in self._queued:
            self._queued.remove(job)
            job.take_back()
        while self._queued and not job.is_done():
            self._queued.pop(0).take_back()
        return job.result()


class _Job(Generic[T]):
    """One call, handed to a worker.

    Data goes through files in a private folder, since a pipe would hold up whichever side is ahead.
    """

    def __init__(self, call: Callable[[], T], path: Path, wait: Callable[[], bool]) -> None:
        self._call, self._path, self._wait = call, path, wait
        self._answer = path.with_suffix(".answer")
        self._made_here: list[T] = []

    def take_back(self) -> None:
        """Make the call here, unless the worker has claimed its file."""
        try:
            self._path.unlink()
        except OSError:
            return
        self._made_here.append(self._call())

    def is_done(self) -> bool:
        return bool(self._made_here) or self._answer.exists()

    def result(self) -> T:
        if self._made_here:
            return self._made_here[0]
        if not self._wait():
            return self._call()
        result: T = pickle.loads(self._answer.read_bytes())
        self._answer.unlink()
        return result


class _Worker:
    def __init__(self, niceness: int) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="reviewkb-", ignore_cleanup_errors=True)
        self._answered = 0
        search_path = [str(Path(__file__).parent.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._process = subprocess.Popen(
            # -P: a folder named `kb` where the user stands must not be taken for ours.
            [sys.executable, "-P", "-m", "kb.workers", self._folder.name, str(niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path)},
        )

    def hand_in(self, call: Callable[[], T], number: int) -> _Job[T]:
        path = Path(self._folder.name, str(number))
        with path.open("wb") as file:
            pickle.dump(call, file)
        assert self._process.stdin
        self._process.stdin.write(f"{number}\n".encode())
        return _Job(call, path, partial(self._wait, number))

    def _wait(self, number: int) -> bool:
        """For a call that it has claimed, in the order of their numbers. False if it died or said something else."""
        assert self._process.stdout
        while self._answered < number and (line := self._process.stdout.readline().strip()).isdigit():
            self._answered = int(line)
        return self._answered >= number

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()


def _serve(folder: Path) -> None:
    """Answer each file that standard input names, and that is still there, with the result of the call in it."""
    # Ctrl-C is for the parent to handle; we end when it closes the pipe, or dies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)
    answers, sys.stdout = sys.stdout, sys.stderr
    try:
        for number in map(str.strip, sys.stdin):
            try:
                claimed = (folder / number).replace(folder / "claimed")
            except FileNotFoundError:
                continue
            (folder / f"{number}.answer").write_bytes(pickle.dumps(pickle.loads(claimed.read_bytes())()))
            print(number, file=answers, flush=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(int(sys.argv[2]))
    _serve(Path(sys.argv[1]))

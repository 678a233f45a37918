"""Parsing in other processes, while this one writes.

Not `multiprocessing`: that would run the caller's main module again, and leave orphans after a kill.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

import ingest
from ingest.batches import Parsed, Task, parse_all

# The one writer cannot keep more than this busy.
MOST_WORKERS = 3


class Workers:
    """Results must be collected in the order in which their tasks were handed in."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._handed_in = 0

    def hand_in(self, tasks: list[Task], worth_a_process: bool) -> Callable[[], list[Parsed]]:
        """Start on these tasks. The result is a function that waits for them."""
        with suppress(OSError):
            if worth_a_process and len(self._workers) < min((os.cpu_count() or 1) - 1, MOST_WORKERS):
                self._workers.append(_Worker())
            if self._workers:
                self._handed_in += 1
                return self._workers[self._handed_in % len(self._workers)].hand_in(tasks, self._handed_in)
        return lambda: parse_all(tasks)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="reviewkb-", ignore_cleanup_errors=True)
        search_path = [
            str(Path(ingest.__file__).parent.parent),
            *filter(None, [os.environ.get("PYTHONPATH")]),
        ]
        self._process = subprocess.Popen(
            # -P: a folder named `ingest` where the user stands must not be taken for ours.
            [sys.executable, "-P", "-m", "ingest.batches", self._folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path)},
        )

    def hand_in(self, tasks: list[Task], number: int) -> Callable[[], list[Parsed]]:
        # Data goes through files, since a pipe would hold up whichever side is ahead.
        path = Path(self._folder.name, str(number))
        path.write_bytes(msgspec.msgpack.encode(tasks))
        assert self._process.stdin
        self._process.stdin.write(f"{number}\n".encode())
        return lambda: self._collect(path, tasks)

    def _collect(self, path: Path, tasks: list[Task]) -> list[Parsed]:
        assert self._process.stdout
        if not self._process.stdout.readline():  # it has died, maybe of a full temporary folder
            return parse_all(tasks)
        results = msgspec.msgpack.decode(path.read_bytes(), type=list[Parsed])
        path.unlink()
        return results

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()

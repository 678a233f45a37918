"""Time and memory of a whole command."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

REVIEWKB = [sys.executable, "-m", "kb"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s, {self.cpu:6.1f} s of CPU, {self.megabytes:4.0f} MB of memory"


def cost(command: list[str], env: dict[str, str] | None = None) -> Cost:
    """Wall time; and CPU time and the peak of resident memory, both summed over the command and its children."""
    began, before, peak = time.perf_counter(), os.times(), 0
    process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            code = process.wait(min(0.02 + (time.perf_counter() - began) / 10, 0.25))
            break
        except (psutil.TimeoutExpired, psutil.NoSuchProcess):
            continue
    if code:
        raise SystemExit(f"{' '.join(command)} ended with {code}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - began, peak / 1e6, cpu)


def ingest(program: list[str], source: Path, db: Path) -> Cost:
    """The cost of `ingest --no-embed`, run with this release's or another's command."""
    return cost([*program, "ingest", str(source), "--no-embed", "--db", str(db)])

"""Time and memory of a whole command."""

import subprocess
import sys
import time
from dataclasses import dataclass

import psutil

REVIEWKB = [sys.executable, "-m", "kb"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost(command: list[str], env: dict[str, str] | None = None) -> Cost:
    """Wall time, and the peak of resident memory summed over the command and its children."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            code = process.wait(0.25)
            break
        except (psutil.TimeoutExpired, psutil.NoSuchProcess):
            continue
    if code:
        raise SystemExit(f"{' '.join(command)} ended with {code}")
    return Cost(time.perf_counter() - began, peak / 1e6)

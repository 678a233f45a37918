"""Taking many items through the same steps, one step at a time.

A step's code and patterns then stay in the processor's caches, which is faster than one item after another.
"""

from collections.abc import Generator, Sequence
from typing import TypeVar

T = TypeVar("T")
# A job that yields between its steps, and returns its result.
Steps = Generator[None, None, T]


def run_all(jobs: Sequence[Steps[T]]) -> list[T]:
    """The result of each job. All take their first step, then all their second, and so on."""
    results: dict[int, T] = {}
    running = dict(enumerate(jobs))
    while running:
        for index, job in list(running.items()):
            try:
                next(job)
            except StopIteration as end:
                results[index] = end.value
                del running[index]
    return [results[index] for index in range(len(jobs))]


def run(job: Steps[T]) -> T:
    """The result of a job by itself."""
    return run_all([job])[0]

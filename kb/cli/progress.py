"""Showing how far a job has come, how fast it goes and how long is left."""

import time
from datetime import timedelta

import click

from kb.cli.console import console
from kb.progress import Reporter
from kb.render.text import safe


class _TimedReporter(Reporter):
    """Shows at intervals the current task, and how far the whole job has come."""

    interval: float

    def __init__(self) -> None:
        self._task: str | None = None
        self._job_began = self._began = time.monotonic()
        self._shown = self._began - self.interval * 0.8
        self._first = 0
        self._has_steps = False
        self._left: float | None = None
        self._share = 0.0

    def remaining(self, seconds: float | None) -> None:
        self._has_steps, self._left = True, seconds

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        now = time.monotonic()
        if task != self._task:
            self._task, self._began, self._first = task, now, done
        if now - self._shown < self.interval or now == self._began:
            return
        self._shown = now
        rate = max(done - self._first, 0) / (now - self._began)
        left = max(total - done, 0) / rate if total and rate and not self._has_steps else self._left
        text = figures(done, total, unit, rate)
        if left is not None:
            elapsed = now - self._job_began
            # A forecast that grows holds the bar still, and does not move it back.
            self._share = max(self._share, min(elapsed / (elapsed + left), 0.99))
            text = f"{text}; {self._share:.0%} of all, {timedelta(seconds=round(left))} left"
        self._show(safe(task), self._share, text)

    def _show(self, task: str, share: float, text: str) -> None:
        raise NotImplementedError

    def notice(self, line: str) -> None:
        console(stderr=True).print(safe(line))

    def close(self) -> None:
        """Leave the screen clean."""


class Lines(_TimedReporter):
    interval = 10.0

    def _show(self, task: str, share: float, text: str) -> None:
        click.echo(f"{task}: {text}", err=True)


class Bar(_TimedReporter):
    interval = 0.2

    def __init__(self) -> None:
        from rich.progress import BarColumn, Progress, TextColumn

        super().__init__()
        columns = [
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            TextColumn("{task.fields[text]}"),
        ]
        self._bar = Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)
        self._row = self._bar.add_task("", total=None, text="")

    def _show(self, task: str, share: float, text: str) -> None:
        self._bar.update(self._row, description=task[:40], completed=share, total=1 if share else None, text=text)
        self._bar.start()

    def notice(self, line: str) -> None:
        # A notice comes before a wait, through which the line would go on naming a step that is over.
        self._bar.stop()
        super().notice(line)

    def close(self) -> None:
        self._bar.stop()


def figures(done: int, total: int | None, unit: str, rate: float) -> str:
    """Such as "12 of 77 MB, 9.5/s": short, since the whole line must fit 80 columns."""
    scale, unit = (1e6, "MB") if unit == "bytes" else (1, unit)
    amount = f"{done / scale:,.0f}" + (f" of {total / scale:,.0f}" if total else "")
    decimals = int(rate / scale < 100)
    return f"{amount} {unit}, {rate / scale:,.{decimals}f}/s"

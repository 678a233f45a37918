"""Showing how far a job has come, how fast it goes and how long is left."""

import time
from datetime import timedelta

import click

from kb.cli.console import console
from kb.progress import Reporter
from kb.render.text import safe


class _Meter(Reporter):
    """Measures the current task, and shows it at intervals."""

    interval: float

    def __init__(self) -> None:
        self._task: str | None = None
        self._began = self._shown = 0.0
        self._first = 0

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        now = time.monotonic()
        if task != self._task:
            self._task, self._began, self._shown, self._first = task, now, now - self.interval * 0.8, done
        if now - self._shown >= self.interval:
            self._shown = now
            rate = max(done - self._first, 0) / (now - self._began)
            self._show(safe(task), done, total, figures(done, total, unit, rate))

    def _show(self, task: str, done: int, total: int | None, text: str) -> None:
        raise NotImplementedError

    def notice(self, line: str) -> None:
        console(stderr=True).print(safe(line))

    def close(self) -> None:
        """Leave the screen clean."""


class Lines(_Meter):
    interval = 10.0

    def _show(self, task: str, done: int, total: int | None, text: str) -> None:
        click.echo(f"{task}: {text}", err=True)


class Bar(_Meter):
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

    def _show(self, task: str, done: int, total: int | None, text: str) -> None:
        self._bar.update(self._row, description=task[:40], completed=done, total=total or done * 2, text=text)
        self._bar.start()

    def close(self) -> None:
        self._bar.stop()


def figures(done: int, total: int | None, unit: str, rate: float) -> str:
    """Such as "12 of 77 MB, 9.5 MB/s, 0:00:07 left"."""
    scale, unit = (1e6, "MB") if unit == "bytes" else (1, unit)
    amount = f"{done / scale:,.0f}" + (f" of {total / scale:,.0f}" if total else "")
    left = f", {timedelta(seconds=round(max(total - done, 0) / rate))} left" if total and rate else ""
    return f"{amount} {unit}, {rate / scale:,.1f} {unit}/s{left}"

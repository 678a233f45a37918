"""Made-up examples of the plain cases.

Real labels hold each plain way of saying a thing only a few times, and in one community's habits.
"""

import random
from pathlib import Path

from kb.derive.verdicts import Exchange, StanceInput, Turn

# Who says what kind of line, and what comes of it. "A" is the change's author.
_PLOTS = {
    "accepted": (
        "R:request A:yield",
        "R:question A:yield",
        "R:request A:yield R:cheer",
        "R:request A:refuse R:insist A:yield",
        "R:request A:ask-back R:insist A:yield",
    ),
    "declined": (
        "R:request A:refuse",
        "R:request A:refuse R:relent",
        "R:request S:refuse R:relent",
        "R:request R:relent",
    ),
    "deferred": ("R:request A:postpone", "R:request A:postpone R:relent", "R:request A:refuse R:allow-later"),
    "answered": (
        "R:question A:explain",
        "R:question S:explain",
        "R:question A:explain R:relent",
    ),
    "open": (
        "R:request A:ask-back",
        "R:request A:refuse R:insist",
        "R:request A:yield R:reopen",
        "R:question A:explain R:insist",
        "R:request S:second",
    ),
}
_STANCES = ("concept", "reject", "changes", "approve")


def threads() -> list[tuple[Exchange, str]]:
    """For each plot, one thread for every line that can end it or be its first reply."""
    lines, chance = _lines(), random.Random(0)
    found = []
    for label, plots in _PLOTS.items():
        for plot in plots:
            parts = [part.split(":") for part in plot.split()]
            for number in range(max(len(lines[kind]) for _, kind in parts[1:])):
                texts = [lines[kind][number % len(lines[kind])] for _, kind in parts]
                texts[0] = chance.choice(lines[parts[0][1]])
                turns = tuple(_turn(who, text) for (who, _), text in zip(parts, texts, strict=True))
                found.append((Exchange(turns=turns), label))
    return found


def messages() -> list[tuple[StanceInput, str]]:
    """Each line that takes a stance, as a comment and as a mail."""
    lines = _lines()
    return [
        (StanceInput(text=text, kind=kind), label)
        for label in _STANCES
        for text in lines[label]
        for kind in ("comment", "mail")
    ]


def first_remarks() -> list[tuple[Turn, str]]:
    """Each line that plainly is one kind of point."""
    lines = _lines()
    return [(_turn("R", text), label) for label in ("question", "nit", "remark") for text in lines[label]]


def _turn(who: str, text: str) -> Turn:
    return Turn(text=text, role="author" if who == "A" else "reviewer", speaker=who)


def _lines() -> dict[str, list[str]]:
    sections = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n\n[")[1:]
    return {name: body.splitlines() for name, _, body in (section.partition("]\n") for section in sections)}

"""A linear classifier over named features, read from a table of whole-number weights."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources
from operator import itemgetter

# The weights are logits times this.
SCALE = 100
# Every example has this feature; its weights are the intercepts.
ALWAYS = "@always"


@dataclass(frozen=True)
class Model:
    labels: tuple[str, ...]
    weights: dict[str, tuple[int, ...]]

    def chances(self, features: Iterable[str]) -> dict[str, float]:
        """Each label's probability. Sums of whole numbers do not depend on the features' order."""
        rows = filter(None, map(self.weights.get, features))
        scores = list(map(sum, zip(self.weights[ALWAYS], *rows, strict=True)))
        top = max(scores)
        odds = [math.exp((score - top) / SCALE) for score in scores]
        total = sum(odds)
        return {label: value / total for label, value in zip(self.labels, odds, strict=True)}

    def weight(self, label: str, features: Iterable[str]) -> int:
        """How much the features speak for the label."""
        return sum(map(itemgetter(self.labels.index(label)), filter(None, map(self.weights.get, features))))

    def table(self) -> str:
        """The text that `load` reads."""
        rows = [("feature", *self.labels), *((name, *row) for name, row in sorted(self.weights.items()))]
        return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@cache
def load(package: str) -> Model:
    """The model in a package's `weights.tsv`."""
    text = resources.files(package).joinpath("weights.tsv").read_text("utf-8")
    head, *rows = (line.split("\t") for line in text.splitlines())
    return Model(tuple(head[1:]), {row[0]: tuple(map(int, row[1:])) for row in rows})

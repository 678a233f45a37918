"""A linear classifier over named features, read from a table of whole-number weights."""

import math
import struct
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import resources

from kb.text import ngrams, quoting
from kb.text.ngrams import Feature
from kb.text.phrases import Sentence

# The weights are logits times this.
SCALE = 100
# Every example has this feature; its weights are the intercepts.
ALWAYS = "@always"

_BITS = 32
_HALF = 1 << (_BITS - 1)


class Classifier:
    """A multinomial logistic regression over named features.

    Each feature's weights are packed into one integer, so that a single `sum` scores all labels.
    """

    def __init__(self, labels: Sequence[str], weights: Mapping[str, Iterable[int]]) -> None:
        self._shifts = {label: index * _BITS for index, label in enumerate(labels)}
        self._packed = {_feature(name): self._pack(row) for name, row in weights.items()}
        # Keeps every field positive, so that none borrows from the next.
        self._zero = self._pack([_HALF] * len(labels))
        self._fields = struct.Struct(f"<{len(labels)}I")

    def probabilities(self, features: Iterable[Feature]) -> dict[str, float]:
        """Each label's probability. Sums of whole numbers do not depend on the features' order."""
        packed = self._sum(features) + self._packed[ALWAYS]
        scores = self._fields.unpack(packed.to_bytes(self._fields.size, "little"))
        top = max(scores)
        odds = [math.exp((score - top) / SCALE) for score in scores]
        total = sum(odds)
        return {label: value / total for label, value in zip(self._shifts, odds, strict=True)}

    def weight(self, label: str, features: Iterable[Feature]) -> int:
        """How much the features speak for the label."""
        return (self._sum(features) >> self._shifts[label]) % (1 << _BITS) - _HALF

    def best_sentence(self, label: str, text: Sequence[Sentence]) -> str | None:
        """The sentence that speaks most for the label, among those that say something."""
        found = [sentence for sentence in text if quoting.has_content(sentence.text)] or text if text[1:] else text
        if len(found) < 2:
            return found[0].text if found else None
        return max(found, key=lambda sentence: self.weight(label, ngrams.of([sentence]))).text

    def table(self) -> str:
        """The text that `load` reads."""
        rows = [
            (ngrams.name(feature), *(str(self.weight(label, [feature])) for label in self._shifts))
            for feature in sorted(self._packed, key=ngrams.name)
        ]
        return "".join("\t".join(row) + "\n" for row in [("feature", *self._shifts), *rows])

    def _pack(self, row: Iterable[int]) -> int:
        return sum(map(int.__lshift__, row, self._shifts.values()))

    def _sum(self, features: Iterable[Feature]) -> int:
        return sum(filter(None, map(self._packed.get, features)), self._zero)


@cache
def load(package: str) -> Classifier:
    """The model in a package's `weights.tsv`."""
    text = resources.files(package).joinpath("weights.tsv").read_text("utf-8")
    head, *rows = (line.split("\t") for line in text.splitlines())
    return Classifier(head[1:], {row[0]: map(int, row[1:]) for row in rows})


def _feature(name: str) -> Feature:
    # Interned, as a text's words are, a word is known without comparing its letters.
    first, _, second = name.partition(" ")
    return (sys.intern(first), sys.intern(second)) if second else sys.intern(first)

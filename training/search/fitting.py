"""A listwise softmax model: each query's right proposal should stand out among its candidates."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from kb.search.arrays import Floats
from training.search.examples import Example

BASE = "best_message"
# Pointers and successors' titles are often about something else than the discussion that they lead to.
_KIND_WEIGHTS = {"report": 1, "model-written": 1, "successor": 0.5, "pointer": 0.5}
_FULL_KIND = 100
# The chance that a query is noise, which keeps hopeless ones from pulling at the weights.
_NOISE = 0.01
_PENALTY = 0.03


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Weights beside the best message's 1. They are kept positive and small: free ones did not travel."""
    examples = [each for each in examples if each.right.any()]
    names = list(examples[0].features)
    kinds = Counter(each.case.kind for each in examples)
    shares = np.array([_KIND_WEIGHTS[each.case.kind] / max(kinds[each.case.kind], _FULL_KIND) for each in examples])
    shares /= shares.sum()
    blocks = [np.column_stack([each.features[name] for name in names]) for each in examples]
    values = np.vstack([block - block.mean(axis=0) for block in blocks])
    spreads = values.std(axis=0) + 1e-9
    values /= spreads
    queries = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    right = np.concatenate([each.right for each in examples])
    penalties = np.array([_PENALTY * (name != BASE) for name in names])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(values @ weights)
        probabilities = odds / np.bincount(queries, odds)[queries]
        found = np.bincount(queries, probabilities * right)
        slopes = (shares / (found + _NOISE))[queries] * probabilities * (found[queries] - right)
        return -shares @ np.log(found + _NOISE) + penalties @ weights**2, values.T @ slopes + 2 * penalties * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=[(0, 20)] * len(names)).x / spreads
    return {name: round(float(each / weights[names.index(BASE)]), 3) for name, each in zip(names, weights, strict=True)}


def rank(example: Example, weights: Mapping[str, float]) -> float:
    """The place of the right proposal, or infinity."""
    if not example.right.any():
        return np.inf
    scores = np.sum([weight * example.features[name] for name, weight in weights.items()], axis=0)
    return 1 + len(set(example.proposals[scores > scores[example.right].max()]))

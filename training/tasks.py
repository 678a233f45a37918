"""The three things to learn: for each, its examples, what the model sees of them, and its judge."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic

from kb.derive import outcomes, points, stances
from kb.derive.outcomes import features as thread_features
from kb.derive.stances import features as message_features
from kb.derive.stances import forms
from kb.derive.verdicts import Exchange, StanceInput, Verdict
from kb.text import ngrams, phrases
from kb.text.classifier import Classifier
from kb.text.ngrams import Feature
from training import examples, fitting, invented
from training.examples import Example, Subject

# What these count for, beside a clear real example.
_CLOSE_CALL = 0.6
_INVENTED = 0.6


@dataclass(frozen=True)
class Task(Generic[Subject]):
    name: str
    read: Callable[[sqlite3.Connection, str], Iterator[Example[Subject]]]
    invent: Callable[[], list[tuple[Subject, str]]]
    # None for an example that rules decide, and that the model therefore never meets.
    features: Callable[[Subject], set[Feature] | None]
    judge: Callable[[Subject, Classifier], Verdict]
    recipe: fitting.Recipe

    def train(self, labelled: Sequence[Example[Subject]]) -> Classifier:
        """The model that these examples give."""
        real = [(one.subject, one.label, 1.0 if one.is_clear else _CLOSE_CALL) for one in labelled]
        made_up = [(subject, label, _INVENTED) for subject, label in self.invent()]
        seen = [(self.features(subject), label, weight) for subject, label, weight in real + made_up]
        features, labels, weights = zip(*(row for row in seen if row[0]), strict=True)
        return fitting.fit([set(map(ngrams.name, each or ())) for each in features], labels, weights, self.recipe)


def _of_message(message: StanceInput) -> set[Feature] | None:
    text = phrases.read(message.text)
    if message.role != "reviewer" or message.action or any(forms.verdicts(message, text)):
        return None
    return message_features.of(message, text)


def _of_thread(exchange: Exchange) -> set[Feature] | None:
    if len(exchange.turns) < 2:
        return None
    return thread_features.of(exchange, [phrases.read(turn.text) for turn in exchange.turns])


STANCES = Task(
    "stances",
    examples.messages,
    invented.messages,
    cache(_of_message),
    stances.judge,
    fitting.Recipe(0.3, 0.4, {"changes": 0.3, "reject": 0.25, "concept": 0.5, "approve": 0.8, "applied": 0.8}),
)
OUTCOMES = Task(
    "outcomes",
    examples.threads,
    invented.threads,
    cache(_of_thread),
    outcomes.judge,
    fitting.Recipe(0.17, 0.65, {"accepted": 0.2, "deferred": 0.65}),
)
POINTS = Task(
    "points",
    examples.first_remarks,
    invented.first_remarks,
    cache(points.features),
    points.judge,
    fitting.Recipe(0.8, 0.55, {}),
)

"""Shortlist the allowed messages by words and by meaning, and put them in one order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.search.arrays import Floats, Ints, Mask, about_highest, distinct, find
from kb.search.catalog.tables import Catalog
from kb.search.ranking.dense import DenseScorer, Nearness
from kb.search.ranking.keywords import KeywordScorer
from kb.search.ranking.weights import Weights

_BY_WORDS = 400
# From this many characters on, a message says as much as it needs to.
_SUBSTANTIAL = 300
_STRETCH = 0.25
_ORDINARY_FROM = 150
_REPEATS_AMONG = 200
_SAME_TEXT = 0.95


class Ranking(NamedTuple):
    """Messages, best first. `which` is the nearest passage of each, or -1; `nearness` is that passage's."""

    messages: Ints
    scores: Floats
    which: Ints
    nearness: Floats
    # The part of each score that is for the query's words.
    by_words: Floats
    # In a search by discussion, the score of each message's discussion.
    discussion_scores: Floats

    def take(self, places: Ints | Mask) -> "Ranking":
        return Ranking._make(column[places] for column in self)


@dataclass(frozen=True)
class Signals:
    """One query's keyword and dense scorers, and their fusion. Either may be missing."""

    catalog: Catalog
    keywords: KeywordScorer | None
    meaning: DenseScorer | None
    weights: Weights

    @property
    def perfect(self) -> float:
        """About the score of a message that is the query itself."""
        weights = self.weights
        by_words, by_meaning = 1 + weights.discussion_words, weights.meaning + weights.best_passage
        return weights.substance + by_words * bool(self.keywords) + by_meaning * bool(self.meaning)

    def rank(self, allowed: Mask, also: Ints | None = None) -> Ranking:
        """The allowed messages that are worth scoring, and those in `also`, best first."""
        messages = self._shortlist(allowed)
        if also is not None:
            messages = distinct(np.concatenate([messages, also]))
        scores = self._prior(messages)
        ranking, vectors = unscored(messages), None
        if self.keywords:
            ranking = ranking._replace(by_words=self._by_words(self.keywords, messages))
            scores += ranking.by_words
        if self.meaning:
            near = self.meaning.measure(messages, self.weights.heading_vector)
            scores += self._by_meaning(near)
            ranking, vectors = ranking._replace(which=near.which, nearness=near.passage), near.vectors
        scores += self.weights.opening * self._lead_of_opening(messages, scores)
        first = self.catalog.top(messages, scores, _REPEATS_AMONG)
        scores[first] -= self.weights.repeat * self._repeats(
            messages[first], None if vectors is None else vectors[first]
        )
        return ordered(self.catalog, ranking, scores)

    def _shortlist(self, allowed: Mask) -> Ints:
        if self.meaning and np.count_nonzero(allowed) <= _BY_WORDS:
            return np.flatnonzero(allowed)
        lists: list[Ints] = [np.zeros(0, int)]
        if self.keywords:
            having = about_highest(self.keywords.rough, allowed, _BY_WORDS, above=0)
            lists.append(having[self.catalog.top(having, self.keywords.rough[having], _BY_WORDS)])
        if self.meaning:
            lists.append(self.meaning.shortlist(allowed))
        return distinct(np.concatenate(lists))

    def _prior(self, messages: Ints) -> Floats:
        """What speaks for a message whatever the query. One that opens a subject is never a mere "Done"."""
        catalog, weights = self.catalog, self.weights
        heads = catalog.messages["head"][messages]
        substance = np.where(heads == messages, 1, np.minimum(catalog.messages["length"][messages] / _SUBSTANTIAL, 1))
        passages = catalog.passage_count(messages)
        prior: Floats = (
            weights.substance * np.sqrt(substance)
            - weights.long_message * np.log(np.maximum(passages, 1))
            - weights.long_discussion * np.log(catalog.under_heading[heads])
        )
        return prior

    def _by_words(self, keywords: KeywordScorer, messages: Ints) -> Floats:
        own = keywords.scores(messages)
        # Where even the best message has few of the words, differences in words are stretched a little.
        own /= own.max(initial=1e-9) ** _STRETCH
        whole = keywords.by_discussion[self.catalog.messages["discussion"][messages]]
        scores: Floats = own + self.weights.discussion_words * whole
        return scores

    def _by_meaning(self, near: Nearness) -> Floats:
        return near.with_stand_ins(self.weights.meaning * near.whole + self.weights.best_passage * near.passage)

    def _lead_of_opening(self, messages: Ints, scores: Floats) -> Floats:
        """For each answer, how far the message that opened its subject stands out."""
        heads = self.catalog.messages["head"][messages]
        places, listed = find(messages, heads)
        ordinary = np.sort(scores)[-_ORDINARY_FROM:][:1]
        lead: Floats = np.maximum(scores[places] - ordinary, 0) * (listed & (heads != messages))
        return lead

    def _repeats(self, messages: Ints, vectors: Floats | None) -> Mask:
        """Which of these, in order, say again what an earlier one said."""
        rows, places = self.catalog.own_passages(messages)
        texts = np.zeros(len(messages), np.int64)
        np.add.at(texts, places, self.catalog.passages["key"][rows])
        same = (texts[:, None] == texts) & (texts != 0)
        if vectors is not None:
            same |= np.vecdot(vectors[:, None], vectors) >= _SAME_TEXT
        repeats: Mask = np.tril(same, -1).any(axis=1)
        return repeats


def unscored(messages: Ints) -> Ranking:
    count = len(messages)
    return Ranking(messages, np.zeros(count), np.full(count, -1), np.zeros(count), np.zeros(count), np.zeros(count))


def ordered(catalog: Catalog, ranking: Ranking, scores: Floats) -> Ranking:
    """The same messages, by new scores."""
    return ranking._replace(scores=scores).take(catalog.top(ranking.messages, scores, len(scores)))

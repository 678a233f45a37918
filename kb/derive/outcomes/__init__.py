"""What came of the point that a thread raises, by its words. `structure` adds what happened to the change."""

from collections.abc import Sequence

from kb.derive.outcomes import features
from kb.derive.verdicts import PLAIN, WEAK, Exchange, Turn, Verdict
from kb.text import classifier, phrases
from kb.text.classifier import Classifier
from kb.text.phrases import Sentence

__all__ = ["Exchange", "Turn", "Verdict", "judge"]

_SURE = 0.6
# A lone remark ends its own thread only if it says so.
_RETRACTING_WORDS = ("never", "nvm", "disregard")


def judge(exchange: Exchange, model: Classifier | None = None) -> Verdict:
    """The thread's outcome, with the turn and the sentence that show it."""
    if len(exchange.turns) < 2:
        return _lone(exchange)
    model = model or classifier.load(__name__)
    texts = [phrases.read(turn.text) for turn in exchange.turns]
    probabilities = model.probabilities(features.of(exchange, texts))
    label = max(probabilities, key=probabilities.__getitem__)
    if label != "open":
        turn, sentence = _evidence(exchange, texts, model, label)
        if probabilities[label] >= _SURE and sentence:
            return Verdict(label, "prose", sentence, turn, PLAIN, probabilities[label])
        return Verdict(label, "inferred", sentence, turn, WEAK, probabilities[label])
    return Verdict("open", probability=probabilities[label])


def _lone(exchange: Exchange) -> Verdict:
    for turn in exchange.turns:
        by_author = turn.role == "author"
        if by_author or any(map(turn.text.lower().__contains__, _RETRACTING_WORDS)):
            for sentence in phrases.read(turn.text):
                if by_author and sentence.opens_with("done") and len(sentence.words) < 10:
                    return Verdict("accepted", "prose", sentence.text, 0, WEAK)
                if sentence.affirms("never-mind"):
                    return Verdict("declined", "prose", sentence.text, 0, PLAIN)
    return Verdict("open")


def _evidence(
    exchange: Exchange, texts: Sequence[Sequence[Sentence]], model: Classifier, label: str
) -> tuple[int, str | None]:
    """The turn and the sentence that weigh most for the label. An answer is the reply that gave it."""
    who = features.parties(exchange)
    turns = list(features.decisive(who))
    if label == "answered":
        turns = [index for index in range(1, len(who)) if who[index] != who[0]][:1] or turns
    elif label == "declined" and who[turns[0]] == features.AUTHOR:
        # The author's reason says more than the reviewer's "fair enough".
        turns = turns[:1]
    found = [(index, sentence) for index in turns for sentence in texts[index]]
    if not found:
        return turns[0], None
    if len(found) > 1:
        found = [max(found, key=lambda at: model.weight(label, features.of_reply(at[1], who[at[0]])))]
    return found[0][0], found[0][1].text

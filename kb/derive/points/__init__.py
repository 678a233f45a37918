"""What kind of point a thread's first remark raises: a `request`, a `nit`, a `question` or a mere `remark`."""

import re

from kb.derive.verdicts import Turn, Verdict
from kb.text import classifier, ngrams, phrases
from kb.text.classifier import Model

# The kinds that ask for a change.
ASKING = ("request", "nit")
_CALLED_A_NIT = re.compile(
    r"\W*(?:\w+[ -])?[µu]?nit(?:s|pick)?\b|\W*(?:optional|non-?blocking|minor|typo)\s*[:,.)*]", re.I
)


def judge(turn: Turn, model: Model | None = None) -> Verdict:
    """The kind of point, with the sentence that shows it best."""
    if not turn.text.strip():
        return Verdict("remark")
    model = model or classifier.load(__name__)
    chances = model.chances(features(turn))
    label = "nit" if _CALLED_A_NIT.match(turn.text) else max(chances, key=chances.__getitem__)
    # A nit is quoted by what it asks for, and not by its apology.
    sentence = model.weightiest("request" if label == "nit" else label, phrases.read(turn.text))
    return Verdict(label, "prose", sentence, 0, probability=chances[label])


def features(turn: Turn) -> set[str]:
    """The remark's words, cues and shape, how its sentences open, and whether the change's author wrote it."""
    text = phrases.read(turn.text)
    found = {f"@{turn.role}", *ngrams.shape(turn.text, text)}
    for sentence in text:
        found.update(ngrams.of(sentence))
        if sentence.asks:
            found.update(("@asks", *ngrams.marked(sentence.pairs[:2], "asks")))
    if text:
        found.update(ngrams.marked(ngrams.cues(text[0]) + text[0].pairs[:1], "opens"))
    return found

"""What the model of stances sees of a message."""

from collections.abc import Sequence

from kb.derive.verdicts import Said
from kb.text import ngrams
from kb.text.phrases import Sentence


def of(said: Said, text: Sequence[Sentence]) -> set[str]:
    """The message's words and cues, its shape, and where it was said."""
    place = said.kind if said.kind in ("inline", "mail") else "forge"
    found = {f"@{place}", *ngrams.shape(said.text, text)}
    if not said.on_change:
        found.add("@no-change")
    if said.in_exchange:
        found.add(f"@{place}-exchange")
    if said.follows:
        found.add(f"@after-{said.follows}")
    if said.quote:
        found.add("@quotes-diff" if "\n+" in said.quote or said.quote[0] == "+" else f"@{place}-quote")
    for sentence in text:
        found.update(of_sentence(sentence))
    if text:
        found.update(ngrams.marked(ngrams.cues(text[0]), "opens"))
    return found


def of_sentence(sentence: Sentence) -> list[str]:
    """The features of one sentence."""
    return ngrams.cues(sentence) + sentence.words + sentence.pairs

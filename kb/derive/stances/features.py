"""What the model of stances sees of a message."""

from collections.abc import Sequence

from kb.derive.verdicts import StanceInput
from kb.text import ngrams
from kb.text.phrases import Sentence


def of(message: StanceInput, text: Sequence[Sentence]) -> set[str]:
    """The message's words and cues, its shape, and where it was said."""
    place = message.kind if message.kind in ("inline", "mail") else "forge"
    found = {f"@{place}", *ngrams.shape(message.text, text)}
    if not message.on_change:
        found.add("@no-change")
    if message.in_exchange:
        found.add(f"@{place}-exchange")
    if message.follows:
        found.add(f"@after-{message.follows}")
    if message.quote:
        found.add("@quotes-diff" if "\n+" in message.quote or message.quote[0] == "+" else f"@{place}-quote")
    for sentence in text:
        found.update(ngrams.of(sentence))
    if text:
        found.update(ngrams.marked(ngrams.cues(text[0]), "opens"))
    return found

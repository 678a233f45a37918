"""What the model of stances sees of a message."""

from collections.abc import Sequence

from kb.derive.verdicts import StanceInput
from kb.text import ngrams
from kb.text.ngrams import Feature
from kb.text.phrases import Sentence


def of(message: StanceInput, text: Sequence[Sentence]) -> set[Feature]:
    """The message's words and cues, its shape, and where it was said."""
    place = message.kind if message.kind in ("inline", "mail") else "forge"
    found = ngrams.of(text)
    found.update([f"@{place}"], ngrams.shape(message.text, text), ngrams.cues(text[:1], "/opens"))
    if not message.on_change:
        found.add("@no-change")
    if message.in_exchange:
        found.add(f"@{place}-exchange")
    if message.follows:
        found.add(f"@after-{message.follows}")
    if message.quote:
        found.add("@quotes-diff" if "\n+" in message.quote or message.quote[0] == "+" else f"@{place}-quote")
    return found

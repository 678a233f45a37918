"""The sentence in which a message gives a reason, or objects to a change."""

from collections.abc import Iterable

from kb.derive.decisions import wording
from kb.derive.findings import shown_by
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import Finding
from kb.text import quoting
from kb.text.tokens import vocabulary

# It takes this many words, besides set phrases and these, to give a reason that no phrase marks.
_WORDS_OF_A_REASON = 4
_FILLERS = vocabulary(", it pr one then now for thanks you WHO URL the i will and so ok sorry hi hey")
_SET_PHRASES = ("closing", "gives-up", "concedes", "acknowledges")


def said(timeline: Timeline, messages: Iterable[TimelineMessage], decision: str, *cues: str) -> Finding | None:
    """The decision, if one of these messages affirms one of the cues."""
    for message in messages:
        if sentence := wording.find(timeline, message.text, *cues):
            return shown_by(decision, message, quoting.with_reason(sentence.text, message.text))
    return None


def touches(timeline: Timeline, messages: Iterable[TimelineMessage], *cues: str) -> bool:
    """Whether one of these messages has one of the cues, be it in a question or a condition."""
    return any(sentence.has(*cues) for message in messages for sentence in wording.read(timeline, message.text))


def given(timeline: Timeline, messages: Iterable[TimelineMessage], decision: str) -> Finding | None:
    """The decision, with the likeliest reason in the first of these messages that has one. "Ok, closing." has none."""
    for message in messages:
        if explaining := list(filter(_gives_reason, wording.read(timeline, message.text))):
            best = max(
                explaining, key=lambda each: (each.has("inactive", "turns-down"), each.has("own-reason", "closing"))
            )
            return shown_by(decision, message, quoting.with_reason(best.text, message.text))
    return None


def _gives_reason(sentence: wording.CitingSentence) -> bool:
    if sentence.has("turns-down", "inactive", "own-reason") or sentence.references:
        return True
    phrased = {at for cue in sentence.parsed.cues if cue.name in _SET_PHRASES for at in range(cue.start, cue.end)}
    words = [word for at, word in enumerate(sentence.parsed.words) if at not in phrased and word not in _FILLERS]
    return len(words) >= _WORDS_OF_A_REASON * (1 if quoting.has_content(sentence.text) else 2)

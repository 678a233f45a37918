"""Features of a text. A cue's begins with "#", a fact of its shape with "@"; the rest are words."""

from collections.abc import Sequence

from kb.text.phrases import Sentence


def of(sentence: Sentence) -> list[str]:
    """A sentence's cues, words and pairs of words."""
    return cues(sentence) + sentence.words + sentence.pairs


def cues(sentence: Sentence) -> list[str]:
    """Its cues. A denied one is a feature of its own; another mood adds one."""
    found = [f"#{cue.name}" for cue in sentence.cues if cue.mood != "not"]
    return found + [f"#{cue.mood}:{cue.name}" for cue in sentence.cues if cue.mood]


def marked(features: list[str], mark: str) -> list[str]:
    """The features, told apart by who said them or where."""
    ending = f"/{mark}"
    return [feature + ending for feature in features]


def shape(raw: str, text: Sequence[Sentence]) -> list[str]:
    """How long the text is, and whether it shows code or ends on a question."""
    length = sum(len(sentence.words) - 2 for sentence in text)
    found = [f"@length{min(length.bit_length(), 8)}"]
    if "```" in raw:
        found.append("@suggestion" if "```suggestion" in raw else "@code")
    if text and text[-1].asks:
        found.append("@ends-asking")
    return found

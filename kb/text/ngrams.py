"""Features of a text. A cue's begins with "#", a fact of its shape with "@"; the rest are words and pairs of words."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from kb.text.phrases import Sentence

Feature = str | tuple[str, str]


def name(feature: Feature) -> str:
    """The feature as a table of weights has it."""
    return feature if isinstance(feature, str) else " ".join(feature)


def of(text: Sequence[Sentence]) -> set[Feature]:
    """The cues, words and pairs of words of these sentences."""
    found: set[Feature] = set(cues(text))
    for sentence in text:
        found.update(sentence.words, pairwise(sentence.words))
    return found


def cues(text: Sequence[Sentence], mark: str = "") -> list[str]:
    """Their cues. A mark, such as "/opens", tells a feature apart by who said it or where."""
    found: list[str] = []
    for sentence in text:
        for cue in sentence.cues:
            found += _of_cue(cue.name, cue.mood, mark)
    return found


def marked(features: Iterable[str], mark: str) -> list[str]:
    """The features with a mark."""
    return [feature + mark for feature in features]


def marked_pairs(pairs: Iterable[tuple[str, str]], mark: str) -> list[Feature]:
    """The pairs of words with a mark."""
    return [(first, second + mark) for first, second in pairs]


def marked_words(sentence: Sentence, mark: str) -> list[Feature]:
    """A sentence's words and pairs of words, with a mark."""
    words = marked(sentence.words, mark)
    return [*words, *zip(sentence.words, words[1:], strict=False)]


def shape(raw: str, text: Sequence[Sentence]) -> list[str]:
    """How long the text is, and whether it shows code or ends on a question."""
    length = 0
    for sentence in text:
        length += len(sentence.words) - 2
    found = [f"@length{min(length.bit_length(), 8)}"]
    if "```" in raw:
        found.append("@suggestion" if "```suggestion" in raw else "@code")
    if text and text[-1].asks:
        found.append("@ends-asking")
    return found


@cache
def _of_cue(name: str, mood: str, mark: str) -> tuple[str, ...]:
    """A denied cue is a feature of its own; another mood adds one."""
    plain, in_mood = f"#{name}{mark}", f"#{mood}:{name}{mark}"
    return (in_mood,) if mood == "not" else (plain, in_mood) if mood else (plain,)

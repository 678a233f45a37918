"""How much each kind of evidence counts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    # What a word counts for outside a message's own text, where each occurrence counts 1.
    own_heading: float = 2.0
    heading: float = 1.0
    quotes: float = 0.6
    code: float = 0.3
    # The parts of the score.
    words: float = 1.0
    closeness: float = 0.3
    discussion_words: float = 0.2
    meaning: float = 1.5
    heading_meaning: float = 0.4
    parent_meaning: float = 0.1
    substance: float = 0.2
    repeat: float = 0.2

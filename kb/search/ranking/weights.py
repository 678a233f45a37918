"""How much each signal counts. `benchmarks/search_quality.py --ablate` shows what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    # What a word counts for outside a message's own text, where it counts 1.
    own_heading: float = 2.0
    heading: float = 1.2
    quotes: float = 0.2
    code: float = 0.25
    parent: float = 0.05
    # How much of its heading's vector is added to a message's.
    heading_vector: float = 0.9
    # The parts of the score, beside the message's words, which count 1.
    discussion_words: float = 0.1
    meaning: float = 0.75
    best_passage: float = 0.25
    opening: float = 0.15
    substance: float = 0.25
    repeat: float = 0.1
    # A long message or discussion has more chances to match by luck. These are per factor of e.
    long_message: float = 0.08
    long_discussion: float = 0.006


# The parts of a discussion's score, as `python -m training.search` prints them. `features.py` defines each.
DISCUSSION = {
    "best_message": 1.0,
    "best_message_words": 0.091,
    "second_message": 0.01,
    "nearest_passage": 0.432,
    "mentioned": 0.16,
    "landed": 0.034,
    "change_words": 0.085,
    "any_words": 0.232,
    "opening_passage": 0.142,
    "mean_meaning": 0.587,
}

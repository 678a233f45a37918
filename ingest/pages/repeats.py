"""Find where a text has been seen before, however it was wrapped, quoted or cut short."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Generic, TypeVar

Owner = TypeVar("Owner", bound=Hashable)

# Texts are compared by runs of this many words.
RUN = 4
_WORD = re.compile(r"\+1|\w++")
# Outlook repeats every address and link in brackets, and pipermail writes "@" as "at".
_ADDED_IN_TRANSIT = re.compile(r"<(?:mailto:|https?://)[^<>]*+>|\bat\b")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s")


def words(text: str) -> list[str]:
    return _WORD.findall(_ADDED_IN_TRANSIT.sub(" ", text.lower()))


def runs(sequence: list[str]) -> list[str]:
    """Every run of words. A shorter text is one run."""
    starts = range(max(len(sequence) - RUN, 0) + 1) if sequence else ()
    return [" ".join(sequence[start : start + RUN]) for start in starts]


class TextIndex(Generic[Owner]):
    """Texts, each with an owner. What two texts share belongs to the first."""

    def __init__(self) -> None:
        self._owners: dict[str, Owner] = {}

    def add(self, text: str, owner: Owner) -> None:
        sentences = (words(sentence) for sentence in _SENTENCE_END.split(text))
        short = [" ".join(sentence) for sentence in sentences if 0 < len(sentence) < RUN]
        for run in runs(words(text)) + short:
            self._owners.setdefault(run, owner)

    def owner(self, text: str, share: float = 0.6) -> Owner | None:
        """Who said most of this text, if at least that share of it was said before."""
        wanted = runs(words(text))
        votes = Counter(self._owners[run] for run in wanted if run in self._owners)
        return votes.most_common(1)[0][0] if votes and votes.total() >= share * len(wanted) else None

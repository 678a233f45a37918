"""The sentences of a message with the phrases of `cues/endings.txt`, and the discussions that they name."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kb.derive.timeline import Timeline
from kb.text import phrases, quoting
from kb.text.phrases import Cue

_FILES = ("endings.txt",)
# The ways to name a commit that are no bare id: its URL, its id as code, and Subversion's and Phabricator's names.
_COMMIT = re.compile(r"\S*/commit/[0-9a-f]{7,64}\S*|`[0-9a-f]{7,64}`|\br(?:\d{4,}|[GL][0-9a-f]{4,})\b")
_LINK_TEXT = re.compile(r"\[[^\[\]]{0,200}\]\((\S+?)\)")
_NUMBER_SIGN = re.compile(r"#(?=\d)")
_ENDS_CLAUSE = re.compile(r"[,;:.!?)]*$")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence as written, as words with cues, and the discussions that each of its REFs stands for."""

    text: str
    parsed: phrases.Sentence
    references: list[list[str]]

    def cue(self, *names: str) -> Cue | None:
        """The first of these cues that is neither denied, conditional nor asked."""
        return next((cue for cue in self.parsed.cues if cue.name in names and not cue.mood), None)

    def has(self, *names: str) -> bool:
        """Whether it holds one of these cues, in any mood."""
        return any(cue.name in names for cue in self.parsed.cues)

    def is_real(self, cue: Cue) -> bool:
        """Whether the cue is said as a fact, of the whole change."""
        earlier = (other for other in self.parsed.cues if other.start < cue.start)
        return not cue.mood and not any(other.name in ("unreal", "partly") for other in earlier)

    def names(self, start: int = 0, reach: int | None = None) -> list[str]:
        """What the first REF names that is at most `reach` words after the word `start`."""
        places = (at for at, word in enumerate(self.parsed.words) if word == "REF")
        for at, names in zip(places, self.references, strict=False):
            if at >= start:
                return names if reach is None or at - start <= reach else []
        return []


def read(timeline: Timeline, text: str) -> list[Sentence]:
    """The sentences of a text of this discussion."""
    return [found for each in quoting.read(text) if (found := sentence(timeline, each))]


def find(timeline: Timeline, text: str, *cues: str) -> Sentence | None:
    """The first sentence that affirms one of these cues."""
    return next((each for each in read(timeline, text) if each.cue(*cues)), None)


def sentence(timeline: Timeline, text: str) -> Sentence | None:
    """One sentence, read; None if it has no words."""
    # "#1, #2 and #3" becomes one REF. Other numbers with a sign, such as its own, name nothing.
    references: list[list[str]] = []
    words: list[str] = []
    in_list = None
    named = timeline.names_in(text)
    for word in _COMMIT.sub("1a2b3c4", _LINK_TEXT.sub(r"\1", text)).replace('"', "").split():
        names = [name for name in timeline.names_in(word) if name in named] if named else []
        if not names:
            words.append(_NUMBER_SIGN.sub("", word))
            in_list = in_list if word in ("and", "&", "and/or") else None
            continue
        if in_list is None:
            references.append([])
            in_list = len(words)
        references[-1] += names
        ending = _ENDS_CLAUSE.search(word)
        words[in_list:] = ["#1" + (ending[0] if ending else "")]
    parsed = _parse(" ".join(words))
    return Sentence(text, parsed, references) if parsed else None


# The closing words are read for the decision, and again for links.
@lru_cache(maxsize=256)
def _parse(text: str) -> phrases.Sentence | None:
    return phrases.sentence(text, _FILES)

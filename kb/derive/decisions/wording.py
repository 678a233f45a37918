"""The sentences of a message with the phrases of `cues/endings.txt`, and the discussions that they name."""

import re

from msgspec import Struct

from kb.derive.timeline import Timeline, remembered
from kb.text import phrases, quoting
from kb.text.phrases import Cue

_FILES = ("endings.txt",)
# The ways to name a commit that are no bare id: its URL, its id as code, and Subversion's, Phabricator's and Gerrit's.
_COMMIT = re.compile(
    r"https?://\S*/commit/[0-9a-f]{7,64}\S*|`[0-9a-f]{7,64}`"
    r"|r(?<!\wr)(?:\d{4,}|[GL][0-9a-f]{4,})\b|I(?<!\wI)[0-9a-f]{8,40}\b"
)
_LINK_TEXT = re.compile(r"\[[^\[\]]{0,200}\]\((\S+?)\)")
_NUMBER_SIGN = re.compile(r"#(?=\d)")


class CitingSentence(Struct, frozen=True):
    """A sentence as written, as words with cues, and the discussions that each of its REFs stands for."""

    text: str
    parsed: phrases.Sentence
    references: list[list[str]]

    def cue(self, *names: str) -> Cue | None:
        """The first of these cues that is neither denied, conditional nor asked."""
        if not self.has(*names):
            return None
        return next((cue for cue in self.parsed.cues if cue.name in names and not cue.mood), None)

    def has(self, *names: str) -> bool:
        """Whether it holds one of these cues, in any mood."""
        return not self.parsed.names.isdisjoint(names)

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


def read(timeline: Timeline, text: str) -> tuple[CitingSentence, ...]:
    """The sentences of a text of this discussion."""
    known = _read_so_far(timeline)
    if text not in known:
        known[text] = tuple(filter(None, [_sentence(timeline, each) for each in quoting.read(text)]))
    return known[text]


def find(timeline: Timeline, text: str, *cues: str) -> CitingSentence | None:
    """The first sentence that affirms one of these cues."""
    return next((each for each in read(timeline, text) if each.cue(*cues)), None)


# The closing words are read by several rules for the decision, and again for links.
@remembered
def _read_so_far(timeline: Timeline) -> dict[str, tuple[CitingSentence, ...]]:
    return {}


def _sentence(timeline: Timeline, text: str) -> CitingSentence | None:
    # "#1, #2 and #3" becomes one REF. Other numbers with a sign, such as its own, name nothing.
    bare = _COMMIT.sub("1a2b3c4", _LINK_TEXT.sub(r"\1", text) if "](" in text else text).replace('"', "")
    named = timeline.names_in(text)
    lists: list[list[str]] = []
    words = [] if named else [_NUMBER_SIGN.sub("", bare)]
    list_start = None
    for word in bare.split() if named else ():
        names = [] if word.isalpha() else [name for name in timeline.names_in(word) if name in named]
        if not names:
            words.append(_NUMBER_SIGN.sub("", word) if "#" in word else word)
            list_start = list_start if word in ("and", "&", "and/or") else None
            continue
        if list_start is None:
            lists.append([])
            list_start = len(words)
        lists[-1] += names
        words[list_start:] = ["#1" + word[len(word.rstrip(",;:.!?)")) :]]
    parsed = phrases.sentence(" ".join(words), _FILES)
    return CitingSentence(text, parsed, lists) if parsed else None

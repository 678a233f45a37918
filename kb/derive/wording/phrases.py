"""Finds the phrases of `phrases.txt` in sentences, in one pass whatever their number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import NamedTuple

from kb.derive import sentences
from kb.derive.wording import words
from kb.derive.wording.words import STOP, vocabulary

# How far back a word can deny a phrase or make it conditional.
_REACH = 8
_DENIALS = vocabulary("not no never nothing neither nor without hardly none")
_CONDITIONS = vocabulary("if once when unless until before after whether assuming")
_TURNS = vocabulary(f"{STOP} but so though however")
_GROUP = re.compile(r"\(([^()]*)\)|(\S+)")


class Cue(NamedTuple):
    """A phrase found at `words[start:end]`. Its mood is "", "not", "if" or "?"."""

    name: str
    mood: str
    start: int
    end: int


class Sentence(NamedTuple):
    text: str
    words: list[str]
    cues: list[Cue]
    asks: bool

    def has(self, name: str) -> bool:
        """Whether it holds the cue, in any mood."""
        return any(cue.name == name for cue in self.cues)

    def affirms(self, name: str) -> bool:
        """Whether it holds the cue without denial, condition or question."""
        return any(cue.name == name and not cue.mood for cue in self.cues)

    def opens_with(self, name: str) -> bool:
        """Whether its first words are the cue."""
        return any(cue.name == name and cue.start == 1 and not cue.mood for cue in self.cues)

    def lead(self, cue: Cue) -> list[str]:
        """The words of the cue's clause that come before it."""
        return _lead(self.words, cue.start)


@dataclass(slots=True)
class _Node:
    after: dict[str, "_Node"] = field(default_factory=dict)
    names: tuple[str, ...] = ()


def read(text: str) -> list[Sentence]:
    """The sentences of a text's prose, each with its words and cues."""
    found = []
    for sentence in sentences.split(text):
        said = words.of(sentence)
        if len(said) > 1:
            asks = "?" in sentence[-3:]
            found.append(Sentence(sentence, said, _cues(said, asks), asks))
    return found


def table() -> Iterator[tuple[str, list[list[str]]]]:
    """Each line of the table as its cue's name and, for each place in the phrase, the choices there."""
    name = ""
    macros: dict[str, str] = {}
    for line in resources.files(__package__).joinpath("phrases.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif line.startswith("<") and " = " in line:
            macro, _, choices = line.partition(" = ")
            macros[macro] = choices
        elif line and not line.startswith("#"):
            places = [(group or word).split("|") for group, word in _GROUP.findall(line)]
            yield name, [[c for one in place for c in macros.get(one, one).split("|")] for place in places]


@cache
def _trie() -> dict[str, _Node]:
    root = _Node()
    for name, places in table():
        ends = [root]
        for choices in places:
            ends = [_grow(node, choice) for node in ends for choice in choices]
        for node in ends:
            if name not in node.names:
                node.names += (name,)
    return root.after


def _grow(node: _Node, phrase: str) -> _Node:
    for word in phrase.split():
        if word not in node.after:
            node.after[word] = _Node()
        node = node.after[word]
    return node


def _cues(said: list[str], asks: bool) -> list[Cue]:
    found = []
    length = len(said)
    for start, node in enumerate(map(_trie().get, said)):
        end = start + 1
        while node is not None:
            for name in node.names:
                first = start + (said[start] == STOP)
                found.append(Cue(name, _mood(_lead(said, first), asks), first, end))
            node = node.after.get(said[end]) if end < length else None
            end += 1
    return found


def _lead(said: list[str], start: int) -> list[str]:
    first = start
    while start - first < _REACH and said[first - 1] not in _TURNS:
        first -= 1
    return said[first:start]


def _mood(lead: list[str], asks: bool) -> str:
    if not _DENIALS.isdisjoint(lead[-5:]):
        return "not"
    if not _CONDITIONS.isdisjoint(lead):
        return "if"
    return "?" if asks else ""

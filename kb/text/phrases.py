"""Finds the phrases listed under `cues/` in sentences, in one pass whatever their number."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import resources
from itertools import compress, count, islice, repeat
from typing import Any

from msgspec import Struct

from kb.text import sentences, tokens
from kb.text.tokens import STOP, vocabulary

_FILES = ("verdicts.txt", "points.txt", "replies.txt")
# How far back a word can deny a phrase or make it conditional.
_REACH = 8
_DENIALS = vocabulary("not no never nothing neither nor without hardly none")
_CONDITIONS = vocabulary("if once when unless until before after whether assuming")
_QUALIFIERS = _DENIALS | _CONDITIONS
_ASKING = vocabulary("is do did was can could would will should have why what how any maybe")
_TURNS = vocabulary(f"{STOP} but so though however")
# People give their verdict first or last. The middle of a long text is argument, and is read only
# where it may hold a set form or a request.
_HEAD = 5
_TAIL = 3
_MIDDLE = 10
# Characters. More than this without a full stop is a pasted log.
_LONGEST_SENTENCE = 800
_TEXTS_KEPT = 2048
# Spelt out, since a branch that begins with a set makes the engine try all of them at every character.
_WORTH_READING = re.compile(
    r"ACK|NAK|Ack\b|ack\b(?<![a-su-z]ack)|LGTM|lgtm|-by:|Applied|Merged|Pushed|bors |/approve"
    r"|Please|please|Should|should|Can you|can you|Could you|could you|Nit\b|nit\b|Needs|needs"
)
_GROUP = re.compile(r"\(([^()]*)\)|(\S+)")

# A node of the trie of phrases: what follows each word and, under "", the cues that end here.
# Phrases share the nodes of their endings, so none is changed once it is made.
_Node = dict[str, Any]
_NO_PHRASES: _Node = {}


class Cue(Struct, gc=False):
    """A phrase found at `words[start:end]`. Its mood is "", "not", "if" or "?"."""

    name: str
    mood: str
    start: int
    end: int


class Sentence(Struct, gc=False):
    """A sentence with its normalised words and its cues."""

    text: str
    words: list[str]
    cues: list[Cue]
    # The names of its cues, in any mood.
    names: set[str]
    asks: bool

    def has(self, name: str) -> bool:
        """Whether it holds the cue, in any mood."""
        return name in self.names

    def affirms(self, name: str) -> bool:
        """Whether it holds the cue without denial, condition or question."""
        return name in self.names and any(cue.name == name and not cue.mood for cue in self.cues)

    def opens_with(self, name: str) -> bool:
        """Whether its first words are the cue."""
        return name in self.names and any(cue.name == name and cue.start == 1 and not cue.mood for cue in self.cues)

    def lead(self, cue: Cue) -> list[str]:
        """The words of the cue's clause that come before it."""
        return _lead(self.words, cue.start)


# A comment is read for its stance, and soon after for its thread's outcome.
@lru_cache(maxsize=_TEXTS_KEPT)
def read(text: str) -> tuple[Sentence, ...]:
    """The sentences of a text's prose that can show a verdict, each with its words and cues."""
    found = sentences.split(text)
    if len(found) > _HEAD + _TAIL:
        middle = islice(filter(_WORTH_READING.search, found[_HEAD:-_TAIL]), _MIDDLE)
        found = (*found[:_HEAD], *middle, *found[-_TAIL:])
    return tuple(filter(None, map(sentence, found)))


def read_ahead(texts: Iterable[str]) -> None:
    """Read texts that will soon be asked for. In one go, the tables of words stay in the processor's cache."""
    for text in islice(texts, _TEXTS_KEPT // 2):
        read(text)


def affirmed(text: str) -> set[str]:
    """The cues that a text holds without denial, condition or question."""
    return {cue.name for each in read(text) for cue in each.cues if not cue.mood}


def table(files: tuple[str, ...] = _FILES) -> Iterator[tuple[str, list[list[str]]]]:
    """Each line of the table as its cue's name and, for each place in the phrase, the choices there."""
    name = ""
    macros: dict[str, str] = {}
    folder = resources.files(__package__) / "cues"
    for line in "".join((folder / file).read_text("utf-8") for file in files).splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif line.startswith("<") and " = " in line:
            macro, _, choices = line.partition(" = ")
            macros[macro] = choices
        elif line and not line.startswith("#"):
            places = [(group or word).split("|") for group, word in _GROUP.findall(line)]
            yield name, [[c for one in place for c in macros.get(one, one).split("|")] for place in places]


@cache
def _trie(files: tuple[str, ...]) -> tuple[dict[str, _Node], _Node]:
    """The nodes of the phrases of one word, and the root."""
    root: _Node = {}
    for name, places in table(files):
        rest: _Node = {"": (sys.intern(name),)}
        for choices in reversed(places):
            node: _Node = {}
            for choice in choices:
                _add(node, _leading_to(rest, choice))
            rest = node
        _add(root, rest)
    return {word: {"": node[""]} for word, node in root.items() if "" in node}, root


def _leading_to(node: _Node, phrase: str) -> _Node:
    for word in reversed(phrase.split()):
        node = {sys.intern(word): node}
    return node


def _add(node: _Node, other: _Node) -> _Node:
    """The node, with the other's phrases added. What lies below it is copied where it must change."""
    for word, after in other.items():
        if word not in node:
            node[word] = after
        elif word:
            node[word] = _add(node[word].copy(), after)
        else:
            node[""] = tuple(dict.fromkeys(node[""] + after))
    return node


# A mail's sentences are read again in its remarks, and a request by itself.
@lru_cache(maxsize=2 * _TEXTS_KEPT)
def sentence(text: str, files: tuple[str, ...] = _FILES) -> Sentence | None:
    """A sentence with its words and the cues that these files of phrases list; None if it has no words."""
    text = text[:_LONGEST_SENTENCE]
    said = tokens.of(text)
    length = len(said)
    if length < 2:
        return None
    asks = "?" in text[-3:]
    has_moods = asks or not _QUALIFIERS.isdisjoint(said)
    of_word, of_first = _trie(files)
    of_pairs = map(dict.get, map(of_first.get, said, repeat(_NO_PHRASES)), said[1:])
    cues, names = [], set()
    for width, nodes in ((1, [*map(of_word.get, said)]), (2, [*of_pairs])):
        for start in compress(count(), nodes):
            node, end = nodes[start], start + width
            while node:
                if "" in node:
                    first = start + (said[start] == STOP)
                    mood = _mood(said, first, asks and _is_asked(said, end)) if has_moods else ""
                    for name in node[""]:
                        cues.append(Cue(name, mood, first, end))
                        names.add(name)
                node = node.get(said[end]) if end < length else None
                end += 1
    return Sentence(text, said, cues, names, asks)


def _lead(said: list[str], start: int) -> list[str]:
    first = start
    while said[first - 1] not in _TURNS and start - first < _REACH:
        first -= 1
    return said[first:start]


def _is_asked(said: list[str], end: int) -> bool:
    """Whether a question covers the cue that ends here.

    In "Looks good, is there a test?" only the last clause asks; in "Is it good, then?" all do.
    """
    return said[1] in _ASKING or end >= len(said) - 2 or STOP not in said[end - 1 : min(end + _REACH, len(said) - 1)]


def _mood(said: list[str], start: int, asks: bool) -> str:
    if said[start - 1] != STOP:
        lead = _lead(said, start)
        if not _DENIALS.isdisjoint(lead[-5:]):
            return "not"
        if not _CONDITIONS.isdisjoint(lead):
            return "if"
    return "?" if asks else ""

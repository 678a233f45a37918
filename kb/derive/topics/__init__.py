"""What a discussion is about: from its tags, labels and paths, else by inference."""

import difflib
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kb.derive.topics import paths, tags, words
from kb.errors import NotFound


class TopicSpelling(NamedTuple):
    """A topic as one discussion spells it."""

    slug: str
    spelling: str
    basis: str


def spelt(spelling: str, basis: str) -> TopicSpelling:
    """The topic that is spelt so."""
    return TopicSpelling(words.slugify(spelling), spelling, basis)


def stated(
    title: str | None, labels: Iterable[str], files: Iterable[str], project: str | None = None
) -> list[TopicSpelling]:
    """The topics that a discussion shows by itself, the main one first. Two may share a slug."""
    own_names = words.own_names(project)
    found = [spelt(tag, "tag") for tag in tags.of_title(title or "")[0]]
    found += [spelt(name, "label") for label in sorted(labels) for name in tags.of_label(label)]
    found += [spelt(name, "path") for name in paths.of_files(files, own_names)] if files else []
    labelled = {each.slug for each in found if each.basis == "label"}

    def rank(each: TopicSpelling) -> tuple[bool, bool]:
        return each.slug in words.SORTS_OF_WORK, not (each.basis == "tag" and each.slug in labelled)

    return sorted((each for each in found if each.slug not in own_names), key=rank)


def matches(title: str | None, labels: Iterable[str], files: Iterable[str], wanted: Sequence[str]) -> bool:
    """Whether a tag, a label, or a folder or file of a changed path names one of the wanted topics."""
    labels = list(labels)
    names = {*labels, *(each.spelling for each in stated(title, labels, ()))}
    for path in files:
        *folders, name = path.split("/")
        names.update(folders, [paths.stem(name)])
    shown = set(map(words.slugify, names))
    return any(slug in shown for text in wanted for slug in _readings(text))


def resolve(db: sqlite3.Connection, text: str) -> str:
    """The name under which a topic is stored, from any of its spellings."""
    for slug in _readings(text):
        if row := db.execute("SELECT name FROM topic_names WHERE slug = ?", [slug]).fetchone():
            return str(row[0])
    names = dict(db.execute("SELECT slug, name FROM topic_names ORDER BY slug"))
    close = difflib.get_close_matches(words.slugify(text[: words.LONGEST_TOPIC]), names, n=1)
    hint = f"; did you mean {names[close[0]]!r}?" if close else ""
    raise NotFound(f"no topic is named {text!r}{hint}")


def _readings(text: str) -> list[str]:
    """The slugs that a user may mean: of the text itself, then of the text taken as a label."""
    return [slug for slug in map(words.slugify, [text, *tags.of_label(text)[:1]]) if slug]

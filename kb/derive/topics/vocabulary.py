"""A project's own names for its parts, learned from its tags, paths and titles, and the ones that a title uses."""

from collections import Counter
from collections.abc import Iterable

from kb.derive.topics import words
from kb.derive.topics.clues import Clues, TitleWord

# An everyday word such as "field" names a topic if it is stated, or its files are touched, this often per title.
_LEAST_SUPPORT = 0.35
_FEWEST_TITLES = 3
_MOST_TOPICS = 2


class Vocabulary:
    """How often each slug is a stated topic, a place in the tree, and a word of a title."""

    def __init__(self, discussions: Iterable[Clues]) -> None:
        self._stated: Counter[str] = Counter()
        self._supported: Counter[str] = Counter()
        self._titles: Counter[str] = Counter()
        self._titles_of_changes: Counter[str] = Counter()
        for each in discussions:
            stated = {*each.stated, *(slug for slug, _ in each.prefixes)}
            self._stated.update(each.stated)
            self._supported.update({*stated, *each.places})
            self._titles.update(word.slug for word in each.title)
            if each.is_change:
                self._titles_of_changes.update(word.slug for word in each.title)

    def confirmed(self, clues: Clues) -> list[tuple[str, str]]:
        """The slug and spelling of the established topics that the title names, the surest first."""
        found = [word for word in clues.title if self._is_topic(word, clues) and word.slug not in words.SORTS_OF_WORK]
        found.sort(key=lambda word: (word.slug not in clues.places, not word.is_name, -self._stated[word.slug]))
        return [(word.slug, word.spelling) for word in found[:_MOST_TOPICS]]

    def likely(self, clues: Clues) -> list[tuple[str, str]]:
        """At most one name that nobody has used as a tag: the title's subject, or a name that many titles use."""
        names = [word for word in clues.title if word.is_name]
        found = [word for word in names if word.is_subject]
        recurring = [word for word in names if self._titles_of_changes[word.slug] >= _FEWEST_TITLES]
        found += sorted(recurring, key=lambda word: -self._supported[word.slug])
        return [(word.slug, word.spelling) for word in found[:1]]

    def _is_topic(self, word: TitleWord, clues: Clues) -> bool:
        stated, supported = self._stated[word.slug], self._supported[word.slug]
        if word.slug in clues.places:
            return stated > 0 or supported > 1 or word.is_name
        if word.is_name:
            return stated > 0 or supported > 1
        return stated > 1 and supported >= _LEAST_SUPPORT * self._titles[word.slug]

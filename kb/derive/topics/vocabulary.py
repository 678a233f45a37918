"""A project's own names for its parts, learned from its tags, paths and titles, and the ones that a title uses."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from kb.derive.topics import words
from kb.derive.topics.clues import Clues, TitleWord

# A word names a topic if that topic is stated, or its files are touched, this often for each title with the word.
_LEAST_SUPPORT = 0.35
_LEAST_SUPPORT_OF_A_NAME = 0.1
# A name that no tag has is a topic if this many different titles use it, but no more than this share of them.
_FEWEST_TITLES = 3
_LARGEST_SHARE = 0.08
_MOST_TOPICS = 2


class Vocabulary:
    """How often each slug is a stated topic, a place in the tree, and a word of a title."""

    def __init__(self, discussions: Sequence[Clues]) -> None:
        stated: list[str] = []
        supported: list[str] = []
        choices = set()
        # The versions of one series have one title, and count once.
        titles = set()
        self._identifiers = {}
        for each in discussions:
            slugs = tuple([word.slug for word in each.title])
            titles.add((each.is_change, slugs))
            stated += each.stated
            supported += {*each.stated, *each.places, *dict(each.prefixes)}
            for slug in each.chosen:
                choices.add((slug, slugs))
            for word in each.title:
                if word.is_subject and ("_" in word.spelling or "-" in word.spelling):
                    self._identifiers[word.slug] = word.spelling
        self._stated, self._supported = Counter(stated), Counter(supported)
        self._chosen = Counter(slug for slug, _ in choices)
        self._titles = Counter(chain.from_iterable(slugs for _, slugs in titles))
        self._titles_of_changes = Counter(chain.from_iterable(slugs for is_change, slugs in titles if is_change))
        self._most_titles = max(_LARGEST_SHARE * len(titles), 2 * _FEWEST_TITLES)

    def confirmed(self, clues: Clues) -> list[tuple[str, str]]:
        """The slug and spelling of the established topics that the title names, the surest first."""
        found = [word for word in self._words(clues) if self._is_topic(word, clues)]
        found = [word for word in found if word.slug not in words.SORTS_OF_WORK]
        if any(word.is_subject for word in clues.title):
            found = [word for word in found if word.is_name]
        found.sort(key=lambda word: (word.slug not in clues.places, not word.is_name, -self._stated[word.slug]))
        kept: dict[str, str] = {}
        for word in found:
            # `ecmult` and `ecmult_gen` in one title are one mention.
            if not any(word.slug in other or other in word.slug for other in kept):
                kept[word.slug] = word.spelling
        return list(kept.items())[:_MOST_TOPICS]

    def likely(self, clues: Clues) -> list[tuple[str, str]]:
        """At most one name that nobody has used as a tag: the title's subject, or a name that many titles use."""
        names = [word for word in self._words(clues) if word.is_name and self._titles[word.slug] <= self._most_titles]
        found = [word for word in names if word.is_subject]
        recurring = [word for word in names if self._recurs(word)]
        found += sorted(recurring, key=lambda word: -self._supported[word.slug])
        return [(word.slug, word.spelling) for word in found[:1]]

    def aspects(self, clues: Clues) -> list[tuple[str, str]]:
        """The general aspects that the title shows. For all but a change to the docs, people must tag with it."""
        found = [(words.slugify(name), name) for name in clues.aspects]
        return [each for each in found if self._chosen[each[0]] > 1 or (clues.is_change and each[1] == "docs")]

    def _words(self, clues: Clues) -> list[TitleWord]:
        """The title's words, where a name and its neighbour count as the one identifier that they are elsewhere."""
        known = [word for word in clues.title if word.slug in self._identifiers and " " in word.spelling]
        if not known:
            return clues.title
        names = {word.slug for word in clues.title if word.is_name}
        pairs = {word.slug: halves for word in known if (halves := words.slugs(word.spelling)) & names}
        left_out = set(pairs).union(*pairs.values())
        joined = [TitleWord(slug, self._identifiers[slug], True, False) for slug in pairs]
        return joined + [word for word in clues.title if word.slug not in left_out]

    def _recurs(self, word: TitleWord) -> bool:
        # Three small letters are mostly a variable, and a name with an underscore a function or, in capitals, a macro.
        is_macro = "_" in word.spelling and word.spelling[:-1].isupper()
        if is_macro or (len(word.spelling) <= 3 and word.spelling.islower()):
            return False
        return self._titles_of_changes[word.slug] >= _FEWEST_TITLES * (2 if "_" in word.spelling else 1)

    def _is_topic(self, word: TitleWord, clues: Clues) -> bool:
        if word.slug not in self._supported and word.slug not in clues.places:
            return False
        stated, supported = self._stated[word.slug], self._supported[word.slug]
        is_rare = self._titles[word.slug] <= self._most_titles
        if is_rare and word.slug in clues.places and (stated or word.is_name):
            return True
        if is_rare and word.is_name:
            return (stated > 0 or supported > 1) and supported >= _LEAST_SUPPORT_OF_A_NAME * self._titles[word.slug]
        # A word of very many titles is often the folder of most files too, which says nothing for it.
        support = supported if is_rare else self._chosen[word.slug]
        return self._chosen[word.slug] > 1 and support >= _LEAST_SUPPORT * self._titles[word.slug]

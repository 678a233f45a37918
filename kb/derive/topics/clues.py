"""What one discussion shows of its subject, short of stating a topic."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import islice, pairwise

from msgspec import Struct
from msgspec.structs import replace

from kb.derive.timeline import Timeline
from kb.derive.topics import TopicSpelling, paths, tags, words
from kb.model import CHANGE_KINDS
from kb.text import memo, terms

_LONGEST_TITLE = 300
_READ = 2_000
_MOST_FILES = 30
_MOST_COMMITS = 20
_TOKEN = re.compile(r"(?<![\w#])[^\W\d_][\w+]*(?:[.-]\w+)*")
# A directive such as `[skip ci]`, and a thread's former subject.
_ASIDE = re.compile(r"[\[(]was\b.*|\[[^\[\]]*\]", re.I)
_PART = re.compile(r"[_.-]")
_CODE_OR_LINK = re.compile(r"`[^`\n]+`|https?://\S+")
_ENDING = re.compile(r"(?:ing|ed|ly|ness|ment|a?tion|able|ity|er|est|al|ive|ful|less|i[sz]e|ify)$")
_PREFIX = re.compile(r"^(?:un|re|non|mis|pre|over|under|de|in|sub)")
# The aspects of any project, and the words by which a title shows them.
_ASPECTS = {
    "docs": re.compile(
        r"\b(?:readme|docs?|document(?:ation)?|docstrings?|man ?pages?|comments?|typos?|\w+\.md)\b", re.I
    ),
    "build": re.compile(
        r"(?:\bnot|n't|\bto) (?:compile|link)\b"
        r"|\b(?:compil|link|unused)\w* (?:\w+ )?(?:error|warning|problem|issue|fail)"
        r"|\b(?:error|warning|problem|issue|fail)\w* (?:\w+ )?(?:compil|build|link|install)(?:e|ing|ation)\b"
        r"|^(?:building|compiling) .*\bfail|\bundefined (?:reference|symbol)|\bbuild (?:error|fail)"
        r"|\b(?:auto(?:re)?conf|autogen|automake|libtool|(?:shared|static|dynamic) (?:librar|link)|dylib|dll\b)"
        r"|\bcross.?compil|\bmake (?:install|dist\w*|clean)\b|\bpkg-?config|\bmakefile|(?-i:\s-W[a-z-]{4})",
        re.I,
    ),
    "performance": re.compile(r"\b(?:faster|speed.?ups?|optimi[sz](?:e[sd]?|ations?)|slow(?:er|down)?)\b", re.I),
    "refactor": re.compile(
        r"^(?:simplify|refactor|clean.?up|rename"
        r"|(?:remove|drop|eliminate)\w* (?:\w+ )?(?:unused|redundant|dead|unn\w+))\b",
        re.I,
    ),
}
# What is added, or gets support, is what a title is about.
_INTRODUCED = re.compile(
    r"\b(?:add(?:s|ed|ing)?|introduce|implement|support(?: for)?|config(?:uration)? for|module)"
    r"\s+(?:(?:an?|the|new|initial)\s+)*\W?$",
    re.I,
)


class TitleWord(Struct, frozen=True, array_like=True, gc=False):
    """A word of a title, two words in a row, or a name inside an identifier."""

    slug: str
    spelling: str
    # Whether it is no everyday word, and so may be one of the project's own names.
    is_name: bool
    # Whether the discussion by itself shows that this name is its subject.
    is_subject: bool


class Clues(Struct, frozen=True, array_like=True, gc=False):
    """What a discussion shows of its subject.

    `places` are the slugs of the files that were changed or commented on; `prefixes` those of most commits.
    """

    stated: list[str]
    # Those of `stated` that a person chose, and that no path gave.
    chosen: list[str]
    title: list[TitleWord]
    places: list[str]
    prefixes: list[tuple[str, str]]
    aspects: list[str]
    is_change: bool
    # Whether the title says that something is added.
    introduces: bool


def of(found: Timeline, topics: Sequence[TopicSpelling]) -> Clues:
    """The clues in a discussion's title, files and commits."""
    own_names = words.own_names(found.project)
    title = _ASIDE.sub("", tags.of_title((found.title or "")[:_LONGEST_TITLE])[1])
    is_change = found.kind in CHANGE_KINDS
    opening = found.opening.text[:_READ] if found.opening and is_change else ""
    files = list(islice(found.files, _MOST_FILES))
    written_as_code = " ".join([*_CODE_OR_LINK.findall(f"{title} {opening}"), *files]).lower()
    # The parts of the project's name, such as "uring", are in too many titles to say anything.
    own_names |= words.slugs(_PART.sub(" ", (found.project or "").rpartition("/")[2].partition("@")[0]))
    title_words: dict[str, TitleWord] = {}
    for word in _title_words(title, written_as_code, is_change):
        if word.slug not in own_names:
            title_words.setdefault(word.slug, word)
    folders = paths.of_files(files, own_names)
    places = list(map(words.slugify, folders))
    places += [words.slugify(_PART.split(name)[0]) for name in folders if "_" in name]
    return Clues(
        stated=list(dict.fromkeys(each.slug for each in topics)),
        chosen=list(dict.fromkeys(each.slug for each in topics if each.basis != "path")),
        title=list(title_words.values()),
        places=[slug for slug in dict.fromkeys(places) if slug not in own_names],
        prefixes=_commit_prefixes(found),
        aspects=[name for name, pattern in _ASPECTS.items() if pattern.search(title)],
        is_change=is_change,
        introduces=is_change and title.lower().startswith(("add", "introduce", "implement", "support")),
    )


def _title_words(title: str, written_as_code: str, is_change: bool) -> Iterator[TitleWord]:
    tokens = list(_TOKEN.finditer(title))
    for one, two in pairwise(tokens):
        pair = title[one.start() : two.end()]
        is_phrase = pair == f"{one[0]} {two[0]}" and terms.COMMON_WORDS.isdisjoint(pair.lower().split())
        if is_phrase and words.is_topic(pair):
            yield TitleWord(words.slugify(pair), pair, False, False)
    for token in tokens:
        whole, inner, is_compound = _of_token(token[0])
        if whole:
            leads = token.start() <= 1 and (is_compound or whole.spelling.lower() in written_as_code)
            is_subject = is_change and whole.is_name and (leads or _INTRODUCED.search(title, 0, token.start()))
            yield replace(whole, is_subject=True) if is_subject else whole
        yield from inner


@memo.by_word
def _of_token(token: str) -> tuple[TitleWord | None, list[TitleWord], bool]:
    """The token as a word if it can be a topic, the names inside it that can, and whether it has several parts."""
    spelling = tags.without_file_ending(token)
    parts = [part for part in _PART.split(spelling) if part]
    names = list(filter(_is_name, parts))
    is_name = bool(names) or (len(parts) == 2 and "_" in spelling)
    whole = TitleWord(words.slugify(spelling), _uncapitalized(spelling), is_name, False)
    is_topic = len(parts) <= 3 and spelling.lower() not in terms.COMMON_WORDS and words.is_topic(whole.spelling)
    inner = [TitleWord(words.slugify(name), name.lower(), True, False) for name in names if len(parts) > 1]
    return whole if is_topic else None, [each for each in inner if words.is_topic(each.spelling)], len(parts) > 1


@memo.by_word
def _is_name(word: str) -> bool:
    lower = terms.singular(word.lower())
    if len(lower) < 3 or not lower.isascii() or not lower[0].isalpha():
        return False
    stems = {lower, _ENDING.sub("", lower), _ENDING.sub("e", lower)}
    stems |= {stem for each in stems if len(stem := _PREFIX.sub("", each)) > 3}
    return _everyday_words().isdisjoint(stems) and not (len(lower) > 6 and _ENDING.search(lower))


def _uncapitalized(word: str) -> str:
    """The word without a capital that only starts a title."""
    return word.lower() if word.istitle() else word


def _commit_prefixes(found: Timeline) -> list[tuple[str, str]]:
    """The slug and spelling of each tag that at least half of the commits have."""
    commits = found.patches[:_MOST_COMMITS]
    counts = Counter(tag for commit in commits for tag in set(tags.of_title(commit.subject or "")[0]))
    common = [(words.slugify(tag), tag) for tag, count in counts.items() if 2 * count >= len(commits)]
    return sorted(each for each in common if each[0] not in words.own_names(found.project))


@cache
def _everyday_words() -> frozenset[str]:
    """The words that the reviews of many unrelated projects use. `training.everyday_words` lists them."""
    return frozenset((resources.files(__package__) / "everyday_words.txt").read_text("utf-8").split())

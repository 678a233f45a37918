"""The query language. Any text is a query: what is not an operator is words."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from kb.errors import UsageError
from kb.fields import FIELDS
from kb.store.names import storable

FILTERS = tuple(FIELDS)
LONGEST = 10_000

_NAMES = {name: each.name for each in FIELDS.values() for name in (each.name, *each.synonyms)}
_QUOTE_MARKS = str.maketrans({"“": '"', "”": '"', "\0": " "})
_PIECE = re.compile(
    rf"(?P<minus>-?)(?:(?P<name>{'|'.join(_NAMES)}):(?![:\s]|$))?"
    r'(?:"(?P<quoted>[^"]*)"|(?P<bare>\S+))',
    re.IGNORECASE | re.ASCII,
)
# `--flag`, `-O2`, `-1`, `-fno-inline` and `-march=x` are things to look for, not words to leave out.
_EXCLUDABLE = re.compile(r"[^\W\d]\w{2,}|[^\W\d]{2}")
_QUESTION = re.compile(r"^(?:why|what|when|where|which|who|how)\s|\?$", re.IGNORECASE)
_MOST_WORDS_IN_A_NAME = 4
# Not `A::b`, `file.c:12` or a URL.
_LIKE_A_FILTER = re.compile(r"(-?)([a-z][a-z-]{1,20}):(?!//|:)(\S+)", re.IGNORECASE)
# What GitHub, Gerrit, GitLab and lore call our filters.
_ELSEWHERE = {
    "is": "state", "status": "state", "label": "topic", "tag": "topic", "repo": "project", "list": "project",
    "owner": "author", "from": "reviewer", "by": "reviewer", "user": "reviewer", "commenter": "reviewer",
    "reviewed-by": "reviewer", "involves": "reviewer", "after": "since", "before": "until", "date": "since",
    "created": "since", "dir": "path", "filename": "path", "dfn": "path", "type": "kind",
}  # fmt: skip


@dataclass
class Query:
    """A parsed query. `text` is what is looked for: the words and phrases, without the operators."""

    text: str = ""
    # One phrase of each group is required.
    phrases: list[list[str]] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    filters: dict[str, list[str]] = field(default_factory=dict)
    excluded_filters: dict[str, list[str]] = field(default_factory=dict)
    # The pieces as they were typed, but for the filters; and the `-words` that were taken as flags.
    rest: list[str] = field(default_factory=list, compare=False)
    flags: list[str] = field(default_factory=list, compare=False)

    @property
    def has_loose_words(self) -> bool:
        return len(self.text) > len(" ".join(" or ".join(group) for group in self.phrases))


def parse(
    text: str,
    is_flag: Callable[[str], bool] = lambda word: False,
    is_name: Callable[[str, str], bool] = lambda filter, value: False,
) -> Query:
    """The parts of a query. The two tests ask the archive about a `-word`, and about a value of several words."""
    if len(text) > LONGEST:
        raise UsageError(f"the query has {len(text):,} characters; the limit is {LONGEST:,}")
    query = Query()
    words: list[str] = []
    last_phrase = -1
    pieces = list(_PIECE.finditer(" ".join(storable(text).translate(_QUOTE_MARKS).split())))
    is_question = bool(_QUESTION.search(" ".join(piece[0] for piece in pieces if not piece["name"])))
    while pieces:
        piece = pieces.pop(0)
        minus, name, quoted, bare = piece.group("minus", "name", "quoted", "bare")
        if name:
            name = _NAMES[name.lower()]
            value = quoted if bare is None else _whole_name(name, bare, pieces, is_name)
            (query.excluded_filters if minus else query.filters).setdefault(name, []).append(value)
            query.rest += [f'-{name}:"{value}"' if " " in value else piece[0]] if minus else []
            continue
        query.rest.append(piece[0])
        if minus and bare is None:
            query.excluded += [quoted] if quoted.strip() else []
        elif minus and _EXCLUDABLE.fullmatch(bare):
            # Within a question it is part of the sentence.
            if (is_question and any("?" in later[0] or later[0].isalpha() for later in pieces)) or is_flag(bare):
                query.flags.append(bare)
                words.append(piece[0])
            else:
                query.excluded.append(bare)
        elif bare is None:
            if not (query.phrases and [word.lower() for word in words[last_phrase + 1 :]] == ["or"]):
                query.phrases.append([])
            query.phrases[-1].append(quoted)
            last_phrase = len(words)
            words.append(quoted)
        else:
            words.append(piece[0])
    query.text = " ".join(words).strip()
    return query


def _whole_name(name: str, first: str, pieces: list[re.Match[str]], is_name: Callable[[str, str], bool]) -> str:
    """The longest value that starts with `first`, taken out of `pieces`. A shell drops the quotes of `a:"B C"`."""
    for count in range(min(len(pieces), _MOST_WORDS_IN_A_NAME - 1), 0, -1):
        if all(piece[0] == piece["bare"] for piece in pieces[:count]):
            value = " ".join([first, *(piece[0] for piece in pieces[:count])])
            if is_name(name, value):
                del pieces[:count]
                return value
    return first


def mistaken_filters(query: Query) -> dict[str, str | None]:
    """Each word that looks like a filter and is none, with the filter that may have been meant."""
    mistaken = {}
    for found in filter(None, map(_LIKE_A_FILTER.fullmatch, query.rest)):
        minus, name, value = found[1], found[2].lower(), found[3]
        if name not in _NAMES:
            meant = [_ELSEWHERE[name]] if name in _ELSEWHERE else difflib.get_close_matches(name, FIELDS, 1, 0.75)
            # `is:rejected` is told by its value.
            meant += [each.name for each in FIELDS.values() if meant and value.lower() in each.choices]
            fitting = [each for each in meant if not FIELDS[each].choices or value.lower() in FIELDS[each].choices]
            mistaken[found[0]] = f"{minus}{fitting[0]}:{value.lstrip('<>=')}" if fitting else None
    return mistaken

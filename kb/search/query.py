"""The query language. Any text is a query: what is not an operator is words."""

import re
from dataclasses import dataclass, field

from kb.errors import UsageError

FILTERS = (
    "project", "reviewer", "author", "topic", "decision", "outcome", "path", "function",
    "since", "until", "year", "kind", "role", "discussion",
)  # fmt: skip
LONGEST = 10_000

_SYNONYMS = {"file": "path"}
_QUOTE_MARKS = str.maketrans({"“": '"', "”": '"', "\0": " "})
_PIECE = re.compile(
    rf"(?P<minus>-?)(?:(?P<name>{'|'.join([*FILTERS, *_SYNONYMS])}):(?![:\s]|$))?"
    r'(?:"(?P<quoted>[^"]*)"|(?P<bare>\S+))',
    re.IGNORECASE | re.ASCII,
)
# `--flag`, `-O2`, `-1`, `-fno-inline` and `-march=x` are things to look for, not words to leave out.
_EXCLUDABLE = re.compile(r"[^\W\d]\w{2,}|[^\W\d]{2}")


@dataclass
class Query:
    """`text` is what is looked for: the words and phrases, without the operators."""

    text: str = ""
    # One phrase of each group is required.
    phrases: list[list[str]] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    filters: dict[str, list[str]] = field(default_factory=dict)
    excluded_filters: dict[str, list[str]] = field(default_factory=dict)

    @property
    def has_loose_words(self) -> bool:
        return len(self.text) > len(" ".join(" or ".join(group) for group in self.phrases))


def parse(text: str) -> Query:
    if len(text) > LONGEST:
        raise UsageError(f"the query has {len(text):,} characters; the limit is {LONGEST:,}")
    query = Query()
    words: list[str] = []
    last_phrase = -1
    for piece in _PIECE.finditer(" ".join(well_formed(text).translate(_QUOTE_MARKS).split())):
        minus, name, quoted, bare = piece.group("minus", "name", "quoted", "bare")
        if name:
            filters = query.excluded_filters if minus else query.filters
            filters.setdefault(_SYNONYMS.get(name.lower(), name.lower()), []).append(bare or quoted)
        elif minus and (bare is None or _EXCLUDABLE.fullmatch(bare)):
            query.excluded.append(bare or quoted)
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


def well_formed(text: str) -> str:
    """Without the lone surrogates that undecodable arguments become."""
    return text.encode(errors="replace").decode()

"""Resolve a typed query and its filters in one file: what is looked for, and among which messages."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from kb.search import filters, query, words
from kb.search.arrays import Mask
from kb.search.filters import Filters, Selection
from kb.search.index import CODE, HEADINGS, TEXT
from kb.search.query import Query
from kb.search.reader import Reader
from kb.store import names

# `#12`, a key, a URL, a Message-ID, a commit's id, a Change-Id. A bare number is a word.
_REFERENCE = re.compile(r"\S*[#!]\d+|\w+://\S+|\S+@\S+|I?[0-9a-f]{7,64}|\S+/c/\d+|(?:\S+/)?D\d{2,}", re.IGNORECASE)
_MOST_REFERENCES = 4
_VERSION_NOTICE = """
    SELECT printf('%s is version %d of %s.', d.key, p.position, p.proposal)
    FROM discussions d JOIN proposals p ON p.discussion = d.key WHERE d.id = ? AND p.proposal != d.key
"""
# A `-word` is a flag if the archive writes it so this often, among a sample of the messages that have the word.
_FLAG_SHARE, _FLAG_SAMPLE = 0.2, 60


@dataclass(frozen=True)
class ResolvedQuery:
    """A query as one file answers it.

    `searched` are the messages that satisfy the query's operators; `allowed` those that also pass the filters.
    """

    text: str
    searched: Mask
    allowed: Mask
    selection: Selection
    # Whether phrases have decided what matches.
    exact: bool
    # The ids of the discussions that the query refers to, and whether it has nothing else.
    named: list[int]
    only_named: bool
    # As `ResultPage` reports them.
    query: str
    filters: Filters
    excluded: tuple[str, ...]
    hints: tuple[str, ...]


def interpret(
    reader: Reader, typed: str, given: Mapping[str, object], *, bots: bool, by_proposal: bool
) -> ResolvedQuery:
    """The request that was meant. What the user should know of that reading goes into `reader.notices`."""
    db, catalog = reader.db, reader.catalog
    asked = query.parse(typed, partial(_is_flag, reader), partial(filters.is_name, db, catalog))
    wanted = filters.gather(asked.filters, given)
    if asked.excluded and not (asked.text or wanted or asked.excluded_filters):
        # Nobody wants everything but one word.
        asked = Query(" ".join(asked.excluded), rest=asked.rest)
    searched = _searched(reader, asked, by_proposal)
    if asked.phrases and asked.has_loose_words and not searched.any():
        # Pasted text often has quote marks that were never meant as an operator.
        reader.notices.append("No message has the quoted words exactly, so they are taken one by one.")
        asked = replace(asked, phrases=[])
        searched = _searched(reader, asked, by_proposal)
    selection = filters.select(db, catalog, wanted, bots=bots, by_proposal=by_proposal)
    excluded = [*asked.excluded, *(f"{name}:{v}" for name, values in asked.excluded_filters.items() for v in values)]
    if excluded:
        reader.notices.append(f"Left out: {', '.join(excluded)}. To look for a -word, put it in quote marks.")
    named, only_named = _named(reader, asked)
    if by_proposal:
        reader.notices += [line for id in named for (line,) in db.execute(_VERSION_NOTICE, [id])]
    allowed = searched & selection.messages
    return ResolvedQuery(
        text=asked.text,
        # The filters may ask for a bot's messages.
        searched=searched if bots else searched & catalog.humans | allowed,
        allowed=allowed,
        selection=selection,
        exact=bool(_required(asked)),
        named=named,
        only_named=only_named,
        query=" ".join(asked.rest),
        filters=filters.resolved(db, catalog, wanted),
        excluded=tuple(excluded),
        hints=_hints(reader, asked),
    )


def _is_flag(reader: Reader, word: str) -> bool:
    """Whether the archive writes `-word`. One that it lacks altogether cannot be meant to be left out."""
    ids = _having_any(reader, [word]).nonzero()[0]
    sql = "SELECT text FROM messages WHERE id = ?"
    sample = ids[:: len(ids) // _FLAG_SAMPLE + 1].tolist()
    texts = "\n".join(reader.db.execute(sql, [id]).fetchone()[0] for id in sample)
    signs = re.findall(rf"(?<![\w-])(-?){re.escape(word)}\b", texts)
    return not len(ids) or signs.count("-") > _FLAG_SHARE * len(signs)


def _searched(reader: Reader, asked: Query, by_proposal: bool) -> Mask:
    """The messages that have every phrase of the query, and nothing that it excludes."""
    catalog = reader.catalog
    mask: Mask = catalog.messages["used"].copy()
    for group in _required(asked):
        mask &= _having_any(reader, group)
    if asked.excluded:
        having = _having_any(reader, asked.excluded)
        mask &= ~having
        if by_proposal:
            # A proposal that opens with the word is about it, whatever its replies say.
            mask &= ~np.isin(catalog.proposal_of_messages, catalog.proposals[having[catalog.openings]])
    for name, values in asked.excluded_filters.items():
        for value in values:
            one = filters.gather({}, {name: value})
            mask &= ~filters.select(reader.db, catalog, one, bots=True, by_proposal=by_proposal).messages
    return mask


def _required(asked: Query) -> list[list[str]]:
    """The groups of required phrases, without those such as "->" that hold no word."""
    return [group for group in asked.phrases if all(map(words.terms, group))]


def _having_any(reader: Reader, phrases: list[str]) -> Mask:
    mask = np.zeros(reader.catalog.size, bool)
    for table, phrase in product((TEXT, HEADINGS, CODE), phrases):
        mask[reader.catalog.having(reader.db, table, phrase)] = True
    return mask


def _named(reader: Reader, asked: Query) -> tuple[list[int], bool]:
    """The discussions that the query refers to outside quote marks, and whether that is all of it."""
    loose = [piece.strip("(),.;:?") for piece in asked.rest if not piece.startswith(('"', "-"))]
    references = [piece for piece in loose if _REFERENCE.fullmatch(piece)][:_MOST_REFERENCES]
    found = [names.discussions(reader.db, each) for each in references]
    is_all = len(references) == len(loose) and not asked.phrases and not asked.flags
    if is_all:
        unknown = [each for each, keys in zip(references, found, strict=True) if not keys]
        reader.notices += [f"{each} names no stored discussion, so it is looked for as text." for each in unknown]
    sql = "SELECT id FROM discussions WHERE key = ?"
    ids = [reader.db.execute(sql, [key]).fetchone()[0] for keys in found for key in keys]
    return list(dict.fromkeys(ids)), is_all and bool(found) and all(found)


def _hints(reader: Reader, asked: Query) -> tuple[str, ...]:
    """The query with its mistaken filters put right, if that can be done."""
    mistaken = query.mistaken_filters(asked)
    for word, meant in mistaken.items():
        advice = f"Did you mean {meant}?" if meant else f"The filters are {', '.join(query.FILTERS)}."
        reader.notices.append(f"{word} is not a filter, and is looked for as text. {advice}")
    return (" ".join(mistaken.get(piece) or piece for piece in asked.rest),) if any(mistaken.values()) else ()

"""Carry out one search."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from kb.errors import ModelUnavailable
from kb.search import facets, filters, hits, query, words
from kb.search.arrays import Mask
from kb.search.index import CODE, HEADINGS, TEXT
from kb.search.query import Query
from kb.search.ranking import matching, reranking
from kb.search.ranking.matching import Matches
from kb.search.reader import Reader
from kb.search.results import Mode, Results
from kb.search.snippets import Marker


@dataclass(frozen=True)
class Options:
    limit: int
    offset: int
    mode: Mode
    rerank: bool
    facets: bool
    bots: bool


def search(reader: Reader, text: str, given: dict[str, object], options: Options) -> Results:
    asked = query.parse(text)
    wanted = filters.gather(asked.filters, given)
    if asked.excluded and not (asked.text or wanted or asked.excluded_filters):
        # Nobody wants everything but one word, and many look for a flag such as -Wall.
        asked = Query(" ".join(asked.excluded))
    if asked.phrases and asked.has_loose_words and not _searched(reader, asked).any():
        # Pasted text often has quote marks that were never meant as an operator.
        reader.notices.append("No message has the quoted words exactly, so they are taken one by one.")
        asked = replace(asked, phrases=[])
    selection = filters.select(reader.db, reader.catalog, wanted, bots=options.bots)
    searched = _searched(reader, asked)
    matches, marker, mode = _matches(reader, asked, searched, selection.messages & searched, options)
    total = int(np.count_nonzero(matches.all))
    if not total:
        reader.notices.append("Nothing matches." if reader.catalog.count else "The file holds no messages yet.")
    elif not matches.good:
        reader.notices.append("No good match; these are the closest.")
    page = matches.page(reader.catalog, options.offset, options.limit)
    return Results(
        hits=hits.describe(reader.db, page, marker, selection.fits),
        total=total,
        offset=options.offset,
        mode=mode,
        facets=facets.count(reader.catalog, matches.all, selection.spots) if options.facets else {},
        notices=tuple(reader.notices),
    )


def _searched(reader: Reader, asked: Query) -> Mask:
    """The messages that have every phrase of the query, and nothing that it excludes."""
    mask: Mask = reader.catalog.messages["used"].copy()
    for group in _required(asked):
        mask &= _having_any(reader, group)
    mask &= ~_having_any(reader, asked.excluded)
    for name, values in asked.excluded_filters.items():
        for value in values:
            mask &= ~reader.allowed(bots=True, **{name: value})
    return mask


def _required(asked: Query) -> list[list[str]]:
    """Without phrases such as "->", which hold no word."""
    return [group for group in asked.phrases if all(map(words.terms, group))]


def _having_any(reader: Reader, phrases: list[str]) -> Mask:
    mask = np.zeros(reader.catalog.size, bool)
    for table, phrase in product((TEXT, HEADINGS, CODE), phrases):
        mask[reader.catalog.postings.having(reader.db, table, phrase)] = True
    return mask


def _matches(
    reader: Reader, asked: Query, searched: Mask, allowed: Mask, options: Options
) -> tuple[Matches, Marker, Mode]:
    if not words.terms(asked.text):
        if asked.text:
            reader.notices.append("The query has no words; punctuation and symbols are not indexed.")
        return matching.browse(allowed & (not asked.text)), Marker({}), options.mode
    evidence = reader.evidence(asked.text, options.mode)
    exact = bool(_required(asked))
    matches = matching.match(evidence, searched & reader.allowed(bots=options.bots), allowed, exact=exact)
    if evidence.keywords:
        marker = Marker({term.text: term.weight for term in evidence.keywords.terms})
    else:
        marker = Marker({form: 1 for word in words.telling(asked.text) for form in words.forms(word)})
    if options.rerank:
        try:
            reranker = reader.loaded.reranker()
            ranked = reranking.rerank(reader.db, reader.catalog, reranker, asked.text, marker, matches.ranked)
            matches = replace(matches, ranked=ranked)
        except ModelUnavailable as error:
            reader.notices.append(f"Not reranked: {error}.")
    return matches, marker, options.mode if evidence.meaning else "keyword"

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
from kb.search.results import Mode, Results
from kb.search.snippets import Marker
from kb.search.view import View


@dataclass(frozen=True)
class Options:
    limit: int
    offset: int
    mode: Mode
    rerank: bool
    facets: bool
    bots: bool


def search(view: View, text: str, given: dict[str, object], options: Options) -> Results:
    asked = query.parse(text)
    wanted = filters.gather(asked.filters, given)
    if asked.excluded and not (asked.text or wanted or asked.excluded_filters):
        # Nobody wants everything but one word, and many look for a flag such as -Wall.
        asked = Query(" ".join(asked.excluded))
    if asked.phrases and asked.has_loose_words and not _searched(view, asked).any():
        # Pasted text often has quote marks that were never meant as an operator.
        view.notices.append("No message has the quoted words exactly, so they are taken one by one.")
        asked = replace(asked, phrases=[])
    selection = filters.select(view.db, view.catalog, wanted, bots=options.bots)
    searched = _searched(view, asked)
    matches, marker, mode = _matches(view, asked, searched, selection.messages & searched, options)
    total = int(np.count_nonzero(matches.all))
    if not total:
        view.notices.append("Nothing matches." if view.catalog.count else "The file holds no messages yet.")
    elif not matches.good:
        view.notices.append("No good match; these are the closest.")
    page = matches.page(view.catalog, options.offset, options.limit)
    return Results(
        hits=hits.describe(view.db, page, marker, selection.fits),
        total=total,
        offset=options.offset,
        mode=mode,
        facets=facets.count(view.catalog, matches.all, selection.spots) if options.facets else {},
        notices=tuple(view.notices),
    )


def _searched(view: View, asked: Query) -> Mask:
    """The messages that have every phrase of the query, and nothing that it excludes."""
    mask: Mask = view.catalog.messages["used"].copy()
    for group in _required(asked):
        mask &= _having_any(view, group)
    mask &= ~_having_any(view, asked.excluded)
    for name, values in asked.excluded_filters.items():
        for value in values:
            mask &= ~view.allowed(bots=True, **{name: value})
    return mask


def _required(asked: Query) -> list[list[str]]:
    """Without phrases such as "->", which hold no word."""
    return [group for group in asked.phrases if all(map(words.terms, group))]


def _having_any(view: View, phrases: list[str]) -> Mask:
    mask = np.zeros(view.catalog.size, bool)
    for table, phrase in product((TEXT, HEADINGS, CODE), phrases):
        mask[view.catalog.postings.having(view.db, table, phrase)] = True
    return mask


def _matches(view: View, asked: Query, searched: Mask, allowed: Mask, options: Options) -> tuple[Matches, Marker, Mode]:
    if not words.terms(asked.text):
        if asked.text:
            view.notices.append("The query has no words; punctuation and symbols are not indexed.")
        return matching.browse(allowed & (not asked.text)), Marker({}), options.mode
    evidence = view.evidence(asked.text, options.mode)
    exact = bool(_required(asked))
    matches = matching.match(evidence, searched & view.allowed(bots=options.bots), allowed, exact=exact)
    if evidence.keywords:
        marker = Marker({term.text: term.weight for term in evidence.keywords.terms})
    else:
        marker = Marker({form: 1 for word in words.telling(asked.text) for form in words.forms(word)})
    if options.rerank:
        try:
            reranker = view.loaded.reranker()
            ranked = reranking.rerank(view.db, view.catalog, reranker, asked.text, marker, matches.ranked)
            matches = replace(matches, ranked=ranked)
        except ModelUnavailable as error:
            view.notices.append(f"Not reranked: {error}.")
    return matches, marker, options.mode if evidence.meaning else "keyword"

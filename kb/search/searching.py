"""Carry out one search."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kb.errors import ModelUnavailable
from kb.search import facets, hits, paging, reasons, words
from kb.search.ranking import discussions, matching, reranking
from kb.search.ranking.keywords import KeywordScorer
from kb.search.ranking.matching import Matches
from kb.search.reader import Reader
from kb.search.request import ResolvedQuery, interpret
from kb.search.results import DiscussionResults, Mode, ResultPage, Results, Sort
from kb.search.snippets import Highlighter
from kb.store import names
from kb.text.terms import COMMON_WORDS

_NEAR_MISSES = 5


@dataclass(frozen=True)
class SearchOptions:
    by_proposal: bool
    limit: int
    offset: int
    mode: Mode
    sort: Sort
    rerank: bool
    # How many values of each facet are wanted, or 0 for no facets.
    facet_size: int
    bots: bool


def search(reader: Reader, text: str, given: Mapping[str, object], options: SearchOptions) -> ResultPage[Any]:
    """A page of proposals or of messages."""
    catalog, by_proposal = reader.catalog, options.by_proposal
    request = interpret(reader, text, given, bots=options.bots, by_proposal=by_proposal)
    matches, highlighter, mode = _matches(reader, request, options)
    sort = "newest" if options.sort == "relevance" and not request.text else options.sort

    def page(matches: Matches, sort: Sort, offset: int, limit: int) -> tuple[Any, ...]:
        builder = hits.HitBuilder(reader.db, catalog, highlighter, request.selection.of_threads)
        if by_proposal:
            return tuple(map(builder.proposal, paging.proposals(catalog, matches, sort, offset, limit)))
        return builder.messages(paging.messages(catalog, matches, sort, offset, limit))

    total = paging.count(catalog, matches.all, by_proposal)
    unfiltered = None if matches.unfiltered is None else paging.count(catalog, matches.unfiltered, by_proposal)
    if unfiltered:
        reader.notices.append(f"Nothing matches under these filters; {unfiltered:,} without them.")
    elif not total:
        reader.notices.append("Nothing matches." if catalog.count else "The file holds no messages yet.")
    elif not matches.good:
        reader.notices.append("No good match; these are the closest.")
    counted = facets.Facets({}, {})
    if options.facet_size:
        threads = request.selection.threads
        counted = facets.count(catalog, matches.all, threads, options.facet_size, by_proposal=by_proposal)
    return (DiscussionResults if by_proposal else Results)(
        hits=page(matches, sort, options.offset, options.limit),
        total=total,
        offset=options.offset,
        mode=mode,
        sort=sort,
        query=request.query,
        filters=request.filters,
        excluded=request.excluded,
        facets=counted.counts,
        facets_left_out=counted.left_out,
        near_misses=page(matches.near, "relevance", 0, _NEAR_MISSES) if matches.near else (),
        total_unfiltered=unfiltered,
        notices=tuple(reader.notices),
        hints=request.hints,
    )


def _matches(reader: Reader, request: ResolvedQuery, options: SearchOptions) -> tuple[Matches, Highlighter, Mode]:
    if request.only_named:
        return _of_named(reader, request), Highlighter({}), options.mode
    if not words.terms(request.text):
        if request.text:
            reader.notices.append("The query has no words; punctuation and symbols are not indexed.")
        return matching.browse(request.allowed & (not request.text)), Highlighter({}), options.mode
    signals = reader.signals(request.text, options.mode)
    rank = discussions.Ranker(reader.db, signals, request.named) if options.by_proposal else signals.rank
    pinned = reader.catalog.openings[request.named if options.by_proposal else []]
    matches = matching.match(signals, rank, request.searched, request.allowed, exact=request.exact, pinned=pinned)
    if signals.keywords and not signals.keywords.terms and matches.good and matches.all.any():
        reader.notices.append("No message has any of these words; these are the nearest in meaning.")
    highlighter = _highlighter(request.text, signals.keywords)
    if options.rerank and options.sort == "relevance":
        try:
            second = reranking.Reranking(reader.db, reader.catalog, reader.loaded.reranker(), request.text, highlighter)
            reorder = second.of_discussions if options.by_proposal else second.of_messages
            matches = replace(matches, ranked=reorder(matches.ranked))
        except ModelUnavailable as error:
            reader.notices.append(f"Not reranked: {error}.")
    return matches, highlighter, options.mode if signals.meaning else "keyword"


def _highlighter(text: str, keywords: KeywordScorer | None) -> Highlighter:
    """Marks the query's words, but not such as "not" and "use" where it has others."""
    content = words.content_words(text)
    content = [word for word in content if word.lower() not in COMMON_WORDS] or content
    weights = {form: 1.0 for word in content for form in words.forms(word)}
    if keywords:
        weights = {term.text: term.weight for term in keywords.terms if term.text in weights}
    return Highlighter(weights, asks_why=reasons.asked_for(text))


def _of_named(reader: Reader, request: ResolvedQuery) -> Matches:
    """The messages of the discussions that the query names: the very message if it names one, and the openings."""
    catalog = reader.catalog
    theirs = np.isin(catalog.messages["discussion"], request.named)
    ref = names.message(reader.db, request.text.strip("<>"))
    first = [id for (id,) in reader.db.execute("SELECT id FROM messages WHERE ref = ? AND id < ?", [ref, catalog.size])]
    leading = np.array(list(dict.fromkeys([*first, *catalog.openings[request.named].tolist()])))
    # A bot's discussion is still the one that was asked for.
    allowed = theirs & (request.allowed if request.filters or (theirs & request.allowed).any() else True)
    return matching.listed(allowed, leading, unfiltered=None if allowed.any() else theirs)

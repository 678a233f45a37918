"""Search results as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import Any

from kb.render.text import REMARK, clip, day, facts, place, safe, said, topics
from kb.search.results import DiscussionHit, Hit, ResultPage, Similar
from kb.text import quoting

# A piece of a line, and its colour or "bold" or "dim".
Span = tuple[str, str]

_HUNK_LINES = 3
_LINE_WIDTH = 140
_FACET_VALUES = 8
_TOPICS = 3
_COLOURS = {"+": "green", "-": "red"}
_INDENT = "    "
_EDGE = "\ue000"
_FENCE_LINE = re.compile(r"^```\w*$", re.MULTILINE)


@dataclass(frozen=True)
class Layout:
    """Lays out a page of results.

    With `brief`, a message has no quote or code, and a proposal has two remarks at most, with their links.
    """

    brief: bool = False

    def page(self, results: ResultPage[Any]) -> Iterator[list[Span]]:
        """The lines of the hits; or of the near misses, under a heading that says so."""
        if results.near_misses:
            yield [("Not matches, but the closest that the filters allow:", "bold")]
        for number, hit in enumerate(results.hits or results.near_misses, results.offset + 1):
            yield _headline(f"{number:>2}." if results.hits else "  ~", hit.title, hit.decision)
            body = self._proposal(hit) if isinstance(hit, DiscussionHit) else self._message(hit)
            yield from ([(_INDENT, ""), *line] for line in body)
            if not self.brief:
                yield []

    def _proposal(self, found: DiscussionHit) -> Iterator[list[Span]]:
        ended = found.decided_at and f"{found.decision} {day(found.decided_at)}"
        versions = f"{len(found.versions)} versions" if found.versions[1:] else None
        kind = "issue" if found.kind == "issue" else None
        yield [(facts(found.key, kind, found.author, day(found.created_at), versions, ended), "")]
        if found.reason:
            yield [("Why: ", "bold"), (said(found.reason), "")]
        for hit in found.hits[: 2 if self.brief else None]:
            if quoting.plain(hit.snippet) not in (found.title, found.reason and found.reason.text):
                where = hit.discussion != found.key and hit.discussion in found.versions
                version = f" on version {found.versions.index(hit.discussion) + 1}" if where else ""
                yield [(f"- {clip(hit.author) or 'writer unknown'}{version}: ", "cyan"), *_quoted(hit)]
                if self.brief and hit.url != found.url:
                    yield [("  " + clip(hit.url, REMARK), "dim")]
        if found.url:
            yield [(clip(found.url, REMARK), "dim")]

    def _message(self, hit: Hit) -> Iterator[list[Span]]:
        writer = f"{hit.author} ({hit.role})" if hit.author else "writer unknown"
        thread = f"thread {hit.outcome}" if hit.outcome not in (None, "unknown") else None
        about = topics(hit.topics[:_TOPICS], hit.inferred_topics)
        yield [(facts(writer, day(hit.created_at), hit.discussion, about, thread), "")]
        if hit.path or hit.function:
            yield [(facts(hit.path and place(hit.path, hit.line, None), hit.function), "cyan")]
        if hit.hunk and not self.brief:
            for line in hit.hunk.rstrip().split("\n")[-_HUNK_LINES:]:
                code = safe(line).expandtabs(4)[:_LINE_WIDTH]
                yield [("| ", ""), (code, _COLOURS.get(code[:1], "dim"))]
        elif hit.quote and not self.brief:
            quote = " ".join(hit.quote.split())
            yield [("> ", ""), ("… " * (len(quote) > _LINE_WIDTH) + quote[-_LINE_WIDTH:], "dim")]
        yield _quoted(hit) if self.brief else _marked(hit)
        if link := hit.url or (self.brief and hit.ref):
            yield [(clip(link, REMARK), "dim")]


def similar(number: int, found: Similar) -> Iterator[list[Span]]:
    """The lines of one discussion that is like another."""
    yield _headline(f"{number:>2}.", found.title, found.decision)
    yield [(_INDENT + facts(found.discussion, found.author, day(found.created_at), f"likeness {found.score:.2f}"), "")]
    if found.url:
        yield [(_INDENT + clip(found.url, REMARK), "dim")]


def facets(results: ResultPage[Any]) -> Iterator[str]:
    """What is counted, and then a line for each facet that has values."""
    yield results.counted
    for name, counts in results.facets.items():
        if values := [f"{clip(value)} ({count:,})" for value, count in counts.items()]:
            more = len(values[_FACET_VALUES:]) + results.facets_left_out[name]
            yield f"  {name:<9} {', '.join(values[:_FACET_VALUES])}" + (f" and {more:,} more" if more else "")


def _headline(mark: str, title: str | None, decision: str) -> list[Span]:
    return [(f"{mark} ", ""), (clip(title) or "(no title)", "bold"), (f" [{decision}]", "")]


def _quoted(hit: Hit) -> list[Span]:
    return [('"', ""), *_marked(hit), ('"', "")]


def _marked(hit: Hit) -> list[Span]:
    """The snippet on one line and without Markdown, with the query's words in colour."""
    edges = [0, *(edge for mark in hit.marks for edge in mark), len(hit.snippet)]
    marked = _EDGE.join(hit.snippet[start:end].replace(_EDGE, " ") for start, end in pairwise(edges))
    pieces = quoting.plain(_FENCE_LINE.sub("", marked)).split(_EDGE)
    return list(zip(pieces, cycle(["", "yellow"])))

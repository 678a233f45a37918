"""Search results as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kb.render.text import REMARK, clip, day, facts, place, safe, said, topics
from kb.search.results import DiscussionHit, Hit, ResultPage, Similar

# A piece of a line, and its colour or "bold" or "dim".
Span = tuple[str, str]

_HUNK_LINES = 3
_LINE_WIDTH = 140
_FACET_VALUES = 8
_TOPICS = 3
_COLOURS = {"+": "green", "-": "red"}
_INDENT = "    "


@dataclass(frozen=True)
class Layout:
    """With `brief`, a message has no quote or code, and a proposal has no more than two remarks."""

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
            if hit.snippet != found.title and not (found.reason and hit.snippet == found.reason.text):
                where = hit.discussion != found.key and hit.discussion in found.versions
                version = f" on version {found.versions.index(hit.discussion) + 1}" if where else ""
                yield [(f"- {clip(hit.author) or 'writer unknown'}{version}: ", "cyan"), *_quoted(hit)]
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
    spans, shown = [], 0
    for start, end in hit.marks:
        spans += [(hit.snippet[shown:start], ""), (hit.snippet[start:end], "yellow")]
        shown = end
    return [*spans, (hit.snippet[shown:], "")]

"""Answers as short plain text, which costs an assistant less to read than JSON."""

from collections.abc import Iterable, Iterator

from kb.render.text import REMARK, clip, day, facts, place, safe
from kb.search.results import Results

LONGEST = 12_000


def bounded(lines: Iterable[str], notices: Iterable[str] = ()) -> str:
    """Whole lines, as many as fit. Notices always do."""
    notes = [clip(notice, REMARK) for notice in notices]
    kept: list[str] = []
    room = LONGEST - sum(map(len, notes)) - 100
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            kept.append("(Cut here: ask about less at a time.)")
            break
        kept.append(line)
    return safe("\n".join([*kept, *notes]).strip())


def hits(results: Results) -> Iterator[str]:
    for number, hit in enumerate(results, results.offset + 1):
        yield f"{number}. " + facts(hit.title, f"{hit.discussion} ({hit.decision})")
        where = hit.path and place(hit.path, hit.line, hit.function)
        yield "  " + facts(hit.author, day(hit.created_at), where, hit.outcome and f"thread {hit.outcome}")
        yield f'  "{clip(hit.snippet, REMARK)}"'
        yield "  " + clip(hit.url or hit.ref, REMARK)
    if results.has_more:
        yield f"{results.total:,} match; offset={results.offset + len(results)} gives more."
    elif not results:
        yield "Nothing matches."

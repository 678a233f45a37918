"""Conventions as plain lines, and as a page of Markdown."""

from collections.abc import Iterator

from kb.advice.results import Convention, ConventionExample, Conventions
from kb.render.markdown import escape, link
from kb.render.text import REMARK, clip, day, facts

NONE = "Found no request that recurs often enough to be a convention."
_NAMED = 3


def text(found: Conventions) -> Iterator[str]:
    for number, each in enumerate(found.conventions, 1):
        yield f'{number}. "{clip(each.statement, REMARK)}"'
        yield from (f"    {line}" for line in _facts(found, each))
        for example in each.examples:
            yield "  - " + facts(example.author, day(example.created_at), example.url or example.ref)
            if example is not each.examples[0]:
                yield f'    "{clip(example.text, REMARK)}"'
        yield ""
    if not found.conventions:
        yield NONE


def markdown(found: Conventions) -> Iterator[str]:
    yield from ("## Conventions", "", "What reviewers keep asking for, in their own words.")
    for each in found.conventions:
        sources = ", ".join(link(_source(example), example.url) for example in each.examples)
        yield from ("", f"- {escape(each.statement)}", "")
        yield f"  {escape(' '.join(_facts(found, each)))} Examples: {sources}."


def record(convention: Convention) -> str:
    """Return a sentence on how often and when it was asked, and how often followed."""
    last = convention.last_asked_at and f", last on {day(convention.last_asked_at)}"
    known = convention.followed + convention.declined
    followed = f"; followed in {convention.followed} of {known} with a known outcome" if known else ""
    return f"Asked {convention.requests} times in {convention.proposals} proposals{last or ''}{followed}."


def _facts(found: Conventions, convention: Convention) -> Iterator[str]:
    yield record(convention)
    others = convention.reviewer_count - _NAMED
    project = convention.project if len({each.project for each in found.conventions}) > 1 else None
    parts = (
        convention.reviewers
        and f"By {_with_counts(convention.reviewers)}{f' and {others} more' if others > 0 else ''}.",
        convention.paths and f"In {_with_counts({f'{path}/': count for path, count in convention.paths.items()})}.",
        project and f"Project: {clip(project)}.",
    )
    if line := " ".join(part for part in parts if part):
        yield line


def _source(example: ConventionExample) -> str:
    return " ".join(filter(None, (example.author, day(example.created_at)))) or example.discussion


def _with_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{clip(name)} ({count})" for name, count in list(counts.items())[:_NAMED])

"""`reviewkb search` and `reviewkb similar`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import click

from kb.api import KnowledgeBase
from kb.cli.common import db_option, json_option, print_json, reporter
from kb.render.text import safe
from kb.search.results import Hit, Mode, Results

_FILTERS = {
    "project": ("NAME", "In this project or list."),
    "reviewer": ("NAME", "Written by this person."),
    "author": ("NAME", "In a discussion that this person started."),
    "topic": ("TOPIC", "In a discussion with this topic."),
    "decision": ("DECISION", "In a discussion that ended so: merged, rejected, reverted, ..."),
    "outcome": ("OUTCOME", "In a thread that ended so: accepted, declined, deferred, answered, open."),
    "path": ("GLOB", "About code in this file or folder."),
    "function": ("NAME", "About code in this function."),
    "since": ("DATE", "Written in or after this year, month or day."),
    "until": ("DATE", "Written in or before this year, month or day."),
    "year": ("YEAR", "Written in this year."),
}
_EXCLUSION = re.compile(r"-(?![-]|[dh]$|n[0-9]*$|d\S*[./]|$)")
_HUNK_LINES = 3
_LINE_WIDTH = 140
_FACET_VALUES = 8
_COLOURS = {"+": "green", "-": "red"}

limit_option = click.option(
    "-n", "--limit", type=click.IntRange(0), default=10, metavar="N", help="How many to show. Default: 10."
)


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, (metavar, help) in reversed(_FILTERS.items()):
        command = click.option(f"--{name}", multiple=True, metavar=metavar, help=help)(command)
    return command


class Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-word` belongs to the query, unless it is one of our short options. A space hides it from click."""
        return super().parse_args(ctx, [f" {each}" if _EXCLUSION.match(each) else each for each in args])


@click.command(cls=Search)
@click.argument("query", nargs=-1)
@limit_option
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many.")
@click.option("--mode", type=click.Choice(get_args(Mode)), default="hybrid", help="Default: hybrid.")
@click.option("--rerank", is_flag=True, help="Have a second model read the best hits: slower, and better.")
@click.option("--facets", is_flag=True, help="Count the matches by topic, reviewer, decision and more.")
@filter_options
@click.option("--bots", is_flag=True, help="Include what bots wrote.")
@db_option
@json_option
def search(query: tuple[str, ...], db: Path, as_json: bool, facets: bool, **options: Any) -> None:
    """Find messages by meaning and by keywords.

    QUERY may hold "phrases", -words to leave out, and filters such as reviewer:NAME. Filters alone
    list messages, newest first. Put -- before a query that starts with two minus signs.
    """
    with reporter() as progress, KnowledgeBase(db, reporter=progress) as base:
        results = base.search(" ".join(query), facets=facets or as_json, **options)
    for notice in results.notices:
        click.echo(safe(notice), err=True)
    if as_json:
        print_json(results.as_dict())
        return
    for number, hit in enumerate(results, results.offset + 1):
        click.echo("\n".join(_hit_lines(number, hit)) + "\n")
    if results.hits:
        click.echo(_position(results))
    if facets and results.total:
        click.echo("\n".join(["", results.counted, *_facet_lines(results)]))


@click.command()
@click.argument("key")
@limit_option
@db_option
@json_option
def similar(key: str, limit: int, db: Path, as_json: bool) -> None:
    """List discussions like KEY, such as earlier attempts at the same thing."""
    with reporter() as progress, KnowledgeBase(db, reporter=progress) as base:
        found = base.similar(key, limit)
    if as_json:
        print_json([asdict(each) for each in found])
        return
    if not found:
        click.echo("No discussion is like it.", err=True)
    for number, each in enumerate(found, 1):
        click.echo(_headline(number, each.title, each.decision))
        click.echo("    " + _joined(each.discussion, each.author, _day(each.created_at), f"likeness {each.score:.2f}"))
        if each.url:
            click.echo("    " + click.style(_line(each.url), dim=True))


def _hit_lines(number: int, hit: Hit) -> Iterator[str]:
    yield _headline(number, hit.title, hit.decision)
    writer = f"{hit.author} ({hit.role})" if hit.author else "writer unknown"
    thread = hit.outcome and f"thread {hit.outcome}"
    yield "    " + _joined(writer, _day(hit.created_at), hit.discussion, ", ".join(hit.topics[:3]), thread)
    place = f"{hit.path}:{hit.line}" if hit.path and hit.line else hit.path
    if place or hit.function:
        yield "    " + click.style(_joined(place, hit.function), fg="cyan")
    if hit.hunk:
        for line in hit.hunk.rstrip().split("\n")[-_HUNK_LINES:]:
            code = safe(line).expandtabs(4)[:_LINE_WIDTH]
            yield "    | " + click.style(code, fg=_COLOURS.get(code[:1]), dim=True)
    elif hit.quote:
        quote = _line(hit.quote)
        yield "    > " + click.style("… " * (len(quote) > _LINE_WIDTH) + quote[-_LINE_WIDTH:], dim=True)
    yield "    " + _marked(hit)
    if hit.url:
        yield "    " + click.style(_line(hit.url), dim=True)


def _headline(number: int, title: str | None, decision: str) -> str:
    return f"{number:>2}. {click.style(_line(title) or '(no title)', bold=True)} [{decision}]"


def _marked(hit: Hit) -> str:
    pieces, shown = [], 0
    for start, end in hit.marks:
        pieces += [safe(hit.snippet[shown:start]), click.style(safe(hit.snippet[start:end]), fg="yellow")]
        shown = end
    return "".join(pieces) + safe(hit.snippet[shown:])


def _position(results: Results) -> str:
    last = results.offset + len(results)
    more = f"; --offset {last} shows more" if results.has_more else ""
    return f"{results.offset + 1} to {last} of {results.total:,}{more}."


def _facet_lines(results: Results) -> Iterator[str]:
    for name, counts in results.facets.items():
        if values := [f"{_line(value)} ({count:,})" for value, count in counts.items()]:
            yield f"  {name:<9} {', '.join(values[:_FACET_VALUES])}"


def _joined(*parts: str | None) -> str:
    return " · ".join(_line(part) for part in parts if part)


def _line(text: str | None) -> str:
    return " ".join(safe(text).split())


def _day(time: str | None) -> str | None:
    return time and time[:10]

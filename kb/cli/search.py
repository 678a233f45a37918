"""`reviewkb search` and `reviewkb similar`."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, get_args

import click

from kb.cli.common import csv_option, db_option, json_option, one_format, opened, print_csv, print_json
from kb.fields import FIELDS
from kb.render import search as render
from kb.render.text import safe
from kb.search.results import DiscussionHit, Hit, Mode, ResultPage, Similar, Sort

_NOT_OUR_OPTION = re.compile(r"-(?![-]|[dh]$|n[0-9]*$|d\S*[./]|$)")

limit_option = click.option(
    "-n", "--limit", type=click.IntRange(0), default=10, metavar="N", help="How many to show. Default: 10."
)


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for field in reversed(FIELDS.values()):
        metavar = field.name.upper() if field.choices else field.metavar
        command = click.option(f"--{field.name}", multiple=True, metavar=metavar, help=field.description)(command)
    return command


class Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-word` belongs to the query, unless it is one of our short options. A space hides it from click."""
        return super().parse_args(ctx, [f" {each}" if _NOT_OUR_OPTION.match(each) else each for each in args])


@click.command(cls=Search)
@click.argument("query", nargs=-1)
@click.option(
    "--by",
    type=click.Choice(["discussion", "message"]),
    help="What to list. Default: discussion; with --json, message.",
)
@limit_option
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many.")
@click.option("--sort", type=click.Choice(get_args(Sort)), default="relevance", help="Default: relevance.")
@click.option("--mode", type=click.Choice(get_args(Mode)), default="hybrid", help="Default: hybrid.")
@click.option("--rerank", is_flag=True, help="Let a second model reorder the first results. Slower; finds no more.")
@click.option("--facets", is_flag=True, help="Count the matches by topic, reviewer, decision and more.")
@filter_options
@click.option("--bots", is_flag=True, help="Include what bots wrote.")
@db_option
@json_option
@csv_option
def search(
    query: tuple[str, ...], by: str | None, db: Path, as_json: bool, as_csv: bool, facets: bool, **options: Any
) -> None:
    """Find discussions by meaning and by keywords, with how each ended.

    QUERY may hold "phrases", -words to leave out, filters such as reviewer:NAME, and a key, URL or commit to go
    to. Filters alone list the newest first. Put -- before a query that starts with two minus signs.
    """
    one_format(json=as_json, csv=as_csv)
    by_message = by == "message" or (as_json and not by)
    with opened(db) as base:
        find = base.search if by_message else base.search_discussions
        results: ResultPage[Any] = find(" ".join(query), facets=facets or as_json, **options)
    for notice in results.notices:
        click.echo(safe(notice), err=True)
    if as_json:
        print_json(results.as_dict())
        return
    if as_csv:
        _print_table(Hit if by_message else DiscussionHit, results.hits)
    else:
        _print(render.Layout().page(results))
    if results.hits and (results.has_more or not as_csv):
        last = results.offset + len(results)
        more = f"; --offset {last} shows more" if results.has_more else ""
        click.echo(f"{results.offset + 1} to {last} of {results.total:,}{more}.", err=as_csv)
    if facets and results.total:
        click.echo(safe("\n".join(["", *render.facets(results)])), err=as_csv)


@click.command()
@click.argument("key")
@limit_option
@db_option
@json_option
@csv_option
def similar(key: str, limit: int, db: Path, as_json: bool, as_csv: bool) -> None:
    """List discussions like KEY, such as earlier attempts at the same thing."""
    one_format(json=as_json, csv=as_csv)
    with opened(db) as base:
        found = base.similar(key, limit)
    if as_json:
        print_json([asdict(each) for each in found])
    elif as_csv:
        _print_table(Similar, found)
    elif not found:
        click.echo("No discussion is like it.", err=True)
    else:
        _print(line for number, each in enumerate(found, 1) for line in render.similar(number, each))


def _print(lines: Iterable[list[render.Span]]) -> None:
    def styled(text: str, style: str) -> str:
        colour = None if style in ("bold", "dim") else style
        return click.style(text, colour, bold=style == "bold", dim=style == "dim") if style else text

    for line in lines:
        click.echo("".join(styled(safe(text), style) for text, style in line))


def _print_table(kind: type[Hit | DiscussionHit | Similar], rows: Sequence[Any]) -> None:
    """Print results as CSV, with a proposal's reason as its text, and its hits as their snippets."""

    def cell(row: Any, column: str) -> object:
        value = getattr(row, column)
        if column == "hits":
            return "\n".join(hit.snippet for hit in value)
        return value.text if value and column == "reason" else value

    columns = [field.name for field in fields(kind) if field.name != "marks"]
    print_csv(columns, ([cell(row, column) for column in columns] for row in rows))

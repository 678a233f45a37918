"""`reviewkb sql`."""

import sqlite3
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from ingest.text.decoding import decode
from kb.cli.common import csv_option, db_option, json_option, one_format, opened, print_csv, print_json
from kb.errors import UsageError
from kb.render.text import clip, safe

_CELL_WIDTH = 80


@click.command()
@click.argument("query")
@click.option("-p", "--param", "parameters", nargs=2, multiple=True, metavar="NAME VALUE", help="The value of :NAME.")
@db_option
@csv_option
@json_option
def sql(query: str, parameters: Sequence[tuple[str, str]], db: Path, as_csv: bool, as_json: bool) -> None:
    """Run one read-only SQL query, and print its rows.

    The functions search_messages() and similarity() can be used. A QUERY of - is read from standard input. The
    table cuts long cells; --csv and --json give them whole.
    """
    one_format(csv=as_csv, json=as_json)
    if query == "-":
        query = decode(sys.stdin.buffer.read())
    with opened(db) as base:
        try:
            found = base.sql(query, dict(parameters))
        except sqlite3.Error as error:
            raise UsageError(f"the query failed: {error}") from None
    columns = found.columns
    rows = [[value.hex() if isinstance(value, bytes) else value for value in row.values()] for row in found]
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif as_csv:
        print_csv(columns, rows)
    elif columns:
        click.echo(_table(columns, rows))


def _table(columns: list[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [
        [clip(safe("" if value is None else str(value)), _CELL_WIDTH) for value in row] for row in (columns, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)

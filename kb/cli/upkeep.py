"""`forget` and `snapshot`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.render.text import safe

if TYPE_CHECKING:
    from kb.pipeline.results import Forgotten

_KEYS_SHOWN = 10


@click.command()
@click.option("--source", metavar="SOURCE", help="A source as `status` lists it, or a file within one.")
@click.option("--discussion", metavar="KEY", help="One discussion.")
@click.option("--person", metavar="NAME", help="Everything that one person wrote.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even on a terminal.")
@db_option
@json_option
def forget(
    source: str | None, discussion: str | None, person: str | None, dry_run: bool, yes: bool, db: Path, as_json: bool
) -> None:
    """Remove a source, a discussion or a person's words for good.

    They go from rows, indexes, vectors and the kept input, and `sync` does not bring them back. This cannot
    be undone, so on a terminal it shows what will go and asks. The file is rewritten, which needs free disk
    of twice its size.
    """

    def run(dry_run: bool) -> "Forgotten":
        with opened(db) as base:
            return base.forget(source=source, discussion=discussion, person=person, dry_run=dry_run)

    if not (dry_run or yes) and _is_at_terminal() and (preview := run(dry_run=True)).names:
        click.echo(_preview(preview), err=True)
        click.confirm("This cannot be undone. Go on?", abort=True, err=True)
    gone = run(dry_run)
    if as_json:
        print_json(asdict(gone))
    else:
        click.echo(_preview(gone) if dry_run else f"Forgot {_amounts(gone)}")


def _is_at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _amounts(gone: "Forgotten") -> str:
    commits = f", and {gone.commits:,} commits" if gone.commits else ""
    return f"{gone.messages:,} messages and {gone.discussions:,} discussions{commits}"


def _preview(gone: "Forgotten") -> str:
    lines = [f"Would forget {_amounts(gone)}", *(f"  of {name}" for name in gone.names)]
    lines += (f"  in {key}" for key in gone.affected[:_KEYS_SHOWN] if key not in gone.names)
    if len(gone.affected) > _KEYS_SHOWN:
        lines.append(f"  and in {len(gone.affected) - _KEYS_SHOWN:,} more discussions, which --json lists")
    return safe("\n".join(lines))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@db_option
def snapshot(file: Path, db: Path) -> None:
    """Write a consistent copy to hand on, even during a sync."""
    with opened(db) as base:
        base.snapshot(file)
    click.echo(safe(f"Wrote {file}, {file.stat().st_size / 1e6:,.1f} MB"))

"""`ingest`, `sync` and `rebuild`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.render.text import safe

if TYPE_CHECKING:
    from kb.pipeline.results import Report

no_embed_option = click.option("--no-embed", is_flag=True, help="Leave the vectors to a later `reviewkb embed`.")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--project", metavar="NAME", help="The project of whatever does not name its own, and of git:PATH.")
@click.option("--since", metavar="DATE", help="Take only what was active on or after this date, or age such as 7d.")
@click.option("--topic", "topics", metavar="T", multiple=True, help="Take only this topic. Repeatable.")
@click.option("--path", "paths", metavar="GLOB", multiple=True, help="Take only what touches these files. Repeatable.")
@click.option("--no-issues", is_flag=True, help="Leave out issues, and take only changes and threads.")
@click.option("--internal", is_flag=True, help="Also take what only members may see, such as confidential issues.")
@click.option("--link-pattern", metavar="URL", help="Where the list shows a mail; {id} stands for its Message-ID.")
@no_embed_option
@db_option
@json_option
def ingest(
    sources: tuple[str, ...],
    project: str | None,
    since: str | None,
    topics: tuple[str, ...],
    paths: tuple[str, ...],
    no_issues: bool,
    internal: bool,
    link_pattern: str | None,
    no_embed: bool,
    db: Path,
    as_json: bool,
) -> None:
    """Read discussions into the knowledge base.

    A SOURCE is a file, a folder, an archive, - for standard input, a URL or github:OWNER/REPO. Its format
    is told from its content. Sources are remembered for `sync`, and reading one again adds nothing twice.

    git:PATH reads a checkout's history, which shows what landed and what was reverted.
    """
    with opened(db) as base:
        report = base.ingest(
            sources,
            project=project,
            since=since,
            topics=topics,
            paths=paths,
            issues=not no_issues,
            internal=internal,
            link_pattern=link_pattern,
            embed=not no_embed,
        )
    _finish(report, as_json)


@click.command()
@click.option("--full", is_flag=True, help="Fetch everything again, to catch edits that were not announced.")
@no_embed_option
@db_option
@json_option
def sync(full: bool, no_embed: bool, db: Path, as_json: bool) -> None:
    """Bring every remembered source up to date."""
    with opened(db) as base:
        report = base.sync(full=full, embed=not no_embed)
    _finish(report, as_json)


@click.command()
@no_embed_option
@db_option
@json_option
def rebuild(no_embed: bool, db: Path, as_json: bool) -> None:
    """Parse and derive everything again, without fetching.

    Run it after an upgrade, to apply better parsers and rules. Corrections stay, and unchanged text keeps
    its vectors.
    """
    with opened(db) as base:
        report = base.rebuild(embed=not no_embed)
    _finish(report, as_json)


def _finish(report: "Report", as_json: bool) -> None:
    for failure in report.failures:
        click.echo(safe(f"Failed: {failure.location}: {failure.cause}").replace("\n", " "), err=True)
    for group in report.not_understood:
        more = f" and {group.count - 1:,} more" if group.count > 1 else ""
        click.echo(safe(f"Not understood: {group.example}{more}: {group.cause}").replace("\n", " "), err=True)
    for notice in report.notices:
        click.echo(safe(notice), err=True)
    if as_json:
        print_json(report.as_dict())
    else:
        if report.commits:
            click.echo(f"{report.commits:,} commits read from git")
        if report.removed:
            click.echo(f"{report.removed:,} removed, which their source no longer has")
        click.echo(
            f"{report.added:,} added, {report.updated:,} updated, {report.already_there:,} already there, "
            f"{report.ignored:,} ignored, {report.failed:,} failed"
        )
    if report.failures or report.notices:
        raise SystemExit(1)

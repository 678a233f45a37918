"""`precedents`, `reviewers` and `why`."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from ingest.limits import ITEM_BYTES
from ingest.text.decoding import decode
from kb.advice.results import Why
from kb.api import KnowledgeBase
from kb.api.advice import current_checkout
from kb.cli.common import db_option, json_option, one_format, opened, print_json
from kb.errors import KnowledgeBaseError, NotFound, UsageError
from kb.render import advice, advice_markdown
from kb.render.text import safe

_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:(?:-L?|,|\.\.)(\d{1,9})|:\d*)?", re.DOTALL)
_FUNCTION = re.compile(r"(?:(.+?)(?<!:):)?([^\W\d][\w$]*+(?:(?:::|\.)~?[\w$]++)*+)(?:\(\))?", re.DOTALL)
_PATCH_ENDINGS = (".diff", ".patch", ".mbox", ".mbx", ".eml")
_PATCH_START = re.compile(r"\s*+(?:diff |--- |Index: |From[ :]|commit [0-9a-f]{7}|@@ -)")

until_option = click.option("--until", metavar="DATE", help="Use history only up to this year, month, day or time.")
project_option = click.option("--project", metavar="NAME", help="Use only this project's or list's history.")


@click.command()
@click.argument("diff", nargs=-1)
@click.option("-n", "--limit", type=click.IntRange(0), default=3, metavar="N", help="Most for each hunk. Default: 3.")
@until_option
@project_option
@click.option("--markdown", "as_markdown", is_flag=True, help="Print a comment for a pull request, or nothing.")
@db_option
@json_option
def precedents(
    diff: tuple[str, ...],
    limit: int,
    until: str | None,
    project: str | None,
    as_markdown: bool,
    db: Path,
    as_json: bool,
) -> None:
    """Show what reviewers said before about the code that a diff changes.

    DIFF is a patch file, or several; a revision or a range, such as HEAD or main..; or the key of a stored discussion.
    Without it the diff is read from standard input, as in `git diff | reviewkb precedents`. In a checkout, the changed
    lines are also traced to the reviews that wrote them.
    """
    one_format(json=as_json, markdown=as_markdown)
    text = "\n".join(_file(each) if each == "-" or os.path.exists(each) else _word(each) for each in diff or ["-"])
    with opened(db) as base:
        found = base.precedents(text, limit, until=until, project=project, checkout=current_checkout())
    _notify(found.notices)
    if as_json:
        print_json(found.as_dict())
    elif not as_markdown:
        print_advice(advice.precedents(found))
    elif comment := advice_markdown.comment(found):
        click.echo(safe(comment))
    elif found.examined:
        _notify([advice.summary(found)])


@click.command()
@click.argument("change", nargs=-1)
@click.option("-n", "--limit", type=click.IntRange(0), default=5, metavar="N", help="How many to name. Default: 5.")
@click.option("--author", metavar="NAME", help="Leave this person out. A patch's or a stored author always is.")
@until_option
@project_option
@db_option
@json_option
def reviewers(
    change: tuple[str, ...],
    limit: int,
    author: str | None,
    until: str | None,
    project: str | None,
    db: Path,
    as_json: bool,
) -> None:
    """Name who should look at a change, and the reviews that show why.

    CHANGE is a patch file, a revision or a range, the key of a stored discussion, paths as the repository has them,
    or a description. Without it any of these is read from standard input, as in `git diff | reviewkb reviewers`.
    """
    parts = [_file(each) if _is_patch(each) else _word(each) for each in change or ["-"]]
    text = ("\n" if any(map(_is_patch, change)) else " ").join(parts)
    with opened(db) as base:
        found = base.reviewers(text, limit, author=author, until=until, project=project, checkout=current_checkout())
    if as_json:
        print_json(found.as_dict())
    else:
        print_advice(advice.reviewers(found))
    _notify(found.notices)


@click.command()
@click.argument("place", metavar="PLACE")
@click.option("-n", "--limit", type=click.IntRange(0), default=5, metavar="N", help="Most in each list. Default: 5.")
@db_option
@json_option
def why(place: str, limit: int, db: Path, as_json: bool) -> None:
    """Trace code in a git checkout to its commit, its review, what was said about it, and its earlier changes.

    PLACE is PATH:LINE, PATH:FIRST-LAST, PATH:FUNCTION, a function's name alone, or a commit.
    """
    with opened(db) as base:
        found = _why(base, place, limit)
    if as_json:
        print_json(found.as_dict())
    else:
        print_advice([*advice.why(found), *found.notices])


def _why(base: KnowledgeBase, place: str, limit: int) -> Why:
    if lines := _LINES.fullmatch(place):
        return base.why(lines[1], int(lines[2]), limit, end_line=int(lines[3]) if lines[3] else None)
    named = _FUNCTION.fullmatch(place)
    if named and named[1]:
        return base.why(named[1], limit=limit, function=named[2])
    if os.path.isfile(place) or not current_checkout():
        raise UsageError(f"{place!r} names no line: write PATH:LINE, or in a checkout name a function or a commit")
    try:
        return base.why(limit=limit, commit=place)
    except NotFound:
        if not named:
            raise
        return base.why(limit=limit, function=named[2])


def _is_patch(argument: str) -> bool:
    """Whether this names a patch to read. Any other file is one that the change touches."""
    if argument == "-" or not os.path.exists(argument) or os.path.isdir(argument):
        return argument == "-"
    is_pipe = not os.path.isfile(argument)
    return is_pipe or argument.endswith(_PATCH_ENDINGS) or bool(_PATCH_START.match(_file(argument, 200)))


def _word(argument: str) -> str:
    if argument.endswith(_PATCH_ENDINGS) and "://" not in argument:
        raise NotFound(f"there is no file {argument}")
    return argument


def _file(name: str, most: int = ITEM_BYTES) -> str:
    if name == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("there is nothing to read: pipe `git diff` in, or name a patch file")
        return decode(sys.stdin.buffer.read(most))
    try:
        with open(name, "rb") as stream:
            return decode(stream.read(most))
    except OSError as error:
        raise KnowledgeBaseError(f"{name} cannot be read: {error.strerror}") from None


def _notify(notices: Sequence[str]) -> None:
    for notice in notices:
        click.echo(safe(notice), err=True)


def print_advice(lines: Iterable[str]) -> None:
    """Print plain lines, coloured by how each begins."""
    for line in map(safe, lines):
        colour = "red" if line.startswith("  ! ") else "cyan" if line.startswith("  - ") else None
        click.echo(click.style(line, fg=colour, bold=not line.startswith(" "), dim=line.lstrip().startswith("http")))

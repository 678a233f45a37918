"""`show`."""

from pathlib import Path

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.cli.console import print_lines
from kb.render import conversation, digest
from kb.render.text import Line


@click.command()
@click.argument("key")
@click.option("--digest", "digest_only", is_flag=True, help="Print the digest alone.")
@click.option("--bots", is_flag=True, help="Also print what bots wrote.")
@db_option
@json_option
def show(key: str, digest_only: bool, bots: bool, db: Path, as_json: bool) -> None:
    """Print a discussion: its digest, then the conversation in threads.

    KEY is a key such as llvm/llvm-project#153092, or a former key, a URL, a Message-ID, a commit
    or a bare number.
    """
    with opened(db) as base:
        discussion = base.show(key)
    if as_json:
        print_json(discussion.as_dict())
        return
    lines = [*digest.lines(discussion)]
    if not digest_only:
        for block in conversation.blocks(discussion, bots=bots):
            lines += [Line(""), *block]
    print_lines(lines)

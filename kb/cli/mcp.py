"""`mcp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from kb.cli.common import db_option, opened
from kb.errors import KnowledgeBaseError


@click.command()
@db_option
def mcp(db: Path) -> None:
    """Serve search, digests, history and advice to a coding assistant, on standard input and output."""
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise KnowledgeBaseError("this needs version 2 of the MCP SDK: pip install --upgrade mcp")
    with opened(db) as base:
        # A wrong file is told now, in the client's log, and not at each call.
        base.sql("SELECT 1")
        from kb.mcp.server import build

        build(base).run()

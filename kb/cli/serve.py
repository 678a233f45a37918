"""`reviewkb serve`."""

from pathlib import Path

import click

from kb.cli.common import db_option
from kb.render.text import safe


@click.command()
@db_option
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True, help="0 takes a free one.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Whoever can reach it can read the whole file.",
)
def serve(db: Path, port: int, host: str) -> None:
    """Search and browse the knowledge base in a web browser."""
    from kb.web import server

    datasette = server.site(db)
    with server.listen(host, port) as listener:
        click.echo(f"Serving {safe(str(db))} at {server.address(listener)} (Ctrl-C stops)", err=True)
        server.run(datasette, listener)

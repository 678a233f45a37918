"""`reviewkb serve`."""

from pathlib import Path

import click

from kb.cli.common import db_option, reporter
from kb.render.text import safe


@click.command()
@db_option
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True, help="0 takes a free one.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Whoever can reach it can read every discussion.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A name by which visitors reach the site, such as a proxy's. May be repeated.",
)
def serve(db: Path, port: int, host: str, names: tuple[str, ...]) -> None:
    """Search and browse the knowledge base in a web browser."""
    from kb.web import server

    with reporter() as progress:
        datasette = server.site(db, progress)
    with server.listen(host, port) as listener:
        click.echo(f"Serving {safe(str(db))} at {server.address(listener)} (Ctrl-C stops)", err=True)
        server.run(datasette, listener, [host, *names])

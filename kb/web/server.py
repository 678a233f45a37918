"""The Datasette that `reviewkb serve` runs."""

import socket
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from datasette.app import Datasette
from datasette.database import Database

from kb.errors import KnowledgeBaseError
from kb.store.connection import open_reader
from kb.web import searchers

# Datasette's own limits are for a public site. A team would rather wait than lose a facet.
_SETTINGS = {"sql_time_limit_ms": 10_000, "facet_time_limit_ms": 2_000}


class _ReadOnly(Database):  # type: ignore[misc]
    """Datasette's own way of opening a file fails on a `?` or `#` in its name, and on a read-only medium."""

    def connect(self, write: bool = False) -> sqlite3.Connection:
        return open_reader(self.path)


def site(path: Path) -> Datasette:
    """Raises KnowledgeBaseError if the file is missing, or no knowledge base of this release."""
    open_reader(path).close()
    datasette = Datasette(settings=_SETTINGS)
    datasette.remove_database("_memory")
    # Datasette keeps the names that begin so for itself.
    datasette.add_database(_ReadOnly(datasette, str(path), is_mutable=True), path.stem.lstrip("-_") or "reviews")
    return datasette


def listen(host: str, port: int) -> socket.socket:
    """Binds before the server starts, so that a taken port is one clear line."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = error.strerror.partition(" (")[0] if error.strerror else error
        raise KnowledgeBaseError(f"cannot listen on {host}:{port}: {cause}; try another --port or --host") from error
    # asyncio does this only for sockets that it made. Without it each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(datasette: Datasette, listener: socket.socket) -> None:
    """Until Ctrl-C, which is how a server is meant to end."""
    threading.Thread(target=_warm, args=[datasette.get_database()], daemon=True).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(datasette.app(), log_level="warning", lifespan="on")).run([listener])


def _warm(database: Database) -> None:
    with closing(database.connect()) as db:
        searchers.warm(database, db)

"""The Datasette that `reviewkb serve` runs."""

import ipaddress
import socket
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from datasette.app import Datasette
from datasette.plugins import pm
from datasette.utils.asgi import Request, Response

from kb.api import KnowledgeBase
from kb.errors import KnowledgeBaseError
from kb.progress import Reporter
from kb.web.served import ServedDatabase

# Datasette's own limits are for a public site. A team would rather wait than lose a facet or half an export.
_SETTINGS = {
    "sql_time_limit_ms": 10_000,
    "facet_time_limit_ms": 2_000,
    "max_csv_mb": 0,
    "num_sql_threads": 12,
    "truncate_cells_html": 600,
}


def site(path: Path, reporter: Reporter | None = None) -> Datasette:
    """Return a Datasette of this one file, upgraded if need be. Raises KnowledgeBaseError if it cannot be read."""
    with KnowledgeBase(path, reporter=reporter) as checked:
        checked.sql("SELECT 1")
    base = KnowledgeBase(path)
    # With rich installed, Datasette spends a second of its one event loop on a traceback for each mistyped query.
    pm.get_plugin("datasette.handle_exception").rich = None
    datasette = Datasette(settings=_SETTINGS)
    datasette.remove_database("_memory")
    # Datasette's own way of opening a file fails on a `?` or `#` in its name, and on a read-only medium.
    # It shows the path that it is given to every visitor.
    database = ServedDatabase(datasette, base, path.name, lambda write: base.connect())
    # Datasette keeps the names that begin so for itself.
    datasette.add_database(database, path.stem.lstrip("-_") or "reviews")
    return datasette


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. It is bound before the server starts, so that a taken port is one clear line."""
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


def run(datasette: Datasette, listener: socket.socket, names: Iterable[str]) -> None:
    """Serve, under these host names and this machine's own, until Ctrl-C, which is how a server is meant to end."""
    threading.Thread(target=_warm, args=[datasette.get_database()], daemon=True).start()
    app = for_hosts(datasette.app(), names)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on")).run([listener])


def for_hosts(app: Any, names: Iterable[str]) -> Any:
    """Return `app` behind a check of the Host header.

    Any web page could otherwise read the site, by pointing its own name at this machine (DNS rebinding).
    """
    allowed = {_host_name(name) for name in ("localhost", socket.gethostname(), *names)} - {""}

    async def checked(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] != "lifespan":
            name = _host_name(Request(scope, receive).headers.get("host", "localhost"))
            if not (name in allowed or _is_address(name)):
                refusal = f"This site does not answer to {name!r}. If that name is yours, serve with --allow-host.\n"
                await Response.text(refusal, status=421).asgi_send(send)
                return
        await app(scope, receive, send)

    return checked


def _host_name(text: str) -> str:
    """The name in a Host header or a URL, without its port; empty if there is none."""
    try:
        return (urlsplit(text if "//" in text else f"//{text}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _warm(database: ServedDatabase) -> None:
    with closing(database.connect()) as db:
        database.warm(db)

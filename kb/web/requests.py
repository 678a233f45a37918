"""What is done to a request for one of Datasette's own pages of a knowledge base, before Datasette sees it."""

import asyncio
from contextlib import nullcontext
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from datasette.app import Datasette
from datasette.utils import tilde_decode

from kb.web import exports, filters
from kb.web.databases import knowledge_bases
from kb.web.served import ServedDatabase, served


class RequestedPage(NamedTuple):
    """What a path asks of a knowledge base. `table` is None for anything but a page of a public table."""

    database: ServedDatabase
    table: str | None
    format: str


def target(datasette: Datasette, scope: dict[str, Any]) -> RequestedPage | None:
    """Return what the request asks for, reading its path as Datasette's router does; None if it is not ours."""
    path = (scope.get("raw_path") or scope.get("path", "").encode()).decode("latin-1").partition("?")[0]
    path = path.removeprefix(datasette.setting("base_url")).removeprefix("/")
    path, _, extension = path.rpartition(".") if "." in path.rpartition("/")[2] else (path, "", "")
    route, _, rest = map(tilde_decode, path.partition("/"))
    for name in knowledge_bases(datasette):
        database = served(datasette, name)
        if database.route == route:
            return RequestedPage(database, rest if rest in database.public else None, extension)
    return None


class Middleware:
    """ASGI middleware that rewrites a table's filters, completes exports, and limits visitors' SQL."""

    def __init__(self, datasette: Datasette, app: Any) -> None:
        self._datasette, self._app = datasette, app
        # Visitors' SQL, however slow, leaves a third of the threads to the other pages.
        self._sql_slots = asyncio.Semaphore(max(1, datasette.setting("num_sql_threads") * 2 // 3))

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        asked = target(self._datasette, scope) if scope["type"] == "http" else None
        if asked is None:
            await self._app(scope, receive, send)
            return
        arguments = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
        has_sql = any(name in ("sql", "_where") for name, _ in arguments)
        if asked.table:
            arguments = filters.rewritten(asked.table, arguments)

        async def answer(changed: exports.Arguments, sending: Any) -> None:
            await self._app({**scope, "query_string": urlencode(changed).encode()}, receive, sending)

        async with self._sql_slots if has_sql else nullcontext():
            if exports.is_export(asked.format, arguments):
                await exports.export(self._datasette, asked.format, bool(asked.table), arguments, answer, send)
            elif asked.table:
                await answer(arguments, send)
            else:
                await self._app(scope, receive, send)

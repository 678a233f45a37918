"""CSV and bare JSON: whole unless a page was asked for, and with no cell that a spreadsheet would run."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qs, urlsplit

from datasette.app import Datasette

from kb.render.csv import cell
from kb.web.served import exporting

Arguments = list[tuple[str, str]]
Send = Callable[[dict[str, Any]], Awaitable[None]]
# Has Datasette answer the request with these arguments.
Answer = Callable[[Arguments, Send], Awaitable[None]]

# The shapes of JSON that have no place for `next` or `truncated`.
_BARE = ("array", "arrayfirst", "object")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]\d+)?", re.ASCII)
# The csv module's reader refuses long cells. A match is a cell as its writer makes them.
_CELL = re.compile(r'"((?:[^"]++|"")*+)"|([^,\r\n]++)')


def is_export(extension: str, arguments: Arguments) -> bool:
    """Whether the answer will be nothing but rows."""
    return extension == "csv" or (extension == "json" and _first(arguments, "_shape") in _BARE)


async def export(
    datasette: Datasette, extension: str, of_table: bool, arguments: Arguments, answer: Answer, send: Send
) -> None:
    """Send all the rows of a table or a query."""
    if extension == "csv":
        send = _without_formulas(send)
    if not of_table:
        token = exporting.set(True)
        try:
            await answer(arguments, send)
        finally:
            exporting.reset(token)
    elif _first(arguments, "_next") or _first(arguments, "_size") not in ("", "max"):
        await answer(arguments, send)
    elif extension == "json":
        await _joined_pages([("_size", "max"), *arguments], answer, send)
    else:
        streaming = [("_stream", "on")] if datasette.setting("allow_csv_stream") else []
        await answer([("_size", "max"), *streaming, *arguments], send)


def _first(arguments: Arguments, name: str) -> str:
    return next((value for given, value in arguments if given == name), "")


def _without_formulas(send: Send) -> Send:
    """`send`, with each cell escaped for spreadsheets. Datasette sends each row as one message."""
    is_csv = False

    async def sending(message: dict[str, Any]) -> None:
        nonlocal is_csv
        if message["type"] == "http.response.start":
            is_csv = message["status"] == 200
        elif is_csv and message.get("body"):
            message = {**message, "body": _CELL.sub(_as_text, message["body"].decode()).encode()}
        await send(message)

    return sending


def _as_text(found: re.Match[str]) -> str:
    quoted, bare = found.groups()
    if bare is None:
        return f'"{cell(quoted)}"'
    return bare if _NEGATIVE_NUMBER.fullmatch(bare) else str(cell(bare))


async def _joined_pages(arguments: Arguments, answer: Answer, send: Send) -> None:
    """Send every page as one array, one object, or lines."""
    start, body = await _page(arguments, answer)
    if not (token := _next_page(start)):
        await send(start)
        await send({"type": "http.response.body", "body": body})
        return
    is_lines = _first(arguments, "_nl") and _first(arguments, "_shape") == "array"
    inside, separator, closing = (slice(None), b"\n", b"") if is_lines else (slice(1, -1), b", ", body[-1:])
    headers = [pair for pair in start["headers"] if pair[0].lower() not in (b"link", b"content-length")]
    await send({**start, "headers": headers})
    await send({"type": "http.response.body", "body": body.removesuffix(closing), "more_body": True})
    while token:
        start, body = await _page([("_next", token), *arguments], answer)
        if start["status"] != 200:
            # The connection is dropped, so that the part cannot be taken for the whole.
            raise RuntimeError(f"an export broke off: {body.decode(errors='replace')[:200]}")
        if body[inside]:
            await send({"type": "http.response.body", "body": separator + body[inside], "more_body": True})
        token = _next_page(start)
    await send({"type": "http.response.body", "body": closing})


async def _page(arguments: Arguments, answer: Answer) -> tuple[dict[str, Any], bytes]:
    messages: list[dict[str, Any]] = []

    async def collect(message: dict[str, Any]) -> None:
        messages.append(message)

    await answer(arguments, collect)
    return messages[0], b"".join(message.get("body", b"") for message in messages[1:])


def _next_page(start: dict[str, Any]) -> str | None:
    links = (value.decode() for name, value in start["headers"] if name.lower() == b"link")
    urls = (link[1:].partition(">")[0] for link in links if 'rel="next"' in link)
    return next((parse_qs(urlsplit(url).query)["_next"][0] for url in urls), None)

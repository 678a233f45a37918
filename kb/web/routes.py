"""The routes, and what all of them do: check permissions, read in a worker thread, explain a failure."""

import re
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any
from urllib.parse import parse_qs

from datasette.app import Datasette
from datasette.utils import tilde_decode, tilde_encode
from datasette.utils.asgi import Base400, Request, Response, asgi_static
from datasette.views.base import DatasetteError
from markupsafe import Markup

from kb.errors import KnowledgeBaseError, UsageError
from kb.web import frame, permissions
from kb.web.databases import is_alone, knowledge_bases
from kb.web.pages import Answer, Data, Feed, Page, Redirect, Visit, status_of
from kb.web.requests import target
from kb.web.served import served
from kb.web.urls import Urls

LONGEST_POST = 4 << 20

# The end of each address, and the function in kb.web.pages that answers it.
PAGES = {
    "home": "profiles.home",
    "search": "search.page",
    r"search\.json": "search.data",
    r"search\.atom": "search.feed",
    "discussion/(?P<name>.+)": "discussion.page",
    "history/(?P<name>.+)": "discussion.history",
    "triage": "reports.triage",
    "conventions": "reports.conventions",
    "person/(?P<name>.+)": "profiles.person",
    "topic/(?P<name>.+)": "profiles.topic",
    "precedents": "advice.precedents",
    "reviewers": "advice.reviewers",
}
# A second line of defence, should hostile markup ever get past the cleaner.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}


def routes(datasette: Datasette) -> list[tuple[str, Callable[..., Any]]]:
    found = [(f"^{frame.STATIC_ROUTE}(?P<path>[a-z]+\\.[a-z]+)$", asgi_static(frame.STATIC))]
    for database in knowledge_bases(datasette):
        prefix = re.escape(tilde_encode(datasette.get_database(database).route))
        found += [(f"^/{prefix}/-/{end}$", _view(database, page)) for end, page in PAGES.items()]
        if is_alone(datasette, database):
            found.append(("^/$", _view(database, PAGES["home"])))
    return found


def _view(database: str, page: str) -> Callable[[Datasette, Request], Awaitable[Response]]:
    async def view(datasette: Datasette, request: Request) -> Response:
        await permissions.require(datasette, request.actor, database)
        urls, name = Urls(datasette.urls.database(database)), tilde_decode(request.url_vars.get("name", ""))
        ours = served(datasette, database)
        origin = datasette.absolute_url(request, "/").removesuffix("/")
        try:
            arguments = parse_qs(await _form(request) or request.query_string)
            visit = urls, origin, name, arguments, request.method == "POST"
            answer = await ours.read(lambda base: _answer(page, Visit(base, *visit)))
        except KnowledgeBaseError as error:
            cause = str(error).replace(str(ours.base.path), ours.base.path.name)
            as_data = request.path.endswith("/search.json")
            answer = Data({"error": cause}, status_of(error)) if as_data else _failure(urls, cause, status_of(error))
        return await _respond(datasette, request, database, answer)

    return view


def refusal(datasette: Datasette, request: Request, error: Exception) -> Awaitable[Response] | None:
    """Return one of Datasette's own refusals in our frame, if a page of a knowledge base was asked for."""
    asked = target(datasette, request.scope)
    if not (asked and not asked.format and isinstance(error, Base400 | DatasetteError) and error.status in (400, 404)):
        return None
    cause = str(error.message if isinstance(error, DatasetteError) else error.args[0])
    if getattr(error, "title", None) == "SQL Interrupted":
        seconds = datasette.setting("sql_time_limit_ms") / 1000
        cause = f"The query was stopped after {seconds:g} s. Narrow it, or run it with `reviewkb sql`."
    urls = Urls(datasette.urls.database(asked.database.name))
    page = _failure(urls, cause, error.status, request.args.get("sql"))
    return _respond(datasette, request, asked.database.name, page)


async def _form(request: Request) -> str:
    body = bytearray()
    more = request.method == "POST"
    while more:
        message = await request.receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > LONGEST_POST:
            raise UsageError(f"The form is over {LONGEST_POST >> 20} MB. Paste a part, or use the command line.")
    return body.decode(errors="replace")


def _answer(page: str, visit: Visit) -> Answer:
    # Imported on first use: Markdown, syntax colours and search would slow Datasette's start.
    module, _, function = page.partition(".")
    answer: Callable[[Visit], Answer] = getattr(import_module(f"kb.web.pages.{module}"), function)
    return answer(visit)


def _failure(urls: Urls, cause: str, status: int, sql: str | None = None) -> Page:
    from kb.web.pages.templates import render

    title = "Not found" if status == 404 else "That did not work"
    return Page(title, render("failure", urls, title=title, cause=cause, sql=sql, original=None), status=status)


async def _respond(datasette: Datasette, request: Request, database: str, answer: Answer) -> Response:
    if isinstance(answer, Redirect):
        return Response.redirect(answer.url)
    if isinstance(answer, Data):
        return Response.json(answer.value, status=answer.status, headers=dict(_HEADERS))
    if isinstance(answer, Feed):
        return Response(answer.text, content_type=answer.media_type, headers=dict(_HEADERS))
    context = {
        "database": database,
        "title": answer.title,
        "section": answer.section,
        "feed": answer.feed,
        "body": Markup(answer.body),
    }
    html = await datasette.render_template("reviewkb/frame.html", context, request=request)
    return Response.html(html, status=answer.status, headers=dict(_HEADERS))

"""The routes, and what all of them do: check permissions, read in a worker thread, explain a failure."""

import re
from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from datasette.app import Datasette
from datasette.utils import tilde_decode, tilde_encode
from datasette.utils.asgi import Request, Response, asgi_static
from markupsafe import Markup

from kb.api import KnowledgeBase
from kb.errors import KnowledgeBaseError, UsageError
from kb.store.connection import explained
from kb.web import frame, permissions
from kb.web.databases import is_alone, knowledge_bases
from kb.web.pages import Answer, Data, Page, Redirect, Visit, status_of
from kb.web.searchers import searcher
from kb.web.urls import Urls

LONGEST_POST = 4 << 20

# The end of each address, and the function in kb.web.pages that answers it.
PAGES = {
    "home": "profiles.home",
    "search": "search.page",
    r"search\.json": "search.data",
    "discussion/(?P<name>.+)": "discussion.page",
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
        try:
            arguments = parse_qs(await _form(request) or request.query_string)
            served = datasette.get_database(database)
            answer = await served.execute_fn(
                lambda db: _answer(page, Visit(KnowledgeBase.over(db, searcher(served)), db, urls, name, arguments))
            )
        except KnowledgeBaseError as error:
            answer = _failure(error, urls, as_data=request.path.endswith("/search.json"))
        return await _respond(datasette, request, database, answer)

    return view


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
    db = visit.db
    factories = db.row_factory, db.text_factory
    db.row_factory, db.text_factory = None, str
    # One snapshot for the whole page, whatever a sync commits meanwhile.
    db.execute("BEGIN")
    try:
        with explained(Path(visit.base.path.name)):
            return answer(visit)
    finally:
        db.rollback()
        db.row_factory, db.text_factory = factories


def _failure(error: KnowledgeBaseError, urls: Urls, *, as_data: bool) -> Page | Data:
    from kb.web.pages.templates import render

    status = status_of(error)
    if as_data:
        return Data({"error": str(error)}, status)
    title = "Not found" if status == 404 else "That did not work"
    return Page(title, render("failure", urls, title=title, cause=str(error)), status=status)


async def _respond(datasette: Datasette, request: Request, database: str, answer: Answer) -> Response:
    if isinstance(answer, Redirect):
        return Response.redirect(answer.url)
    if isinstance(answer, Data):
        return Response.json(answer.value, status=answer.status, headers=dict(_HEADERS))
    context = {
        "database": database,
        "title": answer.title,
        "section": answer.section,
        "body": Markup(answer.body),
    }
    html = await datasette.render_template("reviewkb/frame.html", context, request=request)
    return Response.html(html, status=answer.status, headers=dict(_HEADERS))

"""The two pages where a diff is pasted."""

import re
from collections.abc import Callable

from kb.advice.results import MATCHES
from kb.errors import NotFound, UsageError
from kb.web.pages import Page, Visit, status_of
from kb.web.pages.templates import render


def precedents(visit: Visit) -> Page:
    return _page(visit, "precedents", lambda text, until: visit.base.precedents(text, until=until))


def reviewers(visit: Visit) -> Page:
    author = visit.text("author").strip() or None
    return _page(visit, "reviewers", lambda text, until: visit.base.reviewers(text, author=author, until=until))


def _page(visit: Visit, name: str, advise: Callable[[str, str | None], object]) -> Page:
    # A browser sends every line of a text area with CRLF, and a diff copied from a web page has no-break spaces.
    text = re.sub("\r\n?", "\n", visit.text("text")).replace("\xa0", " ")
    advice, error, status = None, None, 200
    try:
        if text.strip():
            advice = advise(text, visit.text("until").strip() or None)
    except (NotFound, UsageError) as refusal:
        error, status = str(refusal), status_of(refusal)
    form = {"text": text, "until": visit.text("until"), "author": visit.text("author")}
    body = render(name, visit.urls, page=name, form=form, advice=advice, error=error, matches=MATCHES)
    return Page(name.capitalize(), body, name, status)

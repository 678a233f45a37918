"""The two pages where a diff is pasted."""

import re
from collections.abc import Callable

from kb.advice.results import MATCHES
from kb.errors import UsageError
from kb.web.pages import Page, Visit
from kb.web.pages.forms import answered

_FIELDS = ("project", "until", "author")
# One visitor must not keep the server busy.
_MOST_HUNKS, _MOST_LINES = 500, 100_000


def precedents(visit: Visit) -> Page:
    # The author is kept only for the other page.
    return _page(visit, "precedents", lambda text, author, **given: visit.base.precedents(text, **given))


def reviewers(visit: Visit) -> Page:
    return _page(visit, "reviewers", visit.base.reviewers)


def _page(visit: Visit, name: str, advise: Callable[..., object]) -> Page:
    # A browser sends every line of a text area with CRLF, and a diff copied from a web page has no-break spaces.
    text = re.sub("\r\n?", "\n", visit.text("text")).replace("\xa0", " ")

    def ask(**given: str | None) -> object:
        if visit.is_posted and not text.strip():
            raise UsageError("The box is empty: paste a diff, or give the key of a stored discussion.")
        if name == "precedents" and (text.count("\n@@ ") > _MOST_HUNKS or text.count("\n") > _MOST_LINES):
            raise UsageError("This diff is too large for the site: give it to `reviewkb precedents`.")
        return advise(text, **given) if text.strip() else None

    return answered(visit, name, _FIELDS, ask, page=name, text=text, matches=MATCHES)

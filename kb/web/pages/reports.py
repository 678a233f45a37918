"""Triage and conventions: lists of the whole file, narrowed by a form."""

from functools import partial

from kb.render.conventions import record
from kb.render.triage import HEADINGS
from kb.web.pages import Page, Visit
from kb.web.pages.forms import answered


def triage(visit: Visit) -> Page:
    return answered(visit, "triage", ("reviewer", "author", "project", "since"), visit.base.triage, headings=HEADINGS)


def conventions(visit: Visit) -> Page:
    ask = partial(visit.base.conventions, visit.number("limit", 20, 100), examples=None)
    return answered(visit, "conventions", ("path", "topic", "reviewer", "project", "since"), ask, record=record)

"""What the pages that are a form and its answer share."""

from collections.abc import Callable, Sequence

from kb.errors import NotFound, UsageError
from kb.web.pages import Page, Visit, status_of
from kb.web.pages.templates import render

_PROJECTS = "SELECT DISTINCT project FROM discussions WHERE project NOT NULL ORDER BY 1"


def answered(visit: Visit, name: str, fields: Sequence[str], ask: Callable[..., object], **context: object) -> Page:
    """Return the page `name` with what was typed into `fields`, and what `ask` answers to it or why it refuses."""
    form = {field: visit.text(field) for field in fields}
    found, error, status = None, None, 200
    try:
        found = ask(**{field: text.strip() or None for field, text in form.items()})
    except (NotFound, UsageError) as refusal:
        error, status = str(refusal), status_of(refusal)
    projects = [row["project"] for row in visit.base.sql(_PROJECTS)]
    body = render(name, visit.urls, form=form, projects=projects, found=found, error=error, **context)
    return Page(name.capitalize(), body, name, status)

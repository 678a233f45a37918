"""One discussion: its digest and its conversation, and the history of its proposal."""

from itertools import groupby

from kb.errors import NotFound
from kb.model import DISOWNED
from kb.web import conversation
from kb.web.pages import Page, Redirect, Visit
from kb.web.pages.templates import render
from kb.web.urls import anchor, original


def page(visit: Visit) -> Page | Redirect:
    try:
        key, message = visit.base.locate(visit.name)
    except NotFound as error:
        title = "Not in this file"
        body = render("failure", visit.urls, title=title, cause=str(error), sql=None, original=original(visit.name))
        return Page(title, body, status=404)
    if key != visit.name:
        return Redirect(visit.urls.discussion(key, message))
    view = visit.base.show(key)
    pages = conversation.pages(view)
    page_of = {anchor(turn.message.ref): number for number, turns in enumerate(pages, 1) for turn in turns}
    number = page_of.get(visit.text("at")) or visit.number("page", 1, len(pages))

    def link(ref: str) -> str:
        """Evidence may lie on another page, or in another discussion."""
        if anchor(ref) not in page_of:
            return visit.urls.discussion(ref)
        return f"#{anchor(ref)}" if page_of[anchor(ref)] == number else visit.urls.discussion(key, ref)

    body = render(
        "discussion",
        visit.urls,
        view=view,
        boxes=[list(box) for _, box in groupby(pages[number - 1], key=lambda turn: turn.box)],
        threads={thread.ref: thread for thread in view.threads},
        link=link,
        page=number,
        pages=len(pages),
        quoted=conversation.QuotedMessages(view),
        is_series=sum(message.diff is not None for message in view.messages) > 1,
        disowned=DISOWNED,
        shown=sum(map(len, pages)),
        numbers={
            other.key.removeprefix(view.project): other.key
            for other in view.mentions
            if other.decision and view.project and other.key.startswith(f"{view.project}#")
        },
        similar=visit.base.similar(key, limit=5),
    )
    return Page(view.title or key, body)


def history(visit: Visit) -> Page:
    found = visit.base.history(visit.name)
    return Page(f"History of {found.title or found.key}", render("history", visit.urls, history=found))
